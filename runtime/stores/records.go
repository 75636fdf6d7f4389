package stores

import (
	"context"
	"fmt"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
)

// Records keeps records exactly as they are given. It knows nothing of policy,
// validation or revisions, and is shaped for its weakest member, a live JOE.
// Ids are unique across itemtypes.
type Records interface {
	// Define tells the store the itemtypes, at start and whenever they change,
	// so that it can index them. Answers are exact with or without it.
	Define(ctx context.Context, resources []*spec.Resource) error
	// Get reads records by id from storage, deleted ones included, in one batch
	// and in any order. It leaves out those that do not exist.
	Get(ctx context.Context, refs []Ref) ([]Record, error)
	// Find returns a page of matching records.
	Find(ctx context.Context, q query.Query) ([]Record, error)
	// Count counts the records that match, whatever the query's page.
	Count(ctx context.Context, q query.Query) (int, error)
	// Fuzzy returns up to limit live records that may match text despite typos,
	// for the caller to rank with [query.Rank]. Scopes apply before the limit.
	Fuzzy(ctx context.Context, text string, scopes []Scope, limit int) ([]Record, error)
	// Commit stores the change, and returns its writes with their new versions, or
	// else [ErrConflict]. A store that is not atomic writes in order, and returns a
	// *[PartialError] if it stops halfway.
	Commit(ctx context.Context, change Change) (stored []Record, err error)
	// Atomic reports whether Commit stores everything or nothing.
	Atomic() bool
}

// Limits on a record that a tool writes or import reads. A store keeps larger ones
// too, so that any archive restores.
const (
	// MaxRecordBytes bounds its compact JSON.
	MaxRecordBytes = 12 << 20
	// MaxRecordDepth bounds the nesting of its objects and lists.
	MaxRecordDepth = 200
)

// A Ref names a record. Itemtype may be empty.
type Ref struct{ Itemtype, ID string }

// A Record is one stored document. Whoever gets one from a store may change Fields.
type Record struct {
	// Fields is the whole document as open JSON, "_id" and "itemtype" included.
	Fields map[string]any
	// Version is the store's own token for this content. Keep it to replace the
	// record, and leave it empty to create one. MCP clients never see it.
	Version string
}

// ID returns the record's id.
func (r Record) ID() string { id, _ := r.Fields["_id"].(string); return id }

// Itemtype returns the record's itemtype.
func (r Record) Itemtype() string { name, _ := r.Fields["itemtype"].(string); return name }

// A Scope is the part of one itemtype that a text search may use.
type Scope struct {
	Itemtype string
	Where    query.Expr
	// Fields are the only fields whose words count.
	Fields []query.Field
}

// A Change is what one [Records.Commit] writes, and what must hold for it to do so.
// Any field may be nil.
type Change struct {
	// Writes replace whole records. Each one's Version is that of the record it
	// replaces, or empty for a record that must not exist yet.
	Writes []Record
	// Unchanged are records that must still have their Version, such as the
	// targets of new references.
	Unchanged []Record
	// Empty are queries that must match nothing once Writes are stored, such as
	// the search for records that refer to a deleted one.
	Empty []query.Query
	// Entries go to the [State], as by [State.Put]: history, audit entries and receipts.
	Entries []Entry
}

// A PartialError says that a Commit stored only its first Applied writes, and
// none of its entries.
type PartialError struct {
	Applied int
	// Err is why the next write failed.
	Err error
}

func (e *PartialError) Error() string {
	return fmt.Sprintf("stopped after %d writes: %v", e.Applied, e.Err)
}

func (e *PartialError) Unwrap() error { return e.Err }

// A Catalog returns the itemtypes of the moment. It returns the same pointer
// until they change.
type Catalog func(ctx context.Context) (*Schemas, error)

// Schemas is one state of a [Catalog].
type Schemas struct {
	// Resources is sorted by name.
	Resources []*spec.Resource
	// Apps holds JOE's app definitions as open JSON, by name.
	Apps map[string]any
}
