package transfer

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// verbatim is the member by which an exported record tells Import to take it exactly
// as it is. Its value is true, or a list of the record's own member of that name.
const verbatim = "$verbatim"

// markVerbatim marks a record that Import would otherwise convert or refuse. The mark
// is a member so that it passes through programs such as jq.
func markVerbatim(fields map[string]any) map[string]any {
	compact, _ := jsonvalue.Encode(fields) // a store returns only open JSON
	if own, ok := fields[verbatim]; ok {
		fields[verbatim] = []any{own}
	} else if holdsExtendedJSON(fields) || checkLimits(compact) != nil {
		fields[verbatim] = true
	}
	return fields
}

// unmarkVerbatim undoes markVerbatim, and reports whether there was a mark.
func unmarkVerbatim(fields map[string]any) bool {
	if own, ok := fields[verbatim].([]any); ok && len(own) == 1 {
		fields[verbatim] = own[0]
		return true
	}
	marked := fields[verbatim] == true
	if marked {
		delete(fields, verbatim)
	}
	return marked
}

func holdsExtendedJSON(v any) bool {
	switch v := v.(type) {
	case []any:
		return slices.ContainsFunc(v, holdsExtendedJSON)
	case map[string]any:
		for name, member := range v {
			if len(v) == 1 && extendedScalar(name, member) != nil || holdsExtendedJSON(member) {
				return true
			}
		}
	}
	return false
}

var objectID = regexp.MustCompile(`^[0-9a-fA-F]{24}$`)

// fromExtendedJSON replaces the ids, dates and numbers of MongoDB's Extended JSON with what
// JOE would send for them.
func fromExtendedJSON(v any) any {
	switch v := v.(type) {
	case []any:
		for i, member := range v {
			v[i] = fromExtendedJSON(member)
		}
	case map[string]any:
		for name, member := range v {
			if len(v) == 1 {
				if scalar := extendedScalar(name, member); scalar != nil {
					return scalar
				}
			}
			v[name] = fromExtendedJSON(member)
		}
	}
	return v
}

func extendedScalar(name string, v any) any {
	text, _ := v.(string)
	switch name {
	case "$oid":
		if objectID.MatchString(text) {
			return strings.ToLower(text)
		}
	case "$numberInt", "$numberLong", "$numberDouble", "$numberDecimal":
		if jsonvalue.IsNumber(text) {
			return json.Number(text)
		}
	case "$date":
		if _, err := time.Parse(time.RFC3339, text); err == nil {
			return text
		}
		if long, ok := v.(map[string]any); ok && len(long) == 1 {
			v = extendedScalar("$numberLong", long["$numberLong"])
		}
		number, _ := v.(json.Number)
		if millis, err := number.Int64(); err == nil {
			return time.UnixMilli(millis).UTC().Format("2006-01-02T15:04:05.000Z")
		}
	}
	return nil
}
