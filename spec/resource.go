package spec

import "github.com/joinery-mcp/joinery/spec/schema"

// A Resource is one itemtype. Its JSON form is contracts/resources/<Def>.json.
type Resource struct {
	// Name is the itemtype.
	Name string `json:"name"`
	// Def names the definition of a record as callers read it.
	Def         string `json:"def"`
	Description string `json:"description,omitempty"`
	// JOE says that a JOE source defines the itemtype.
	JOE bool `json:"joe,omitempty"`
	// Schema is an object of the stored fields, without those that the server
	// owns. It is not closed, since records hold fields that no schema names.
	Schema *schema.Schema `json:"schema"`
	// Label is the field that names a record.
	Label string `json:"label,omitempty"`
	// Sort is the default order: a field, with "-" before it for descending.
	Sort        string      `json:"sort,omitempty"`
	Sorts       []string    `json:"sorts,omitempty"`
	Searchable  []string    `json:"searchable,omitempty"`
	References  []Reference `json:"references,omitempty"`
	TenantField string      `json:"tenantField,omitempty"`
	Hidden      []string    `json:"hideFields,omitempty"`
	ReadOnly    []string    `json:"readOnlyFields,omitempty"`
	// DateOrder says how to read a stored date such as 03/12/2026.
	DateOrder DateOrder `json:"dateOrder,omitempty"`
	// SharedDateOrder is the one that the config gives all of JOE's itemtypes, which holds
	// for those that a live JOE adds.
	SharedDateOrder DateOrder `json:"sharedDateOrder,omitempty"`
	// Withheld lists the writes that the config's operations leave out. No
	// built-in tool does them, not even in a plan.
	Withheld []Action `json:"withheld,omitempty"`

	// Defs resolves the references in Schema.
	Defs schema.Lookup `json:"-"`
	// Pos is where a source declares the itemtype.
	Pos Pos `json:"-"`
}

// A DateOrder says whether the day or the month comes first in a date that ends with its
// year. Without one, the month is first before a slash, and the day before a dot.
type DateOrder string

// The orders.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

// A Reference is a field that holds the ids of other records.
type Reference struct {
	// Field is a dotted path.
	Field string `json:"field"`
	// Targets are itemtypes, or "*" for any. A value is checked only when every
	// target is "*" or a known itemtype.
	Targets []string `json:"targets"`
	Many    bool     `json:"many,omitempty"`
	// Configured says that the config declares it, so that it holds whatever a
	// live schema says.
	Configured bool `json:"configured,omitempty"`
}
