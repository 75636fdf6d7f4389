package spec

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// The layout of a contracts folder.
const (
	serverFile   = "server.json"
	toolsDir     = "tools"
	defsDir      = "defs"
	resourcesDir = "resources"
	extension    = ".json"
)

// ContractFiles renders the contracts folder: file contents by slashed path.
func (s *Server) ContractFiles() (map[string][]byte, error) {
	files := map[string][]byte{}
	var errs []error
	add := func(path string, v any) {
		data, err := jsonvalue.Indent(v)
		files[path], errs = data, append(errs, err)
	}
	server := *s
	server.Handlers = nil
	for _, tool := range s.Tools {
		if tool.Binding.Kind == BindHandler {
			server.Handlers = append(server.Handlers, tool.Name)
		}
		add(contractPath(toolsDir, tool.Name), tool)
		server.Roles = slices.Concat(server.Roles, slices.DeleteFunc(slices.Clone(tool.Roles), func(role string) bool {
			return slices.Contains(Read.Roles(), role) || slices.Contains(server.Roles, role)
		}))
	}
	slices.Sort(server.Roles)
	add(serverFile, server)
	for name, def := range s.Defs {
		add(contractPath(defsDir, name), def)
	}
	for _, resource := range s.Resources {
		add(contractPath(resourcesDir, resource.Def), resource)
	}
	return files, errors.Join(errs...)
}

func contractPath(dir, name string) string { return dir + "/" + name + extension }

// Contracts reads a contracts folder file by file, on first use, so that
// start-up does not grow with the number of tools. It is safe for concurrent use.
type Contracts struct {
	fsys        fs.FS
	tools, defs sync.Map
}

// OpenContracts reads the folder that holds server.json: the root of fsys, or
// its "contracts" folder, as go:embed lays it out.
func OpenContracts(fsys fs.FS) *Contracts {
	if _, err := fs.Stat(fsys, "contracts/"+serverFile); err == nil {
		fsys, _ = fs.Sub(fsys, "contracts")
	}
	return &Contracts{fsys: fsys}
}

// Server reads server.json alone.
func (c *Contracts) Server() (*Server, error) { return readJSON[Server](c.fsys, serverFile) }

// ToolNames lists the tools, sorted.
func (c *Contracts) ToolNames() []string { return c.names(toolsDir) }

// Tool returns one tool's contract, which the caller must not change.
func (c *Contracts) Tool(name string) (*Tool, error) {
	return cached[Tool](&c.tools, c.fsys, toolsDir, name)
}

// Def is the schema.Lookup over the folder.
func (c *Contracts) Def(name string) *schema.Schema {
	def, _ := cached[schema.Schema](&c.defs, c.fsys, defsDir, name)
	return def
}

// Resources reads every itemtype, sorted by name.
func (c *Contracts) Resources() ([]*Resource, error) {
	var resources []*Resource
	for _, name := range c.names(resourcesDir) {
		r, err := readJSON[Resource](c.fsys, contractPath(resourcesDir, name))
		if err != nil {
			return nil, err
		}
		r.Defs = c.Def
		resources = append(resources, r)
	}
	slices.SortFunc(resources, func(a, b *Resource) int { return strings.Compare(a.Name, b.Name) })
	return resources, nil
}

// All reads the whole folder.
func (c *Contracts) All() (*Server, error) {
	s, err := c.Server()
	if err != nil {
		return nil, err
	}
	for _, name := range c.ToolNames() {
		tool, err := c.Tool(name)
		if err != nil {
			return nil, err
		}
		s.Tools = append(s.Tools, tool)
	}
	s.Defs = schema.Defs{}
	for _, name := range c.names(defsDir) {
		if s.Defs[name], err = cached[schema.Schema](&c.defs, c.fsys, defsDir, name); err != nil {
			return nil, err
		}
	}
	s.Resources, err = c.Resources()
	return s, err
}

func (c *Contracts) names(dir string) []string {
	entries, _ := fs.ReadDir(c.fsys, dir) // a folder with nothing to hold is not written
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), extension); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func cached[T any](cache *sync.Map, fsys fs.FS, dir, name string) (*T, error) {
	if v, ok := cache.Load(name); ok {
		return v.(*T), nil
	}
	read, err := readJSON[T](fsys, contractPath(dir, name))
	if err != nil {
		return nil, err
	}
	v, _ := cache.LoadOrStore(name, read)
	return v.(*T), nil
}

func readJSON[T any](fsys fs.FS, path string) (*T, error) {
	data, err := fs.ReadFile(fsys, path)
	if err != nil {
		return nil, err
	}
	v := new(T)
	if err := json.Unmarshal(data, v); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return v, nil
}
