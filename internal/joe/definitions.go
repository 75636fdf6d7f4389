// Package joe reads what a JOE instance says about itself, its manifest and its
// schemas, from files or from a reply's bytes. Servers link it, so it may import
// only spec and the operations on schemas; the generator reads schemas written in JavaScript.
package joe

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// A Definition is one itemtype as JOE gives it: a full schema, or its summary alone.
type Definition struct {
	Name string
	Node *source.Node
}

// A Script reads one JavaScript schema file, or reports why it cannot and returns nil.
type Script func(path string, diags *spec.Diagnostics) *source.Node

// ReadDefinitions reads a JSON export, or a folder with one file per itemtype.
// Without a script, a JavaScript file is an error.
func ReadDefinitions(path string, from spec.Pos, script Script, diags *spec.Diagnostics) []Definition {
	entries, err := os.ReadDir(path)
	if err != nil {
		if filepath.Ext(path) == ".js" {
			return readDefinition(path, from, script, diags)
		}
		return Definitions(source.ReadFile(path, from, diags), diags)
	}
	var defs []Definition
	files := 0
	for _, entry := range entries {
		if ext := filepath.Ext(entry.Name()); (ext == ".js" || ext == ".json") && !entry.IsDir() && entry.Name()[0] != '.' {
			files++
			defs = append(defs, readDefinition(filepath.Join(path, entry.Name()), from, script, diags)...)
		}
	}
	if files == 0 {
		diags.Errorf(from, "JOE_NO_SCHEMAS", "%s holds no .js or .json file; name the instance's _schemas folder, or an export of it", path)
	}
	return distinct(defs, diags)
}

func readDefinition(path string, from spec.Pos, script Script, diags *spec.Diagnostics) []Definition {
	var n *source.Node
	switch ext := filepath.Ext(path); {
	case ext != ".js":
		n = source.ReadFile(path, from, diags)
	case script != nil:
		n = script(path, diags)
	default:
		diags.Errorf(spec.Pos{File: path}, "JOE_SCRIPT", "a server does not run JavaScript; give it a JSON export, such as the one that \"joinery pull\" saves")
	}
	if n == nil {
		return nil
	}
	return []Definition{{strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), unwrapOne(n)}}
}

// Definitions finds the itemtypes in a result of getSchemas, getSchema or
// hydrate, in a map by name or in a list, and returns them sorted by name.
func Definitions(root *source.Node, diags *spec.Diagnostics) []Definition {
	root = payload(root, diags)
	if root == nil {
		return nil
	}
	root = collection(root, "schemas", "schemaSummary")
	// A map by name may have an itemtype that is called "schema".
	if one := unwrapOne(root); nameOf(one) != "" && (len(root.Members()) == 1 || !isCollection(root)) {
		return []Definition{{nameOf(one), one}}
	}
	var defs []Definition
	for _, member := range root.Members() {
		defs = append(defs, Definition{member.Key, member})
	}
	for _, item := range root.Items() {
		if nameOf(item) == "" {
			diags.Errorf(item.Pos, "JOE_SCHEMA_NAME", "this entry is not a schema with a \"name\"; export getSchemas, not listSchemas, and name each entry")
			continue
		}
		defs = append(defs, Definition{nameOf(item), unwrapOne(item)})
	}
	if len(root.Children) == 0 {
		diags.Errorf(root.Pos, "JOE_NO_SCHEMAS", "there is no schema here; save the result of JOE's getSchemas")
	}
	return distinct(defs, diags)
}

// collection returns what root holds under one of keys, or else root. Structured
// content must be an object, so a list may also come under "items" or "result".
func collection(root *source.Node, keys ...string) *source.Node {
	for _, key := range keys {
		if inner := root.Get(key); isCollection(inner) {
			return inner
		}
	}
	if inner := first(root, "items", "result"); inner.Is(source.List) {
		return inner
	}
	return root
}

