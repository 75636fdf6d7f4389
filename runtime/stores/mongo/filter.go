package mongo

import (
	"strconv"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/joinery-mcp/joinery/runtime/internal/index"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

// Filters name only the store's own fields. A record's keys and values reach the
// server as strings, never as names or operators.

func keyName(field int64) string { return "f" + strconv.FormatInt(field, 10) }

func keyField(field int64) string { return "keys." + keyName(field) }

func between(s index.Span) bson.M { return bson.M{"$gte": s.From, "$lt": s.To} }

func and(filters ...bson.M) bson.M {
	if len(filters) == 0 {
		return bson.M{}
	}
	return bson.M{"$and": filters}
}

func or(filters ...bson.M) bson.M {
	if len(filters) == 0 {
		return bson.M{"_id": bson.M{"$in": bson.A{}}}
	}
	return bson.M{"$or": filters}
}

func keyFilter(c index.Cond) bson.M {
	var parts []bson.M
	for _, arg := range c.Args {
		parts = append(parts, keyFilter(arg))
	}
	switch c.Op {
	case query.And:
		return and(parts...)
	case query.Not:
		return bson.M{"$nor": parts}
	case query.In:
		field := keyField(c.Field)
		if len(c.Keys) > 0 {
			parts = append(parts, bson.M{field: bson.M{"$in": c.Keys}})
		}
		if c.Span != (index.Span{}) {
			// In a list, MongoDB lets a different member meet each bound.
			straddles := bson.M{field: bson.M{"$type": "array", "$not": bson.M{"$elemMatch": between(c.Span)}}}
			parts = append(parts, bson.M{field: between(c.Span), "$nor": bson.A{straddles}})
		}
	}
	return or(parts...)
}

func tokenFilter(t index.Tokens) bson.M {
	var parts []bson.M
	switch {
	case t.Prefix:
		return bson.M{"tokens": bson.M{"$elemMatch": between(index.Span{From: t.Token, To: t.Token + maxChar})}}
	case t.Token != "":
		return bson.M{"tokens": t.Token}
	case len(t.All) > 0:
		for _, part := range t.All {
			parts = append(parts, tokenFilter(part))
		}
		return and(parts...)
	}
	var plain []string
	for _, part := range t.Any {
		if part.Token != "" && !part.Prefix {
			plain = append(plain, part.Token)
		} else {
			parts = append(parts, tokenFilter(part))
		}
	}
	if len(plain) > 0 {
		parts = append(parts, bson.M{"tokens": bson.M{"$in": plain}})
	}
	return or(parts...)
}
