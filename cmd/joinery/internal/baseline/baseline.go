// Package baseline reads the contracts that a diff compares: from a folder, or as a
// git commit holds them. It may import spec, and runs git.
package baseline

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing/fstest"

	"github.com/joinery-mcp/joinery/spec"
)

const serverFile = "server.json"

// Folder returns the contracts folder that dir is or holds.
func Folder(dir string) string {
	if _, err := os.Stat(filepath.Join(dir, "contracts", serverFile)); err == nil {
		return filepath.Join(dir, "contracts")
	}
	return dir
}

// Read reads a contracts folder.
func Read(dir string) (*spec.Server, error) {
	if _, err := os.Stat(filepath.Join(dir, serverFile)); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s holds no %s; name a contracts folder that joinery generate wrote", dir, serverFile)
	}
	return read(os.DirFS(dir), dir)
}

func read(fsys fs.FS, name string) (*spec.Server, error) {
	server, err := spec.OpenContracts(fsys).All()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return server, nil
}

// ReadCommit reads what a git commit holds at the path of a contracts folder,
// and leaves the work tree alone. If the commit has no contracts for a server of
// this name anywhere, all is new; if it has them elsewhere, the folder has moved.
func ReadCommit(ctx context.Context, dir, ref, name string) (*spec.Server, error) {
	git := func(input string, args ...string) ([]byte, error) {
		var stderr bytes.Buffer
		cmd := exec.CommandContext(ctx, "git", args...)
		cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader(input), &stderr
		out, err := cmd.Output()
		if err != nil {
			return nil, fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
		}
		return out, nil
	}
	out, err := git("", "rev-parse", "--show-prefix", "--verify", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("cannot find the commit %q; a shallow checkout must fetch it first (%w)", ref, err)
	}
	prefix, commit, _ := strings.Cut(strings.TrimSuffix(string(out), "\n"), "\n")
	tree, err := git("", "ls-tree", "-r", "-z", "--full-tree", commit)
	if err != nil {
		return nil, err
	}
	// files reads the blobs whose paths keep gives a name to.
	files := func(keep func(path string) (string, bool)) (fstest.MapFS, error) {
		var names, ids []string
		for entry := range strings.SplitSeq(string(tree), "\x00") {
			about, path, _ := strings.Cut(entry, "\t")
			_, id, isBlob := strings.Cut(about, " blob ")
			if name, ok := keep(path); ok && isBlob {
				names, ids = append(names, name), append(ids, id+"\n")
			}
		}
		out, err := git(strings.Join(ids, ""), "cat-file", "--batch=%(objectsize)")
		if err != nil {
			return nil, err
		}
		return blobs(names, out)
	}
	fsys, err := files(func(path string) (string, bool) { return strings.CutPrefix(path, prefix) })
	if err != nil {
		return nil, err
	}
	if fsys[serverFile] != nil {
		return read(fsys, ref+":"+prefix)
	}
	others, err := files(func(path string) (string, bool) { return path, strings.HasSuffix("/"+path, "/contracts/"+serverFile) })
	if err != nil {
		return nil, err
	}
	for path, file := range others {
		if other, err := spec.OpenContracts(fstest.MapFS{serverFile: file}).Server(); err == nil && other.Name == name {
			return nil, fmt.Errorf("%s has the contracts of %s in %s, not in %s; check it out, and name both folders", ref, name, strings.TrimSuffix(path, serverFile), prefix)
		}
	}
	return &spec.Server{Name: name, Listing: spec.ListAuto}, nil
}

// blobs splits the output of git cat-file --batch, in which a line with its size precedes each.
func blobs(names []string, batch []byte) (fstest.MapFS, error) {
	fsys, r := fstest.MapFS{}, bufio.NewReader(bytes.NewReader(batch))
	for _, name := range names {
		var size int
		if _, err := fmt.Fscanln(r, &size); err != nil {
			return nil, fmt.Errorf("git has no content for %s: %w", name, err)
		}
		data := make([]byte, size+len("\n"))
		if _, err := io.ReadFull(r, data); err != nil {
			return nil, err
		}
		fsys[name] = &fstest.MapFile{Data: data[:size]}
	}
	return fsys, nil
}
