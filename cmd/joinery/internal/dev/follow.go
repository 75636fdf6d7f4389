package dev

import (
	"net/url"
	"path/filepath"
	"slices"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
)

type sourceVersion struct {
	file string
	stamp
}

// follow watches all that a config names and that those files refer to, which
// may lie outside the module, and no longer its output.
func (w *watcher) follow(cfg *config.Config) {
	w.output = absolute(cfg.Path(cfg.Output))
	queue := slices.Concat(namedPaths(cfg), referredFiles(cfg.Node))
	references := map[sourceVersion][]string{}
	for i := 0; i < len(queue); i++ {
		w.add(queue[i])
		w.walk(absolute(queue[i]), func(file string, now stamp) {
			version := sourceVersion{file, now}
			if _, met := references[version]; met {
				return
			}
			files, known := w.references[version]
			if !known {
				files = referredFiles(source.ReadFile(file, spec.Pos{}, new(spec.Diagnostics))) // its reader reports the faults
			}
			references[version], queue = files, append(queue, files...)
		})
	}
	w.references = references
}

func namedPaths(cfg *config.Config) (paths []string) {
	name := func(n *source.Node) {
		if n.Str() != "" {
			paths = append(paths, cfg.Path(n.Text))
		}
	}
	for _, entry := range cfg.Sources {
		for _, kind := range entry.Members() {
			for _, key := range []string{"file", "dir", "manifest", "schemas"} {
				name(kind.Get(key))
				for _, item := range kind.Get(key).Items() {
					name(item)
				}
			}
		}
	}
	for _, section := range []string{"resources", "tools", "prompts"} {
		for _, entry := range cfg.Node.Get(section).Members() {
			for _, key := range []string{"schema", "input", "output", "arguments"} {
				name(entry.Get(key))
			}
		}
	}
	name(cfg.Node.Get("skill", "file"))
	return paths
}

// referredFiles lists the files that the $refs in a document name.
func referredFiles(root *source.Node) (files []string) {
	var visit func(*source.Node)
	visit = func(n *source.Node) {
		if n.Key == "$ref" {
			if ref, err := url.Parse(n.Str()); err == nil && !ref.IsAbs() && ref.Path != "" {
				files = append(files, filepath.Join(filepath.Dir(n.Pos.File), filepath.FromSlash(ref.Path)))
			}
		}
		for _, child := range n.Children {
			visit(child)
		}
	}
	if root != nil {
		visit(root)
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), isDir)
}
