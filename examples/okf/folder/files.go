package folder

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/joinery-mcp/joinery/examples/okf/parallel"
)

const (
	maxBytes = 128 << 20
	maxFiles = 100_000
	maxDepth = 64
)

var errBundleSize = fmt.Errorf("%w: a bundle may have %d files and folders, %d levels and %d MiB", ErrTooLarge, maxFiles, maxDepth, maxBytes>>20)

// Files holds contents by slashed path.
type Files map[string]string

// Paths returns the paths, sorted.
func (f Files) Paths() []string { return slices.Sorted(maps.Keys(f)) }

// Revision names exactly these paths and contents.
func (f Files) Revision() string {
	parts := []string{"okf revision 1"}
	for _, name := range f.Paths() {
		parts = append(parts, name, f[name])
	}
	return hash(parts...)
}

// hash puts each part's length before it, so that no two lists hash alike.
func hash(parts ...string) string {
	h := sha256.New()
	var buffer []byte
	for _, part := range parts {
		buffer = append(binary.BigEndian.AppendUint64(buffer[:0], uint64(len(part))), part...)
		h.Write(buffer)
	}
	return fmt.Sprintf("sha256:%x", h.Sum(nil))
}

func hexOf(hash string) string { return strings.TrimPrefix(hash, "sha256:") }

// Load reads a whole folder, but for symlinks, special files and hidden names.
func (r *Roots) Load(ctx context.Context, dir string) (files Files, err error) {
	err = r.reading(ctx, dir, func(l locked) error {
		files, err = l.load(ctx)
		return err
	})
	return files, err
}

// Read returns a file, if it exists, with those of some others that Load would return.
func (r *Roots) Read(ctx context.Context, dir, name string, others ...string) (Files, error) {
	files := Files{}
	return files, r.reading(ctx, dir, func(l locked) error {
		for _, other := range others {
			if info, err := l.Lstat(other); err != nil || !info.Mode().IsRegular() {
				continue
			}
			if err := l.readInto(files, other); err != nil {
				return err
			}
		}
		return l.readInto(files, name)
	})
}

func (l locked) readInto(files Files, name string) error {
	s, err := l.state(name)
	if s.Exists {
		files[name] = string(s.Data)
	}
	return err
}

func (l locked) load(ctx context.Context) (Files, error) {
	var names []string
	var size, count int64
	err := fs.WalkDir(l.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case hidden(path.Base(name)) && entry.IsDir():
			return fs.SkipDir
		case hidden(path.Base(name)):
			return nil
		case !utf8.ValidString(name):
			return fmt.Errorf("%w: the name %q is not UTF-8", ErrUnusable, name)
		case entry.Type().IsRegular():
			info, err := entry.Info()
			if err != nil {
				return err
			}
			names, size = append(names, name), size+info.Size()
		}
		count++
		if count > maxFiles || size > maxBytes || strings.Count(name, "/") >= maxDepth {
			return errBundleSize
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	contents, err := parallel.Map(ctx, names, func(name string) (string, error) {
		data, err := l.ReadFile(name)
		return string(data), err
	})
	files := make(Files, len(names))
	for i, name := range names {
		files[name] = contents[i]
	}
	return files, err
}

// Write creates or replaces one file, in one step.
func (r *Roots) Write(ctx context.Context, dir, name, content string) error {
	return r.writing(ctx, dir, func(l locked) error {
		before, err := l.state(name)
		if err != nil {
			return err
		}
		if err := l.prepare(); err != nil {
			return err
		}
		if err := l.put(name, []byte(content), before.mode); err != nil {
			return err
		}
		return l.syncFolders(name)
	})
}
