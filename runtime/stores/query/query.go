// Package query is a parsed question about records, and the one definition of
// how stored values compare.
//
// A store is handed a [Query], and must give the answer that [Run] gives in memory.
// One that scans can offer each record to a [Page]; one that keeps an index stores
// each of [Field.Values], in the order of [Field.Compare].
// To build a query, get fields from [FieldOf],
// test them with [Field.Is] and [Field.Test], and join the tests with [All] and [Any].
//
// The package may import spec, schema, jsonvalue, spelling and typo.
package query

import (
	"time"

	"github.com/joinery-mcp/joinery/spec"
)

// A Query selects records.
type Query struct {
	// Itemtype is empty for every itemtype.
	Itemtype string
	Where    Expr
	// Sort is completed by "_id" ascending. Absent values come last either way.
	Sort []Order
	// After holds the last record of the page before: its value for each Sort,
	// as [Field.SortValue] gives it, then its id. [Query.Position] returns it.
	After  []any
	Offset int
	// Limit is zero for no limit.
	Limit int
	// Deleted includes deleted records.
	Deleted bool
	// Storage asks a store that has a cache to pass it by.
	Storage bool
}

// An Order is one sort key.
type Order struct {
	Field      Field
	Descending bool
}

// A Field is a dotted path, and the type by which its values compare. A path
// goes through lists, so a field can have several values.
type Field struct {
	Path string
	Kind Kind
	// DateOrder is the itemtype's, in a Date or a DateTime.
	DateOrder spec.DateOrder
	// Enum, unless empty, holds the texts that the schema allows, as [FieldOf] sets it. A
	// value in another case is read as the one that it fits.
	Enum string
	// Zone is nil for the server's own.
	Zone *time.Location
}

// Kind is how a field's values compare.
type Kind uint8

// The kinds. Untyped is for fields that no schema names: values compare by their
// JSON type.
const (
	Untyped Kind = iota
	Text
	Number
	Bool
	Date
	DateTime
	// Time is a time of day.
	Time
)

// An Expr is a condition on a record. The zero Expr matches every record.
type Expr struct {
	Op    Op
	Field Field
	// Values are scalars, as [Field.Value] gives them.
	Values []any
	Args   []Expr
}

// Op is what an Expr tests. A test on a field holds when it holds for any of the
// field's values. Null, "" and what does not fit the Kind are not values.
type Op uint8

// The operators.
const (
	// And, Or and Not combine Args. Or of nothing matches no record.
	And Op = iota
	Or
	Not
	// In holds when the field has one of Values.
	In
	// Lt, Lte, Gt and Gte compare with Values[0]; text, by its [Fold].
	Lt
	Lte
	Gt
	Gte
	// Exists holds when the field has a value, or an object.
	Exists
	// Contains holds when Values[0] is part of the text, by the [Fold] of both.
	Contains
	// Regexp holds when the text matches Values[0], an RE2 pattern.
	Regexp
	// Same holds when the text is Values[0], but for what [Fold] takes away and the
	// space around it.
	Same
	// Unreadable holds when the field stores something, other than null or "", that is
	// no value of its Kind.
	Unreadable
	// During holds when one instant lies in one of some days. Values are the first and
	// the last instant of each, in order.
	During
)
