// Package openapi reads Swagger 2.0 and OpenAPI 3 descriptions into tools that
// call an upstream API. It may import kin-openapi, spec and the module's
// internal packages. No server links it.
//
// Operations are read one at a time into kin-openapi's model, so that a fault
// costs at most its own operation. Schemas are read from the source tree, which
// keeps positions and exact numbers.
package openapi

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/names"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
)

// Options say which operations to read, and where their calls go.
type Options struct {
	// Upstream names the API, where a server calls several.
	Upstream string
	// Selects, if set, keeps an operation, known by its tool's name and by the
	// labels "operation:ID", "method:GET", "path:/pets" and "tag:pets".
	Selects func(labels ...string) bool
}

type reader struct {
	Options
	diags   *spec.Diagnostics
	root    *source.Node
	swagger bool
	// siblings says that keywords beside a schema's $ref count, as from 3.1 on.
	siblings bool
	files    map[string]*source.Node
	schemes  []spec.Scheme
	secured  bool
	library
}

// Read adds the description's tools, definitions and toolsets to server. Every
// operation that is weakened or skipped is reported with the reason.
func Read(root *source.Node, options Options, server *spec.Server, diags *spec.Diagnostics) {
	version := cmp.Or(text(root.Get("openapi")), text(root.Get("swagger")))
	major, _, _ := strings.Cut(version, ".")
	if major != "2" && major != "3" {
		diags.Errorf(root.PosOf("openapi"), "OPENAPI_VERSION",
			`the file is no Swagger 2.0 or OpenAPI 3 description; it must start with, say, "openapi: 3.1.0"`)
		return
	}
	r := &reader{
		Options: options, diags: diags, root: root, swagger: major == "2",
		siblings: major == "3" && version != "3" && !strings.HasPrefix(version, "3.0"),
		files:    map[string]*source.Node{}, library: newLibrary(),
	}
	operations := r.operations()
	r.readSchemes(operations)
	for _, op := range operations {
		op.selected = r.Selects == nil || r.Selects(op.labels()...)
		if op.selected {
			r.use = &op.usage
			op.tool, op.failure = r.tool(op)
		}
	}
	r.publish(server)
	r.summarize(operations, server)
}

// An operation is one method of one path, and what became of it.
type operation struct {
	method, path, name string
	item, node         *source.Node
	pos                spec.Pos

	selected bool
	tool     *spec.Tool
	failure  error
	usage
}

func (op *operation) String() string { return op.method + " " + op.path }

func (op *operation) id() string { return text(op.node.Get("operationId")) }

func (op *operation) tags() []string { return texts(op.node.Get("tags")) }

func (op *operation) labels() []string {
	labels := []string{op.name, "method:" + op.method, "path:" + op.path}
	if op.id() != "" {
		labels = append(labels, "operation:"+op.id())
	}
	for _, tag := range op.tags() {
		labels = append(labels, "tag:"+tag)
	}
	return labels
}

var methods = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "QUERY"}

// operations lists and names every operation, selected or not, so that a name
// does not depend on the selection.
func (r *reader) operations() []*operation {
	var all []*operation
	uses := map[string]int{}
	for _, path := range r.root.Get("paths").Members() {
		if strings.HasPrefix(path.Key, "x-") {
			continue
		}
		item, err := r.follow(path)
		if err != nil {
			r.diags.Warnf(path.KeyPos, "OPERATION_SKIPPED", "the operations of %s are skipped: %v", path.Key, err)
		}
		nodes := slices.DeleteFunc(slices.Clone(item.Members()), func(n *source.Node) bool {
			return !slices.Contains(methods, strings.ToUpper(n.Key))
		})
		for _, node := range append(nodes, item.Get("additionalOperations").Members()...) {
			op := &operation{method: strings.ToUpper(node.Key), path: path.Key, item: item, pos: node.KeyPos}
			op.node, op.failure = r.follow(node)
			op.name = cmp.Or(names.Snake(op.id()), names.Snake(op.String()))
			all = append(all, op)
			uses[op.name]++
		}
	}
	var taken names.Table
	for _, op := range all {
		if uses[op.name] > 1 && op.id() != "" {
			op.name += "_" + names.Snake(op.String())
		} else if uses[op.name] > 1 {
			op.name = names.Snake(strings.ReplaceAll(op.String(), "{", " by "))
		}
		op.name = taken.Claim(op.name)
	}
	return all
}

// summarize hands the tools over, and says what became of every operation.
func (r *reader) summarize(operations []*operation, server *spec.Server) {
	var generated, weakened, skipped int
	for _, op := range operations {
		if !op.selected {
			continue
		}
		if op.failure != nil {
			skipped++
			r.diags.Warnf(op.pos, "OPERATION_SKIPPED", "%s is skipped: %v", op, op.failure)
			continue
		}
		server.Tools = append(server.Tools, op.tool)
		for _, tag := range op.tags() {
			if server.Toolsets == nil {
				server.Toolsets = map[string][]string{}
			}
			if set := names.Snake(tag); set != "" && !slices.Contains(server.Toolsets[set], op.name) {
				server.Toolsets[set] = append(server.Toolsets[set], op.name)
			}
		}
		reasons := op.weaknesses()
		if len(reasons) == 0 {
			generated++
			continue
		}
		weakened++
		report := r.diags.Notef
		if slices.ContainsFunc(reasons, func(reason string) bool { return !strings.HasSuffix(reason, overlap) }) {
			report = r.diags.Warnf
		}
		report(op.pos, "OPERATION_WEAKENED", "%s (%s) is weakened: %s", op.name, op, strings.Join(reasons, "; "))
	}
	pos := r.root.PosOf("paths")
	if generated+weakened == 0 && (skipped > 0 || len(operations) == 0) {
		r.diags.Errorf(pos, "OPENAPI_EMPTY", `the description has no operation that can become a tool; add one under "paths"`)
		return
	}
	r.diags.Notef(pos, "OPENAPI_SUMMARY", "%d operations: %d generated, %d weakened, %d skipped, %d not selected%s", len(operations),
		generated, weakened, skipped, len(operations)-generated-weakened-skipped, r.baseHint())
}

// baseHint warns of the usual slip: an upstream URL without the API's base path.
func (r *reader) baseHint() string {
	base, err := url.Parse(cmp.Or(r.root.Get("basePath").Str(), serverOf(r.root)))
	if err != nil || strings.Trim(base.Path, "/") == "" || !strings.HasPrefix(base.Path, "/") {
		return ""
	}
	return fmt.Sprintf("; paths are relative to %s, so end --upstream with that", base.Path)
}

func serverOf(n *source.Node) string {
	return strings.TrimSuffix(n.Get("servers", "0", "url").Str(), "/")
}
