package records

import (
	"crypto/sha256"
	"encoding/base64"
	"slices"
	"strconv"
	"time"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// A cursor is a place in a list. It holds a position and not a count, so that
// writes elsewhere in the list move nothing.
type cursor struct {
	// began is when the first page was read. It is zero for an order that no write changes.
	began time.Time
	after []any
}

// text puts the cursor behind a mark of the query that it belongs to.
func (c cursor) text(q Query) string {
	began := ""
	if !c.began.IsZero() {
		began = strconv.FormatInt(c.began.UnixNano(), 36)
	}
	data, _ := jsonvalue.Encode(append([]any{cursorMark(q), began}, c.after...))
	return base64.RawURLEncoding.EncodeToString(data)
}

func cursorMark(q Query) string {
	filter := q.Filter
	if len(filter) == 0 {
		filter = nil
	}
	data, _ := jsonvalue.Encode([]any{q.Itemtype, filter, q.Search, q.Sort, q.IDs, q.Deleted})
	sum := sha256.Sum256(data)
	return base64.RawURLEncoding.EncodeToString(sum[:6])
}

func readCursor(q Query, sort []query.Order) (c cursor, err error) {
	if q.Cursor == "" {
		return c, nil
	}
	if q.Offset > 0 {
		return c, invalid("offset", "does not go with cursor; send only the cursor")
	}
	refusal := invalid("cursor", "is not from this query; send it with the same filter, search and sort, or start again without it")
	data, _ := base64.RawURLEncoding.DecodeString(q.Cursor)
	value, _ := jsonvalue.Decode(data)
	list, _ := value.([]any)
	if len(list) != len(sort)+3 || list[0] != cursorMark(q) {
		return c, refusal
	}
	began, _ := list[1].(string)
	if nanoseconds, err := strconv.ParseInt(began, 36, 64); err == nil {
		c.began = time.Unix(0, nanoseconds).UTC()
	}
	for i, order := range append(slices.Clip(sort), query.Order{Field: query.ID}) {
		value, ok := order.Field.Read(list[i+2])
		c.after = append(c.after, value)
		if !ok && (list[i+2] != nil || order.Field == query.ID) {
			return c, refusal
		}
	}
	return c, nil
}
