package joetools

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/joinery-mcp/joinery/internal/joe"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec"
)

// Watch returns the itemtypes of a JSON export, or of a folder of JSON schemas,
// as they are at each call. After an edit that cannot be read it logs why, and
// keeps the last good schemas.
func Watch(path string, logger *slog.Logger) (stores.Catalog, error) {
	w := &watched{path: path, logger: logger}
	w.stamp, _ = stampOf(path)
	return w.current, w.load()
}

type watched struct {
	path   string
	logger *slog.Logger

	mu      sync.Mutex
	stamp   string
	recheck time.Time
	schemas *stores.Schemas
}

func (w *watched) current(context.Context) (*stores.Schemas, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	start := time.Now()
	if start.Before(w.recheck) {
		return w.schemas, nil
	}
	stamp, files := stampOf(w.path)
	// One file is looked at on every call, and a large folder less often.
	w.recheck = start.Add(time.Duration(files) * 200 * time.Microsecond)
	if stamp != w.stamp {
		w.stamp = stamp
		if err := w.load(); err != nil {
			w.logger.Error("the schemas cannot be read, so the last good ones stay", "error", err)
		} else {
			w.logger.Info("schemas reloaded", "itemtypes", len(w.schemas.Resources))
		}
	}
	return w.schemas, nil
}

func (w *watched) load() error {
	var diags spec.Diagnostics
	var defs []joe.Definition
	next := new(stores.Schemas)
	from := spec.Pos{File: w.path}
	if info, err := os.Stat(w.path); err == nil && info.IsDir() || filepath.Ext(w.path) == ".js" {
		defs = joe.ReadDefinitions(w.path, from, nil, &diags)
	} else if root := source.ReadFile(w.path, from, &diags); root != nil {
		defs = joe.Definitions(root, &diags)
		if len(joe.Apps(root)) > 0 {
			next.Apps = joe.Apps(root)
		}
	}
	next.Resources = joe.ResourcesOf(defs, &diags)
	if err := diags.Err(); err != nil {
		return err
	}
	for _, d := range diags.Sorted() {
		if d.Severity == spec.Warning {
			w.logger.Warn(d.String())
		}
	}
	w.schemas = next
	return nil
}

// stampOf changes whenever the file does, or one of the files in the folder.
func stampOf(path string) (stamp string, files int) {
	paths := []string{path}
	entries, _ := os.ReadDir(path) // a file has none
	for _, entry := range entries {
		paths = append(paths, filepath.Join(path, entry.Name()))
	}
	var all []byte
	for _, p := range paths {
		if info, err := os.Stat(p); err == nil {
			all = fmt.Appendln(all, p, info.Size(), info.ModTime().UnixNano())
		}
	}
	return string(all), len(entries)
}
