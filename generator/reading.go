package generator

import (
	"cmp"
	"regexp"

	"github.com/joinery-mcp/joinery/internal/jsonschema"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A reading is what a reader works with.
type reading struct {
	config *config.Config
	diags  *spec.Diagnostics
	// server takes the tools, definitions, resources and toolsets, under any
	// names: they are mended and made unique afterwards. A tool's roles are
	// those of its effect unless the reader sets them.
	server *spec.Server
	// schemas adds the definitions that it meets to server.
	schemas *jsonschema.Reader
	// node holds the source's options, for positions.
	node *source.Node

	selection config.Selection
	// labels holds all that selects was asked about.
	labels []string
}

// selects applies include and exclude to one tool, known by its name and by
// labels such as "tag:pets". A reader that never calls it has its tools
// selected by name afterwards.
func (r *reading) selects(labels ...string) bool {
	r.labels = append(r.labels, labels...)
	return r.selection.Selects(labels...)
}

func (r *reading) selectsName(name string) bool { return r.selects(name) }

// path resolves the path under a key of the source's options, and says where
// the key is. When the key is missing it reports that, and ok is false.
func (r *reading) path(key string) (path string, from spec.Pos, ok bool) {
	path, from = r.node.Get(key).Str(), r.node.PosOf(key)
	if path == "" {
		r.diags.Errorf(from, "KEY_MISSING", "the source names no %s; add \"%s: PATH\"", key, key)
	}
	return r.config.Path(path), from, path != ""
}

// schema reads a schema that the config gives as a path or inline. After an
// error it returns one that admits everything.
func (r *reading) schema(n *source.Node) *schema.Schema {
	if !n.Is(source.String) {
		return r.schemas.Read(n)
	}
	return cmp.Or(r.server.Defs[r.file(n).Ref], new(schema.Schema))
}

var withFragment = regexp.MustCompile(`(?i)\.(json|ya?ml)#`)

// file refers to the schema at a path, which may go on into the file as a $ref does.
func (r *reading) file(n *source.Node) *schema.Schema {
	if !withFragment.MatchString(n.Text) {
		return r.schemas.File(r.config.Path(n.Text), n.Pos)
	}
	ref := &source.Node{Kind: source.String, Key: "$ref", Text: n.Text, Pos: n.Pos, KeyPos: n.Pos}
	return r.schemas.Read(&source.Node{Kind: source.Object, Pos: n.Pos, Children: []*source.Node{ref}})
}
