package records

import (
	"crypto/sha256"
	"encoding/base64"
	"slices"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// A cursor is the last record's position, so that writes elsewhere in the list
// move nothing, behind a mark of the query that it belongs to.
func writeCursor(q Query, position []any) string {
	data, _ := jsonvalue.Encode(append([]any{cursorMark(q)}, position...))
	return base64.RawURLEncoding.EncodeToString(data)
}

func cursorMark(q Query) string {
	data, _ := jsonvalue.Encode([]any{q.Itemtype, q.Filter, q.Search, q.Sort})
	sum := sha256.Sum256(data)
	return base64.RawURLEncoding.EncodeToString(sum[:6])
}

func readCursor(q Query, parsed query.Query) ([]any, error) {
	if q.Cursor == "" {
		return nil, nil
	}
	data, _ := base64.RawURLEncoding.DecodeString(q.Cursor)
	value, _ := jsonvalue.Decode(data)
	list, _ := value.([]any)
	ok := len(list) == len(parsed.Sort)+2 && list[0] == cursorMark(q)
	for i, order := range append(slices.Clip(parsed.Sort), query.Order{Field: query.ID}) {
		if ok && (list[i+1] != nil || order.Field == query.ID) {
			list[i+1], ok = order.Field.Kind.Normalize(list[i+1])
		}
	}
	if !ok {
		return nil, invalid("cursor", "is not from this query; send it with the same filter, search and sort, or start again without it")
	}
	return list[1:], nil
}
