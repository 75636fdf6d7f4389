package joetest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// coreTools returns those of JOE's tools that a gateway has reason to call.
func (j *JOE) coreTools() map[string]Tool {
	tools := map[string]Tool{}
	add := func(name, params string, run func(user string, args Object) (any, error)) {
		properties := Object{}
		for param := range strings.FieldsSeq(params) {
			param, kind, _ := strings.Cut(param, ":")
			properties[param] = Object{"type": cmp.Or(kind, "string")}
		}
		tools[name] = Tool{
			Name: name, Description: "JOE's " + name + ".", Run: run,
			Params: Object{"type": "object", "properties": properties}, Returns: Object{"type": "object"},
		}
	}
	reads := func(read func(args Object) (any, error)) func(string, Object) (any, error) {
		return func(_ string, args Object) (any, error) {
			j.mu.RLock()
			defer j.mu.RUnlock()
			return read(args)
		}
	}
	echo := func(user string, args Object) (any, error) { return Object{"user": user, "arguments": args}, nil }

	add("listSchemas", "", reads(func(Object) (any, error) { return j.wrap("schemas", jsonvalue.Keys(j.summaries)), nil }))
	add("getSchemas", "names:array summaryOnly:boolean", reads(j.getSchemas))
	add("listApps", "", reads(func(Object) (any, error) { return j.wrap("apps", jsonvalue.Clone(j.apps)), nil }))
	add("getObject", "_id itemtype flatten:boolean depth:integer", reads(j.getObject))
	add("search", j.itemtypeParam()+" query:object ids:array source limit:integer offset:integer sortBy sortDir "+
		"slim:boolean withCount:boolean countOnly:boolean flatten:boolean depth:integer", reads(j.search))
	add("saveObject", "object:object", j.saveObject)
	add("compilePipeline", "pipeline_id scope_id", echo)
	add("runThoughtAgent", "agent_id user_input scope_id", echo)
	return tools
}

func (j *JOE) itemtypeParam() string {
	if j.options.OlderSpelling {
		return "schema"
	}
	return "itemtype"
}

func (j *JOE) wrap(key string, result any) any {
	if j.options.Envelope == Wrapped {
		return Object{key: result}
	}
	return result
}

func (j *JOE) getSchemas(args Object) (any, error) {
	names, _ := args["names"].([]any)
	byName, list := Object{}, []any{}
	for _, name := range jsonvalue.Keys(j.summaries) {
		if len(names) > 0 && !slices.Contains(names, any(name)) {
			continue
		}
		byName[name] = j.summaries[name]
		named := jsonvalue.Clone(j.summaries[name]).(Object)
		named["name"] = name
		list = append(list, named)
	}
	if j.options.Envelope == Bare {
		return list, nil
	}
	return j.wrap("schemas", byName), nil
}

func (j *JOE) getObject(args Object) (any, error) {
	record := j.data.cached(j.data.get(text(args["_id"])))
	if record == nil {
		return nil, fmt.Errorf("no object has the _id %v", args["_id"])
	}
	return redacted(record), nil
}

func (j *JOE) search(args Object) (any, error) {
	found, err := j.find(args)
	if err != nil {
		return nil, err
	}
	count := len(found)
	if args["countOnly"] == true {
		return Object{"count": count}, nil
	}
	if field := text(args["sortBy"]); field != "" {
		direction := map[bool]int{true: 1, false: -1}[args["sortDir"] == "asc"]
		slices.SortFunc(found, func(a, b Object) int { return direction * compare(a[field], b[field]) })
	}
	limit := cmp.Or(int(float(args["limit"])), 50)
	limit = min(limit, cmp.Or(j.options.MaxLimit, limit))
	found = found[min(int(float(args["offset"])), count):]
	items := make([]Object, min(limit, len(found)))
	for i := range items {
		items[i] = redacted(found[i])
	}
	switch {
	case j.options.Envelope == Bare:
		return items, nil
	case args["withCount"] == true:
		return Object{"items": items, "count": count}, nil
	}
	return Object{"items": items}, nil
}

func (j *JOE) find(args Object) ([]Object, error) {
	itemtype, storage := text(args[j.itemtypeParam()]), args["source"] == "storage"
	if storage && itemtype == "" && j.options.StorageNeedsItemtype {
		return nil, errors.New("a search of storage needs an itemtype")
	}
	matches, err := j.compile(args["query"])
	if err != nil {
		return nil, err
	}
	var found []Object
	for _, collection := range j.candidates(args) {
		for _, record := range collection {
			if !storage {
				record = j.data.cached(record)
			}
			if record != nil && (itemtype == "" || record["itemtype"] == itemtype) &&
				(!j.options.HidesDeleted || live(record)) && matches(record) {
				found = append(found, record)
			}
		}
	}
	return found, nil
}

// candidates uses the index of ids where a search allows it.
func (j *JOE) candidates(args Object) (collections [][]Object) {
	ids, indexed := args["ids"].([]any)
	if !indexed {
		query, _ := args["query"].(Object)
		operators, _ := query["_id"].(Object)
		ids, indexed = operators["$in"].([]any)
	}
	switch itemtype := text(args[j.itemtypeParam()]); {
	case indexed:
		for _, id := range ids {
			collections = append(collections, []Object{j.data.get(text(id))})
		}
	case itemtype != "":
		collections = append(collections, j.data.collections[itemtype])
	default:
		for _, name := range jsonvalue.Keys(j.data.collections) {
			collections = append(collections, j.data.collections[name])
		}
	}
	return collections
}

// saveObject replaces the whole record, and checks no revision.
func (j *JOE) saveObject(user string, args Object) (any, error) {
	record, _ := jsonvalue.Clone(args["object"]).(Object)
	if text(record["itemtype"]) == "" {
		return nil, errors.New("the object needs an itemtype")
	}
	if record["_id"] == nil {
		record["_id"] = uuid.NewString()
	}
	j.locked(func() {
		j.data.put(record)
		j.history = append(j.history, Save{user, record})
	})
	return j.wrap("object", redacted(record)), nil
}

func (j *JOE) manifest() Object {
	j.mu.RLock()
	defer j.mu.RUnlock()
	names := jsonvalue.Keys(j.tools)
	toolsets := Object{"all": names, "read-only": []string{"getObject", "search"}, "minimal": []string{"search"}}
	descriptions, params, returns := Object{}, Object{}, Object{}
	var described, listed []Object
	for _, name := range names {
		tool := j.tools[name]
		descriptions[name], params[name], returns[name] = tool.Description, tool.Params, tool.Returns
		described = append(described, Object{"name": name, "description": tool.Description, "params": tool.Params, "returns": tool.Returns})
		listed = append(listed, Object{"name": name, "description": tool.Description, "inputSchema": tool.Params})
	}
	switch j.options.Envelope {
	case Bare:
		return Object{"descriptions": descriptions, "params": params, "returns": returns, "toolsets": toolsets}
	case Wrapped:
		return Object{"tools": listed}
	}
	return Object{"version": "1.0", "tools": described, "toolsets": toolsets}
}
