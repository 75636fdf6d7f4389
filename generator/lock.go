package generator

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

// Lock waits until no other run, in any process, works on the project whose
// config is file. Hold it from before [config.Load] until after [Files.Write], so
// that the run which writes last is also the one that read last. It leaves no
// file in the project, and the end of the process unlocks it.
func Lock(file string) (unlock func(), err error) {
	dir := realPath(filepath.Dir(file))
	unlockDir, err := lockDir(dir)
	if err != nil {
		return nil, err
	}
	lockedProjects.Store(dir, true)
	return func() {
		lockedProjects.Delete(dir)
		unlockDir()
	}, nil
}

// lockedProjects holds the folders that this process has from Lock.
var lockedProjects sync.Map

// lockOutput keeps other writers out of an output folder, whichever config they read.
func lockOutput(dir string) (unlock func(), err error) {
	dir = realPath(dir)
	if _, held := lockedProjects.Load(dir); held {
		return func() {}, nil // the output is the project's own folder, and a run must not wait for itself
	}
	return lockDir(dir)
}

// lockDir locks the folder itself, if it exists. Windows and some network file
// systems lock only files, so there a temporary file stands for the folder.
func lockDir(dir string) (unlock func(), err error) {
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	err = errors.ErrUnsupported
	if runtime.GOOS != "windows" {
		err = lock.Lock()
	}
	if errors.Is(err, fs.ErrNotExist) {
		return func() {}, nil
	}
	if err != nil {
		sum := sha256.Sum256([]byte(strings.ToLower(dir)))
		lock = flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("joinery-%x.lock", sum[:8])))
		if err := lock.Lock(); err != nil {
			return nil, fmt.Errorf("cannot lock %s against other runs: %w", dir, err)
		}
	}
	return func() { _ = lock.Unlock() }, nil // closing the file unlocks it in any case
}

// realPath gives a folder one spelling, as far as the folder can be found.
func realPath(dir string) string {
	if abs, err := filepath.Abs(dir); err == nil {
		dir = abs
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return dir
}
