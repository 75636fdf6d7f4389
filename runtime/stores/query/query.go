// Package query is a parsed question about records, and the one definition of
// how stored values compare.
//
// A store is handed a [Query], and must give the answer that [Run] gives in memory.
// One that scans can offer each record to a [Page]; one that keeps an index stores
// the [Key] of each of [Field.Values]. To build a query, get fields from [FieldOf],
// test them with [Field.Is] and [Field.Test], and join the tests with [All] and [Any].
//
// The package may import spec, schema, jsonvalue, spelling and typo.
package query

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
)

// An Expr is a condition on a record. The zero Expr matches every record.
type Expr struct {
	Op    Op
	Field Field
	// Values are scalars, as [Kind.Normalize] gives them.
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
	// Lt, Lte, Gt and Gte compare with Values[0].
	Lt
	Lte
	Gt
	Gte
	// Exists holds when the field has a value, or an object.
	Exists
	// Contains holds when Values[0] is part of the text, whatever its case.
	Contains
	// Regexp holds when the text matches Values[0], an RE2 pattern.
	Regexp
	// Same holds when the text is Values[0], but for what [Fold] takes away and the
	// space around it.
	Same
	// Unreadable holds when the field stores something, other than null or "", that is
	// no value of its Kind.
	Unreadable
)
