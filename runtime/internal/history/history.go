// Package history is the stored form of a record's writes, which the records service
// and import share. An entry stands by itself: it is read without the record and
// without its neighbours, since a record can also change with no entry.
//
// It may import stores, query, table, spec and jsonvalue.
package history

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"net/url"
	"reflect"
	"time"

	"github.com/joinery-mcp/joinery/runtime/internal/table"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
)

const (
	// Kind is the kind of the entries in a store's state.
	Kind = "history"
	// Import is the Tool of the entries that the command import makes.
	Import = "import"
)

// An Entry is one write to a record, with every field, whoever may see it.
type Entry struct {
	Time time.Time `json:"time"`
	User string    `json:"user,omitempty"`
	// Tenant is the user's. Entries of the first store format do not say.
	Tenant   *string `json:"tenant,omitempty"`
	Client   string  `json:"client,omitempty"`
	Tool     string  `json:"tool,omitempty"`
	Action   string  `json:"action"`
	Itemtype string  `json:"itemtype"`
	// Owners are the tenants that the record belonged to after the write.
	Owners []string `json:"owners,omitempty"`
	Change
}

// Table returns the entries in a store.
func Table(state stores.State) table.Table[Entry] {
	return table.Table[Entry]{State: state, Kind: Kind}
}

// Prefix begins the key of each entry of a record.
func Prefix(id string) string { return url.PathEscape(id) + "/" }

// Key names an entry. A record's keys sort by time.
func Key(id string, t time.Time) string { return fmt.Sprintf("%s%020d", Prefix(id), t.UnixNano()) }

// Owners returns the tenants that a record belongs to. Its itemtype r may be nil.
func Owners(r *spec.Resource, fields map[string]any) (tenants []string) {
	if r == nil || r.TenantField == "" {
		return nil
	}
	for _, tenant := range (query.Field{Path: r.TenantField, Kind: query.Text}).Values(fields) {
		tenants = append(tenants, fmt.Sprint(tenant))
	}
	return tenants
}

// A Change is what a write did to a record's outer fields, as they are spelled in
// the store.
type Change struct {
	// Before and After hold whole values.
	Before map[string]any `json:"before,omitempty"`
	After  map[string]any `json:"after,omitempty"`
	// Edits holds the fields that are too large to keep twice.
	Edits map[string]edit `json:"edits,omitempty"`
}

type edit struct {
	delta
	// Sum is that of the value after the write, the only one that the delta fits.
	Sum string `json:"sum"`
}

func sum(value any) string {
	hash := sha256.Sum256(encode(value))
	return base64.RawURLEncoding.EncodeToString(hash[:12])
}

// Diff returns the change from one document to another. Before may be nil.
func Diff(before, after map[string]any) Change {
	c := Change{Before: map[string]any{}, After: map[string]any{}, Edits: map[string]edit{}}
	for name, is := range after {
		was, existed := before[name]
		switch {
		case !existed:
			c.After[name] = is
		case reflect.DeepEqual(was, is):
		case keptWhole(was, is), isText(was, longField) && isText(is, longField):
			c.Before[name], c.After[name] = was, is
		default:
			c.Edits[name] = edit{diff(was, is), sum(is)}
		}
	}
	for name, was := range before {
		if _, stays := after[name]; !stays {
			c.Before[name] = was
		}
	}
	return c
}

// Revert returns a copy of a document with the changed fields as they were before.
// A large field that is no longer what the write left cannot be put back: it stays
// as it is, and complete is false.
func (c Change) Revert(fields map[string]any) (before map[string]any, complete bool) {
	before, complete = maps.Clone(fields), true
	for name := range c.After {
		delete(before, name)
	}
	maps.Copy(before, c.Before)
	for name, e := range c.Edits {
		if sum(fields[name]) == e.Sum {
			before[name] = e.revert(fields[name])
		} else {
			complete = false
		}
	}
	return before, complete
}
