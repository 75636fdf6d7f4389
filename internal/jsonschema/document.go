package jsonschema

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A document is a file, or a schema that stands alone inside one.
type document struct {
	root *source.Node
	// ids holds the schemas that a URI names, with or without an anchor.
	ids map[string]*source.Node
	// ambiguous says where another file declares the same URI.
	ambiguous map[string]spec.Pos
	scopes    map[*source.Node]scope
	// dynamicAnchors counts the declarations of each name.
	dynamicAnchors map[string]int
}

// A scope is what a schema inherits from those around it.
type scope struct {
	base *url.URL
	// old is true up to draft 7, where $ref hides the keywords beside it.
	old bool
}

// A place is one schema in a document.
type place struct {
	doc  *document
	node *source.Node
}

func (p place) at(n *source.Node) place { return place{p.doc, n} }

// name suggests what to call the place's definition.
func (p place) name() string {
	title := p.node.Get("title").Str()
	switch {
	case p.node != p.doc.root:
		return cmp.Or(p.node.Key, title, "Item")
	case p.node.Key == "":
		return stem(p.node.Pos.File)
	case p.node.Get("$id") != nil:
		return cmp.Or(title, stem(path.Base(p.node.Get("$id").Str())))
	}
	return cmp.Or(title, p.node.Key)
}

var (
	oldDialect = regexp.MustCompile(`^https?://json-schema\.org/draft-0[467]/schema#?$`)
	newDialect = regexp.MustCompile(`^https?://(json-schema\.org/(draft/(2019-09|2020-12)/)?schema#?$|spec\.openapis\.org/oas/3\.)`)
)

func (r *Reader) index(root *source.Node) *document {
	base := fileURL(root.Pos.File)
	doc := &document{root, map[string]*source.Node{base.String(): root}, map[string]spec.Pos{}, map[*source.Node]scope{}, map[string]int{}}
	r.scan(place{doc, root}, scope{base: base})
	return doc
}

// scan records the scope and the names of a schema and of those inside it.
func (r *Reader) scan(p place, in scope) {
	n := p.node
	if dialect := n.Get("$schema"); dialect != nil {
		in.old = oldDialect.MatchString(dialect.Str())
		if !in.old && !newDialect.MatchString(dialect.Str()) {
			r.diags.Errorf(dialect.Pos, "SCHEMA_DIALECT", "the dialect %q is unknown; use %s", dialect.Text, schema.Dialect)
		}
	}
	id := n.Get("$id")
	if in.old && id == nil {
		id = n.Get("id")
	}
	if id.Is(source.String) && (!in.old || n.Get("$ref") == nil) {
		in.base = r.identify(p, in.base, id)
	}
	for _, keyword := range []string{"$anchor", "$dynamicAnchor"} {
		if anchor := n.Get(keyword).Str(); anchor != "" {
			p.doc.ids[in.base.String()+"#"+anchor] = n
		}
	}
	if anchor, ok := dynamicAnchor(n); ok {
		p.doc.dynamicAnchors[anchor]++
	}
	p.doc.scopes[n] = in
	for _, member := range n.Members() {
		for _, child := range subschemas(member) {
			r.scan(p.at(child), in)
		}
	}
}

// identify records an $id, and returns the base that it sets.
func (r *Reader) identify(p place, base *url.URL, id *source.Node) *url.URL {
	uri, anchor, err := resolveURI(base, id.Text)
	if err != nil {
		r.diags.Errorf(id.Pos, "SCHEMA_INVALID", "%q is not a URI; correct it", id.Text)
		return base
	}
	name := uri.String()
	if anchor != "" {
		name += "#" + anchor
	}
	if first := p.doc.ids[name]; first != nil && first != p.node {
		r.diags.Errorf(id.Pos, "SCHEMA_ID_DUPLICATE", "the schema on line %d has the same id; make them differ", first.Pos.Line)
	}
	p.doc.ids[name] = p.node
	return uri
}

// resolveURI returns a reference's URI and, apart from it, its fragment.
func resolveURI(base *url.URL, ref string) (*url.URL, string, error) {
	ref, fragment, _ := strings.Cut(ref, "#")
	if unescaped, err := url.PathUnescape(fragment); err == nil {
		fragment = unescaped
	}
	if ref == "" {
		return base, fragment, nil
	}
	uri, err := base.Parse(ref)
	return uri, fragment, err
}

// dynamicAnchor returns the name that a schema offers to dynamic references.
// That of draft 2019-09 is empty.
func dynamicAnchor(n *source.Node) (string, bool) {
	name := n.Get("$dynamicAnchor").Str()
	return name, name != "" || n.Get("$recursiveAnchor").True()
}

// subschemas returns the schemas that a keyword holds.
func subschemas(keyword *source.Node) []*source.Node {
	if slices.Contains([]string{"$defs", "definitions", "dependencies"}, keyword.Key) {
		return keyword.Members()
	}
	switch new(schema.Schema).Field(keyword.Key).(type) {
	case *map[string]*schema.Schema:
		return keyword.Members()
	case **schema.Schema, *[]*schema.Schema:
	default:
		if keyword.Key != "additionalItems" {
			return nil
		}
	}
	if keyword.Is(source.List) {
		return keyword.Items()
	}
	return []*source.Node{keyword}
}
