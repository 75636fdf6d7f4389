package generator

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/jsonschema"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/internal/text/glob"
	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// sourceKinds holds the keys that an entry of the config's sources may have.
var sourceKinds = map[string]sourceKind{
	"contracts": kindOf(readContracts),
	"joe":       kindOf(readJOE),
	"openapi":   kindOf(readOpenAPI),
	"tools":     kindOf(readToolsList),
}

type sourceKind struct {
	options reflect.Type
	read    func(*reading)
}

// kindOf decodes Options strictly, less include, exclude and prefix, and then calls read.
func kindOf[Options any](read func(*reading, Options)) sourceKind {
	return sourceKind{reflect.TypeFor[Options](), func(r *reading) {
		var options Options
		source.Decode(r.node, &options, r.diags)
		read(r, options)
	}}
}

var selectionKeys = []string{"exclude", "include", "prefix"}

// addSource reads one entry of the config's sources into the server.
func (l *loader) addSource(entry *source.Node) {
	kinds := jsonvalue.Keys(sourceKinds)
	selection, rest := splitSelection(entry)
	if len(rest.Members()) == 0 {
		l.diags.Errorf(entry.Pos, "SOURCE_INVALID", "the source has no kind; start it with one of %s", strings.Join(kinds, ", "))
	}
	var chosen *source.Node
	for _, member := range rest.Members() {
		switch _, known := sourceKinds[member.Key]; {
		case !known:
			l.diags.Errorf(member.KeyPos, "UNKNOWN_KEY", "unknown key %q; %s", member.Key, suggest.Hint(member.Key, slices.Concat(kinds, selectionKeys)))
		case chosen != nil:
			l.diags.Errorf(member.KeyPos, "SOURCE_INVALID", "the source is both %s and %s; start a new entry with \"-\"", chosen.Key, member.Key)
		default:
			chosen = member
		}
	}
	if chosen == nil {
		return
	}
	// The selection may stand beside the kind or among its options.
	inner, options := splitSelection(chosen)
	for _, member := range inner.Children {
		if selection.Get(member.Key) != nil {
			l.diags.Errorf(member.KeyPos, "DUPLICATE_KEY", "the source has %s twice; keep one", member.Key)
		}
	}
	selection.Children = slices.SortedFunc(slices.Values(slices.Concat(selection.Children, inner.Children)),
		func(a, b *source.Node) int { return strings.Compare(a.Key, b.Key) })

	r := newReading(l.config, l.diags)
	r.node = options
	source.Decode(selection, &r.selection, l.diags)
	sourceKinds[chosen.Key].read(r)
	if r.labels == nil {
		r.server.Tools = slices.DeleteFunc(r.server.Tools, func(tool *spec.Tool) bool { return !r.selects(tool.Name) })
	}
	r.checkPatterns(selection)
	l.merge(r.server, r.selection.Prefix)
}

// splitSelection returns an object's include, exclude and prefix, and its other members.
func splitSelection(n *source.Node) (selection, rest *source.Node) {
	selection, rest = &source.Node{Kind: source.Object, Pos: n.Pos}, new(*n)
	if n.Is(source.Object) {
		rest.Children = nil
	}
	for _, member := range n.Members() {
		if slices.Contains(selectionKeys, member.Key) {
			selection.Children = append(selection.Children, member)
		} else {
			rest.Children = append(rest.Children, member)
		}
	}
	return selection, rest
}

// checkPatterns reports the patterns that match nothing: a misspelt exclude
// would expose the tool that it was meant to hide.
func (r *reading) checkPatterns(selection *source.Node) {
	labels := slices.Compact(slices.Sorted(slices.Values(r.labels)))
	for key, patterns := range map[string][]string{"include": r.selection.Include, "exclude": r.selection.Exclude} {
		for _, pattern := range patterns {
			if labels != nil && !slices.ContainsFunc(labels, func(label string) bool { return glob.Match(pattern, label) }) {
				r.diags.Errorf(selection.PosOf(key), "PATTERN_UNMATCHED", "nothing in the source matches %q; %s", pattern, suggest.Hint(pattern, labels))
			}
		}
	}
}

// merge adds what one source gave to the server.
func (l *loader) merge(part *spec.Server, prefix string) {
	moved := map[string]string{}
	var clashing []string
	for _, key := range jsonvalue.Keys(part.Defs) {
		if l.server.Defs[key] == nil {
			l.server.Defs[key] = part.Defs[key]
		} else {
			clashing = append(clashing, key)
		}
	}
	for _, key := range clashing {
		moved[key] = l.schemas.Define(jsonschema.Name(key), part.Defs[key])
	}
	if len(moved) > 0 {
		renameDefs(part, moved)
		maps.Copy(l.server.Defs, part.Defs)
	}
	for _, resource := range part.Resources {
		if first := l.resource(resource.Name); first != nil {
			l.diags.Errorf(resource.Pos, "RESOURCE_DUPLICATE", "the itemtype %q is also defined at %s; keep one", resource.Name, first.Pos)
			continue
		}
		resource.Defs = l.server.Defs.Get
		l.server.Resources = append(l.server.Resources, resource)
	}
	byName := map[string]*spec.Tool{}
	for _, tool := range part.Tools {
		byName[tool.Name], tool.Name = tool, prefix+tool.Name
	}
	l.server.Tools = append(l.server.Tools, part.Tools...)
	for toolset, members := range part.Toolsets {
		for _, name := range members {
			if tool := byName[name]; tool != nil {
				l.toolsets[toolset] = append(l.toolsets[toolset], tool)
			}
		}
	}
}

func (l *loader) resource(name string) *spec.Resource {
	if i := slices.IndexFunc(l.server.Resources, func(r *spec.Resource) bool { return r.Name == name }); i >= 0 {
		return l.server.Resources[i]
	}
	return nil
}
