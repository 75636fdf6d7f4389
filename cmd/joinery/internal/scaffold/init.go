// Package scaffold writes the files that belong to the user: a new module, and
// the handlers that are missing from one. Of the files that exist it changes
// only go.mod and go.sum. It may import generator, spec and templates, and runs
// the go command.
package scaffold

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"text/template"

	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/templates"
)

// Options say what Init makes.
type Options struct {
	Dir string
	// Module is the new module's path. The default is the folder's name.
	Module string
	// Runtime is a checkout of Joinery for the module to use.
	Runtime string
	// Sources go into a new config. Without any, it gets a starter.
	Sources []Source
}

// A Source is one entry of a new config's sources.
type Source struct {
	Kind string
	// Paths holds each option's path, from the working directory.
	Paths map[string]string
}

// A Result says what Init did.
type Result struct {
	// Written lists the user's files that are new or changed, from the folder.
	Written []string
	// WroteMain says that the folder now holds a new program.
	WroteMain bool
	// Wiring says how to serve from existing code that does not yet.
	Wiring string
}

// Init makes a folder part of a module that builds a server, and generates once.
// After a finding that is an error it has written nothing.
func Init(ctx context.Context, o Options, diags *spec.Diagnostics) (result Result, err error) {
	unlock, err := generator.Lock(filepath.Join(o.Dir, config.FileName))
	if err != nil {
		return result, err
	}
	defer unlock()
	files := map[string][]byte{}
	cfg, server, err := o.configure(files, diags)
	if err != nil || failed(diags) {
		return result, err
	}
	generated := generator.Render(cfg, server, diags)
	if failed(diags) {
		return result, nil
	}
	module, err := o.module(ctx)
	if err != nil {
		return result, err
	}
	result, err = addProgram(files, module, cfg, server)
	if err != nil {
		return result, err
	}
	if _, err := generated.Write(cfg.Path(cfg.Output), diags); err != nil || failed(diags) {
		return result, err
	}
	for name, data := range files {
		if err := create(filepath.Join(o.Dir, name), data); err == nil {
			result.Written = append(result.Written, name)
		} else if !errors.Is(err, fs.ErrExist) {
			return result, err
		}
	}
	changed, err := module.save(ctx, diags)
	result.Written = append(result.Written, changed...)
	slices.Sort(result.Written)
	return result, err
}

func failed(diags *spec.Diagnostics) bool { return diags.Err() != nil }

// configure loads the folder's config, or a new one that it adds to files.
func (o Options) configure(files map[string][]byte, diags *spec.Diagnostics) (*config.Config, *spec.Server, error) {
	file := filepath.Join(o.Dir, config.FileName)
	if exists(file) {
		if o.Sources != nil {
			return nil, nil, fmt.Errorf("%s exists, and init overwrites nothing; add the source to it by hand, or leave out the source flags", file)
		}
		cfg := config.Load(file, diags)
		if cfg == nil {
			return nil, nil, nil
		}
		return cfg, generator.Load(cfg, diags), nil
	}
	dir := realPath(o.Dir)
	data := struct {
		Name    string
		Sources []Source
		Listing spec.Listing
	}{Name: filepath.Base(dir), Listing: spec.ListAuto}
	for _, s := range o.Sources {
		relative := Source{s.Kind, map[string]string{}}
		for key, given := range s.Paths {
			relative.Paths[key] = pathFrom(dir, given)
		}
		data.Sources = append(data.Sources, relative)
	}
	if abs, _ := filepath.Abs(o.Dir); abs != dir {
		file = filepath.Join(dir, config.FileName) // where a link leads decides what ".." means
	}
	cfg := config.Decode(file, source.Parse(file, execute("joinery.yaml", data), diags), diags)
	if cfg == nil {
		return nil, nil, nil
	}
	server := generator.Load(cfg, diags)
	if failed(diags) {
		return nil, nil, nil
	}
	data.Listing = server.Endpoints[0].Listing
	cfg.Listing, server.Listing = data.Listing, data.Listing
	files[config.FileName] = execute("joinery.yaml", data)
	editorSchema, err := generator.ConfigSchema()
	files["joinery.schema.json"] = editorSchema
	return cfg, server, err
}

var plainScalar = regexp.MustCompile(`^[A-Za-z./_][A-Za-z0-9./_-]*$`)

var fileTemplates = template.Must(template.New("").Funcs(template.FuncMap{
	"base":  path.Base,
	"quote": strconv.Quote,
	"scalar": func(text string) string {
		if plainScalar.MatchString(text) && source.Parse("", []byte(text), new(spec.Diagnostics)).Str() == text {
			return text
		}
		return strconv.Quote(text)
	},
}).ParseFS(templates.Project, "project/*.tmpl"))

func execute(file string, data any) []byte {
	var out bytes.Buffer
	if err := fileTemplates.ExecuteTemplate(&out, file+".tmpl", data); err != nil {
		panic(err) // the templates and their data are this package's own
	}
	return bytes.ReplaceAll(out.Bytes(), []byte("\r\n"), []byte("\n"))
}