// isCollection tells a wrapper's content from an itemtype that has the wrapper's name.
func isCollection(n *source.Node) bool {
	isSchema := func(n *source.Node) bool { return n.Is(source.Object) || n.Is(source.Null) }
	if n.Is(source.List) {
		return len(n.Children) == 0 || slices.ContainsFunc(n.Children, isSchema)
	}
	return n.Is(source.Object) && !n.Get("summary", "fields").Is(source.List) &&
		!slices.ContainsFunc(n.Children, func(member *source.Node) bool { return !isSchema(member) })
}

// unwrapOne passes the wrapper of a getSchema result, unless that holds the name.
func unwrapOne(n *source.Node) *source.Node {
	inner := n.Get("schema")
	if !inner.Is(source.Object) || n.Get("fields") != nil || n.Get("summary") != nil || nameOf(inner)+nameOf(n) == "" {
		return n
	}
	if nameOf(inner) == "" {
		return with(inner, "name", text(nameOf(n), n.Pos))
	}
	return inner
}

func nameOf(n *source.Node) string {
	for _, key := range []string{"name", "__schemaname", "itemtype"} {
		if name := n.Get(key).Str(); name != "" {
			return name
		}
	}
	return ""
}

func distinct(defs []Definition, diags *spec.Diagnostics) []Definition {
	slices.SortStableFunc(defs, func(a, b Definition) int { return strings.Compare(a.Name, b.Name) })
	for i := 1; i < len(defs); i++ {
		if first, again := defs[i-1], defs[i]; first.Name == again.Name {
			diags.Errorf(again.Node.Pos, "JOE_SCHEMA_DUPLICATE", "itemtype %q is also defined at %s; keep one", again.Name, first.Node.Pos)
		}
	}
	return defs
}

var itemtypeName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_. -]*$`)

// Summary returns the curated summary, or else a cautious one made from the raw
// fields. It returns nil after reporting an error.
func (d Definition) Summary(diags *spec.Diagnostics) *Summary {
	r := summaryReader{name: d.Name, diags: diags}
	n := d.Node
	switch failure := n.Get("error"); {
	case !itemtypeName.MatchString(d.Name):
		diags.Errorf(n.Pos, "JOE_SCHEMA_NAME", "%q cannot name an itemtype; use letters, digits, \"_\" and \"-\"", d.Name)
	case n.Is(source.Null):
		diags.Warnf(n.Pos, "JOE_NO_SUMMARY", "schema %q has no summary, so its fields are unchecked; export the full schemas, or give it a summary", d.Name)
		return &Summary{Name: d.Name, Fields: []Field{}, Open: true, Pos: n.Pos}
	case !n.Is(source.Object):
		diags.Errorf(n.Pos, "JOE_SCHEMA_SHAPE", "schema %q is %s; it must be an object with a \"summary\" or \"fields\"", d.Name, n.Kind)
	case failure != nil && !failure.Is(source.Null) && n.Get("fields") == nil && n.Get("summary") == nil:
		reason, _ := jsonvalue.Encode(failure.Value())
		diags.Errorf(n.PosOf("error"), "JOE_SCHEMA_ERROR", "schema %q failed to load in JOE: %.200s; mend it there and export again", d.Name, reason)
	default:
		return r.read(n)
	}
	return nil
}

// Resources reads the itemtypes of a reply or an export, sorted by name.
func Resources(root *source.Node, diags *spec.Diagnostics) []*spec.Resource {
	return ResourcesOf(Definitions(root, diags), diags)
}

// ResourcesOf turns definitions into resources, leaving out those with errors.
func ResourcesOf(defs []Definition, diags *spec.Diagnostics) []*spec.Resource {
	var resources []*spec.Resource
	for _, def := range defs {
		if summary := def.Summary(diags); summary != nil {
			resources = append(resources, summary.Resource())
		}
	}
	return resources
}

// Apps reads the apps, by name, of a listApps result or of an export's "apps".
func Apps(root *source.Node) map[string]any {
	root = payload(root, new(spec.Diagnostics))
	root = collection(root, "apps")
	apps := map[string]any{}
	for _, app := range slices.Concat(root.Members(), root.Items()) {
		if name := cmp.Or(app.Key, nameOf(app), app.Get("title").Str()); name != "" && app.Get("collections") != nil {
			apps[name] = app.Value()
		}
	}
	return apps
}
