// Package folder reads folders under fixed roots, and changes several of a
// folder's files at once or not at all. It knows nothing of OKF or MCP, and may
// import parallel.
package folder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/semaphore"
)

// The errors whose text, wrapped or not, names no path of the host.
var (
	ErrOffLimits = errors.New("off limits")
	ErrNotFound  = errors.New("not found")
	ErrTooLarge  = errors.New("too large")
	ErrUnusable  = errors.New("unusable")
	ErrConflict  = errors.New("the bundle has changed")
	ErrMismatch  = errors.New("the digest is not that of these arguments; send the preview's arguments and digest unchanged")
)

// Roots are the folders that may be read and written.
type Roots struct {
	roots []*root
	// reached is told of each step of a commit, so that a test can stop there.
	reached func(step string)
}

type root struct {
	*os.Root
	// given and real differ if the operator's path goes through a symlink.
	given, real string
	// turns orders this process's readers and writers, also those of nested folders.
	turns *semaphore.Weighted
}

const allTurns = 1 << 20

// Open opens the roots. Relative paths are later read from the first.
func Open(dirs ...string) (*Roots, error) {
	r, turns := &Roots{reached: func(string) {}}, semaphore.NewWeighted(allTurns)
	for _, dir := range dirs {
		opened, err := os.OpenRoot(dir)
		if err != nil {
			return nil, errors.Join(err, r.Close())
		}
		added := &root{Root: opened, turns: turns}
		r.roots = append(r.roots, added)
		added.given, err = filepath.Abs(dir)
		if err == nil {
			added.real, err = filepath.EvalSymlinks(added.given)
		}
		if err != nil {
			return nil, errors.Join(err, r.Close())
		}
	}
	return r, nil
}

// Close closes the roots.
func (r *Roots) Close() (err error) {
	for _, root := range r.roots {
		err = errors.Join(err, root.Close())
	}
	return err
}

// find returns the root that holds dir, and the slashed path from it.
func (r *Roots) find(dir string) (*root, string, error) {
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(r.roots[0].real, dir)
	}
	refusal := fmt.Errorf("%w: the bundle is not under one of the server's roots", ErrOffLimits)
	for _, root := range r.roots {
		for _, top := range []string{root.real, root.given} {
			name, err := filepath.Rel(top, dir)
			if err != nil || !filepath.IsLocal(name) {
				continue
			}
			name = filepath.ToSlash(name)
			switch info, err := inspect(root.Root, name); {
			case err != nil:
				refusal = err // another root may lie beyond the symlink or hidden folder
			case info == nil || !info.IsDir():
				return nil, "", fmt.Errorf("%w: the root has no folder %q", ErrNotFound, name)
			default:
				return root, name, nil
			}
		}
	}
	return nil, "", refusal
}

func hidden(name string) bool { return strings.HasPrefix(name, ".") }

// inspect describes a file, or returns nil if there is none. It refuses hidden
// names, and the symlinks inside a root that os.Root would follow.
func inspect(dir *os.Root, name string) (info fs.FileInfo, err error) {
	parts := strings.Split(name, "/")
	if name != "." && (slices.ContainsFunc(parts, hidden) || !filepath.IsLocal(name)) {
		return nil, fmt.Errorf("%w: %q is hidden, or leaves its folder", ErrOffLimits, name)
	}
	for i, part := range parts {
		const longestName = 255
		if len(part) > longestName || i > maxDepth {
			return nil, fmt.Errorf("%w: a path may have %d levels, of %d bytes each", ErrTooLarge, maxDepth, longestName)
		}
		if info != nil && !info.IsDir() {
			return nil, fmt.Errorf("%w: %q is not a folder", ErrUnusable, strings.Join(parts[:i], "/"))
		}
		info, err = lstat(dir, strings.Join(parts[:i+1], "/"))
		if info == nil {
			return nil, err
		}
	}
	return info, nil
}

func lstat(dir *os.Root, name string) (fs.FileInfo, error) {
	switch info, err := dir.Lstat(name); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.IsDir() && !info.Mode().IsRegular():
		return nil, fmt.Errorf("%w: %q is a symlink or a special file", ErrOffLimits, name)
	default:
		return info, nil
	}
}

// A locked folder has no unfinished commit, and no other server writes to it.
type locked struct {
	*os.Root
	reached func(step string)
}

var errUnfinished = errors.New("a commit is unfinished")

// reading runs f beside other readers. It writes only to finish a commit that crashed.
func (r *Roots) reading(ctx context.Context, dir string, f func(locked) error) error {
	err := r.lock(ctx, dir, false, func(l locked) error {
		switch unfinished, err := l.unfinished(); {
		case err != nil:
			return err
		case unfinished:
			return errUnfinished
		}
		return f(l)
	})
	if errors.Is(err, errUnfinished) {
		return r.writing(ctx, dir, f)
	}
	return err
}

func (r *Roots) writing(ctx context.Context, dir string, f func(locked) error) error {
	return r.lock(ctx, dir, true, func(l locked) error {
		if err := l.resume(); err != nil {
			return err
		}
		return f(l)
	})
}

func (r *Roots) lock(ctx context.Context, dir string, exclusive bool, f func(locked) error) error {
	root, name, err := r.find(dir)
	if err != nil {
		return err
	}
	lock := lockOf(filepath.Join(root.real, name))
	turns, take := int64(1), lock.TryRLockContext
	if exclusive {
		turns, take = allTurns, lock.TryLockContext
	}
	if err := root.turns.Acquire(ctx, turns); err != nil {
		return err
	}
	defer root.turns.Release(turns)
	if _, err := take(ctx, 5*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	opened, err := root.OpenRoot(name)
	if err != nil {
		return err
	}
	defer opened.Close()
	return f(locked{opened, r.reached})
}

// lockOf locks the folder itself, so that reading leaves no file in it. Windows locks only files.
func lockOf(dir string) *flock.Flock {
	if runtime.GOOS == "windows" {
		return flock.New(filepath.Join(os.TempDir(), "okf-"+hexOf(hash(strings.ToLower(dir)))+".lock"))
	}
	return flock.New(dir, flock.SetFlag(os.O_RDONLY))
}
