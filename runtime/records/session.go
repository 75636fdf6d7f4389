package records

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"hash"
	"strings"

	fast "github.com/segmentio/encoding/json"

	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/partapi"
	"github.com/joinery-mcp/joinery/runtime/plan"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec"
)

// A Session is the service as one caller sees it, on the itemtypes of one
// moment. It serves one call, and is not safe for concurrent use. Its errors are
// ready to return from a handler.
type Session struct {
	*service
	catalog     *catalog
	caller      *partapi.Call
	restriction partapi.Restriction
	key         viewKey
	// typed says that results pass through the closed contracts of records.
	typed  bool
	decide func(itemtype string, action spec.Action) runtime.Decision
	scopes map[permit]*scope
	// forFilters and forRules look up what the caller's filters and the row rules name.
	forFilters, forRules *lookup
	// relied holds the records that a Tx has read.
	relied map[string]stores.Record
	mac    hash.Hash
	buffer []byte
	// hashed adds up the stored bytes of the records whose revisions were taken.
	hashed int
}

// Open returns the service, on open JSON, as the caller of ctx sees it. For a generated
// type, use its [Table].
func Open(ctx context.Context) (*Session, error) { return open(ctx, false) }

func open(ctx context.Context, handwritten bool) (*Session, error) {
	svc, caller := partapi.SharedFrom[service](ctx), partapi.CallFrom(ctx)
	if svc == nil || svc.records == nil {
		return nil, runtime.Errorf(runtime.Unsupported, "this server keeps no records; its main.go needs records.Part")
	}
	c, err := svc.catalog(ctx)
	if err != nil {
		return nil, explain(err)
	}
	secret, err := plan.Secret(ctx)
	if err != nil {
		return nil, explain(err)
	}
	var restriction partapi.Restriction = unrestricted{}
	if restrict := svc.shared.Restrict; restrict != nil {
		if restriction, err = restrict(ctx, caller.Identity); err != nil {
			return nil, explain(err)
		}
	}
	s := &Session{
		service: svc, catalog: c, caller: caller, restriction: restriction,
		key: viewKey{strings.Join(caller.AllRoles(), "\x00"), handwritten},
		decide: func(itemtype string, action spec.Action) runtime.Decision {
			return caller.Decide(ctx, itemtype, action)
		},
		scopes: map[permit]*scope{},
		mac:    hmac.New(sha256.New, secret),
	}
	s.forFilters, s.forRules = s.newLookup(ctx, false), s.newLookup(ctx, true)
	return s, nil
}

// revision follows a record's whole content. It is keyed, so that a caller who
// knows the visible fields cannot try out values for the hidden ones.
func (s *Session) revision(fields map[string]any) string {
	// A store returns only open JSON, which always encodes.
	s.buffer, _ = fast.Append(s.buffer[:0], fields, fast.SortMapKeys)
	s.hashed += len(s.buffer)
	s.mac.Reset()
	s.mac.Write(s.buffer)
	return base64.RawURLEncoding.EncodeToString(s.mac.Sum(s.buffer[:0])[:12])
}

// view returns an itemtype as the caller's roles see it, or nil if there is none.
func (s *Session) view(name string) *view {
	t := s.catalog.itemtypes[name]
	if t == nil {
		return nil
	}
	v, ok := t.views.Load(s.key)
	if !ok {
		v, _ = t.views.LoadOrStore(s.key, newView(t, s.caller.Grants, s.key.handwritten))
	}
	return v.(*view)
}

// Can reports whether the caller may do this to some records of an itemtype.
func (s *Session) Can(itemtype string, action spec.Action) bool {
	v := s.view(itemtype)
	return v != nil && s.scope(v, action).allowed
}

// Itemtypes lists, sorted, the itemtypes that the caller may read.
func (s *Session) Itemtypes() []string {
	names := []string{}
	for _, r := range s.catalog.resources {
		if s.Can(r.Name, spec.ActRead) {
			names = append(names, r.Name)
		}
	}
	return names
}

// named returns the view of an itemtype that the caller names in order to act on
// it. One that is closed to the caller is refused like one that does not exist.
func (s *Session) named(name string, action spec.Action) (*view, error) {
	if v := s.view(name); v != nil {
		rows := s.scope(v, action)
		switch {
		case rows.allowed:
			return v, rows.err
		case rows.reason != "":
			return nil, runtime.Errorf(runtime.Forbidden, "%s", rows.reason)
		case s.Can(name, spec.ActRead):
			return nil, runtime.Errorf(runtime.Forbidden, "you may not %s %s records", action, name)
		}
		s.caller.Denied()
	}
	return nil, runtime.Errorf(runtime.NotFound, "there is no itemtype %s; %s", quote(name), suggest.Hint(name, s.Itemtypes()))
}

// readableView returns the view of a record, live or deleted, that the caller may read.
func (s *Session) readableView(fields map[string]any) *view {
	v := s.view(stores.Record{Fields: fields}.Itemtype())
	if v == nil || !s.scope(v, spec.ActRead).match(fields) {
		return nil
	}
	return v
}

// present returns a stored record as the caller may see it.
func (s *Session) present(v *view, fields map[string]any) Record {
	record := v.record(fields)
	record["_rev"] = s.revision(fields)
	return record
}
