package scaffold

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
)

// realPath returns a path's absolute form, with the links resolved in as much of it as exists.
func realPath(name string) string {
	abs, _ := filepath.Abs(name) // without a working directory, reading fails and says so
	if resolved, err := filepath.EvalSymlinks(abs); err == nil {
		return resolved
	} else if filepath.Dir(abs) == abs {
		return abs
	}
	return filepath.Join(realPath(filepath.Dir(abs)), filepath.Base(abs))
}

// pathFrom spells a path so that it works from dir. One that was given as
// absolute stays so, unless it lies inside dir.
func pathFrom(dir, given string) string {
	abs, _ := filepath.Abs(given)
	abs = filepath.Join(realPath(filepath.Dir(abs)), filepath.Base(abs))
	if rel, err := filepath.Rel(dir, abs); err == nil && (filepath.IsLocal(rel) || !filepath.IsAbs(given)) {
		return filepath.ToSlash(rel)
	}
	return filepath.ToSlash(abs)
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// freeName returns the name of a Go file that dir does not hold.
func freeName(dir, stem string) string {
	name := stem + ".go"
	for n := 2; exists(filepath.Join(dir, name)); n++ {
		name = stem + strconv.Itoa(n) + ".go"
	}
	return name
}

// create writes a file that must not exist.
func create(name string, data []byte) error {
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}
