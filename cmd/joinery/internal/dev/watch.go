package dev

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// minPollInterval is the shortest time between two scans of the files.
const minPollInterval = 100 * time.Millisecond

// watchedExtensions are the files that count inside a watched folder. A store, a log
// and an editor's swap file do not.
var watchedExtensions = []string{".go", ".mod", ".sum", ".yaml", ".yml", ".json", ".js", ".cjs"}

// A stamp changes when a file does.
type stamp struct{ modified, size int64 }

// A watcher notices changes by looking at the files again and again. Unlike the
// systems' notifications, that is the same for a file that an editor replaces, a
// new folder, a link, and a folder that a container or another machine shares.
type watcher struct {
	// paths are files and folders, which need not exist.
	paths map[string]bool
	// output is the folder that dev writes itself.
	output string
	// seen holds the files as they were at since, when the last wait ended.
	seen  map[string]stamp
	since time.Time
	// references holds the files to which each source refers.
	references map[sourceVersion][]string
}

func newWatcher(paths ...string) *watcher {
	w := &watcher{paths: map[string]bool{}, seen: map[string]stamp{}, since: time.Now()}
	w.add(paths...)
	return w
}

func absolute(path string) string {
	abs, _ := filepath.Abs(path) // without a working directory, generating fails and says so
	return abs
}

// add watches more paths. One that changed after the last wait ends the next.
func (w *watcher) add(paths ...string) {
	for _, path := range paths {
		path = absolute(path)
		if w.paths[path] {
			continue
		}
		w.paths[path] = true
		w.walk(path, func(file string, now stamp) {
			if _, known := w.seen[file]; !known && now.modified < w.since.UnixNano() {
				w.seen[file] = now
			}
		})
	}
}

func (w *watcher) isOutput(path string) bool {
	return w.output != "" && strings.HasPrefix(path+string(filepath.Separator), w.output+string(filepath.Separator))
}

// walk visits a file, or those in a folder that count.
func (w *watcher) walk(path string, visit func(string, stamp)) {
	info, err := os.Stat(path)
	if err != nil || w.isOutput(path) {
		return
	}
	if !info.IsDir() {
		visit(path, stamp{info.ModTime().UnixNano(), info.Size()})
		return
	}
	entries, _ := os.ReadDir(path) // it may just have gone
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case strings.HasPrefix(name, "."), strings.HasSuffix(name, "_test.go"):
		case entry.IsDir() && slices.Contains([]string{"node_modules", "testdata", "vendor"}, name):
		case entry.Type()&fs.ModeSymlink != 0 && isDir(filepath.Join(path, name)): // it may lead in a circle
		case entry.IsDir() || slices.Contains(watchedExtensions, strings.ToLower(filepath.Ext(name))):
			w.walk(filepath.Join(path, name), visit)
		}
	}
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (w *watcher) scan() map[string]stamp {
	now := map[string]stamp{}
	for path := range w.paths {
		w.walk(path, func(file string, s stamp) { now[file] = s })
	}
	return now
}

// wait returns true once the files have changed and come to rest, and false if
// ctx ends or stop closes first.
func (w *watcher) wait(ctx context.Context, stop <-chan struct{}) bool {
	maps.DeleteFunc(w.seen, func(file string, _ stamp) bool { return w.isOutput(file) })
	for last := w.seen; ; {
		began := time.Now()
		now := w.scan()
		if !maps.Equal(now, w.seen) && maps.Equal(now, last) {
			w.seen, w.since = now, began
			return true
		}
		last = now
		select {
		case <-time.After(max(minPollInterval, 10*time.Since(began))): // a large module gets a tenth of a core
		case <-stop:
			return false
		case <-ctx.Done():
			return false
		}
	}
}

// stamps is a text that changes when one of these watched files does.
func (w *watcher) stamps(files []string) (text string) {
	for _, file := range files {
		text += fmt.Sprint(w.seen[absolute(file)])
	}
	return text
}
