package query

import "encoding/json"

var deletedMark = Field{Path: "_deleted"}

// LiveMarks lists the values of "_deleted" that leave a record live, as null and "" do.
func LiveMarks() []any {
	return []any{false, json.Number("0"), "0", "false", "False", "FALSE", "no", "No", "NO"}
}

// IsDeleted holds for the records that are [Deleted].
func IsDeleted() Expr { return All(deletedMark.Exists(), Negate(deletedMark.Is(LiveMarks()...))) }

var isDeleted = IsDeleted().Matcher()

// Deleted reports whether a record's "_deleted" has a value that is not among [LiveMarks].
func Deleted(fields map[string]any) bool { return fields[deletedMark.Path] != nil && isDeleted(fields) }
