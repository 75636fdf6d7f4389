package joetest

import "strings"

// Summary returns a schema's summary. A field is "name" for a string, or
// "name:type", where the type is "number", "boolean", "objectList", "date",
// "date-time", or ">itemtype" for a reference. "[]" after it makes a list.
// The first field is the label.
func Summary(fields ...string) Object {
	described := []any{
		Object{"name": "_id", "type": "string", "required": true},
		Object{"name": "itemtype", "type": "string", "required": true},
		Object{"name": "created", "type": "string", "format": "date-time", "required": true},
		Object{"name": "joeUpdated", "type": "string", "format": "date-time", "required": true},
	}
	outbound := []any{}
	for _, declared := range fields {
		name, kind, _ := strings.Cut(declared, ":")
		kind, many := strings.CutSuffix(kind, "[]")
		field := Object{"name": name, "type": "string"}
		if many {
			field["isArray"] = true
		}
		switch target, refers := strings.CutPrefix(kind, ">"); {
		case refers:
			field["isReference"], field["targetSchema"] = true, target
			cardinality := map[bool]string{false: "one", true: "many"}[many]
			outbound = append(outbound, Object{"field": name, "targetSchema": target, "cardinality": cardinality})
		case strings.HasPrefix(kind, "date"):
			field["format"] = kind
		case kind != "":
			field["type"] = kind
		}
		described = append(described, field)
	}
	label, _, _ := strings.Cut(fields[0], ":")
	return Object{
		"description": "A record of the stand-in.", "source": "instance",
		"labelField": label, "searchableFields": []any{label},
		"defaultSort":      Object{"field": "joeUpdated", "dir": "desc"},
		"relationships":    Object{"outbound": outbound, "inbound": Object{}},
		"joeManagedFields": []any{"created", "joeUpdated"},
		"fields":           described,
	}
}
