package folder

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"strings"
)

func (l locked) state(name string) (state, error) {
	info, err := inspect(l.Root, name)
	switch {
	case info == nil:
		return state{}, err
	case info.IsDir():
		return state{}, fmt.Errorf("%w: %q is a folder", ErrUnusable, name)
	case info.Size() > maxBytes:
		return state{}, errBundleSize
	}
	data, err := l.ReadFile(name)
	return state{err == nil, data, info.Mode().Perm()}, err
}

// prepare makes the private folders, and clears what a crash left staged.
func (l locked) prepare() error {
	for _, dir := range []string{private, receipts} {
		if _, err := lstat(l.Root, dir); err != nil {
			return err
		}
		if err := l.MkdirAll(dir, 0o777); err != nil {
			return err
		}
	}
	if err := errors.Join(l.RemoveAll(staging), l.Mkdir(staging, 0o700)); err != nil {
		return err
	}
	const ignore = private + "/.gitignore"
	if info, err := lstat(l.Root, ignore); info != nil || err != nil {
		return err
	}
	return l.put(ignore, []byte("*\n"), 0)
}

// put replaces a file by a rename, so that it is never seen in part. A mode of zero is that of a new file.
func (l locked) put(name string, data []byte, mode fs.FileMode) error {
	staged := staging + "/" + rand.Text()
	file, err := l.OpenFile(staged, os.O_WRONLY|os.O_CREATE|os.O_EXCL, cmp.Or(mode, 0o666))
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err == nil && mode != 0 {
		err = file.Chmod(mode)
	}
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	l.reached("staged " + name)
	if err := l.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	return l.Rename(staged, name)
}

// syncFolders makes the names of these files last through a power cut.
func (l locked) syncFolders(names ...string) error {
	if runtime.GOOS == "windows" { // it cannot sync a folder
		return nil
	}
	synced := map[string]bool{}
	for _, name := range names {
		for dir := path.Dir(name); !synced[dir]; dir = path.Dir(dir) {
			synced[dir] = true
			if info, _ := lstat(l.Root, dir); info == nil { // nothing was written there
				continue
			}
			file, err := l.Open(dir)
			if err != nil {
				return err
			}
			if err := errors.Join(file.Sync(), file.Close()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l locked) writeRecord(name string, record any) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	if err := l.put(name, data, 0o600); err != nil {
		return err
	}
	return l.syncFolders(name)
}

type record interface{ version() int }

func (j *journal) version() int { return j.Format }
func (r *receipt) version() int { return r.Format }

func (l locked) readRecord(name string, into record) (found bool, err error) {
	parts := strings.Split(name, "/")
	for i := range parts {
		if info, err := lstat(l.Root, path.Join(parts[:i+1]...)); info == nil {
			return false, err
		}
	}
	data, err := l.ReadFile(name)
	if err != nil {
		return false, err
	}
	if json.Unmarshal(data, into) != nil || into.version() != format {
		return false, fmt.Errorf("%w: %s is damaged, or from a later release", ErrUnusable, name)
	}
	return true, nil
}
