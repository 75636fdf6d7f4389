package generator

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// Write makes dir hold the files, and returns how many it changed. It changes
// only files that it wrote, and none at all after an error or a finding that is
// one. The next Write mends an interrupted one. It waits for any other Write to
// dir; to keep the newest sources the last written, hold [Lock] as well.
func (f Files) Write(dir string, diags *spec.Diagnostics) (int, error) {
	// What stands in the folder's place is for plan to report.
	if _, err := os.Lstat(dir); err != nil {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return 0, err
		}
	}
	unlock, err := lockOutput(dir)
	if err != nil {
		return 0, err
	}
	defer unlock()
	p, err := f.plan(dir)
	if err != nil {
		return 0, report(err, diags)
	}
	for _, name := range p.strays {
		diags.Warnf(posIn(dir, name), "OUTPUT_FOREIGN", strayMessage)
	}
	if p.draft {
		if err := os.Remove(filepath.Join(dir, ledgerDraft)); err != nil {
			return 0, err
		}
	}
	if len(p.changes) == 0 {
		return 0, nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return 0, err
	}
	defer root.Close()

	steps := p.changes
	if last := steps[len(steps)-1]; last.path == ledgerFile {
		// While files come and go, the ledger lists them all.
		steps = slices.Insert(steps, 0, change{ledgerFile, last.old, ledger(slices.Concat(p.owned, jsonvalue.Keys(f)))})
	}
	for i, step := range steps {
		if err := put(root, step.path, step.next); err != nil {
			for _, done := range slices.Backward(steps[:i+1]) {
				_ = put(root, done.path, done.old) // the first error is the one that explains
			}
			return 0, err
		}
	}
	return len(p.changes), nil
}

// put writes a file or, for nil, removes it and the folders that this empties.
func put(root *os.Root, name string, data []byte) error {
	if data == nil {
		err := root.Remove(name)
		for dir := path.Dir(name); dir != "." && root.Remove(dir) == nil; {
			dir = path.Dir(dir)
		}
		return err
	}
	if name == ledgerFile {
		// Half a ledger would disown files.
		if err := root.WriteFile(ledgerDraft, data, 0o644); err != nil {
			return err
		}
		return root.Rename(ledgerDraft, name)
	}
	err := root.WriteFile(name, data, 0o644)
	if errors.Is(err, fs.ErrNotExist) {
		if err = root.MkdirAll(path.Dir(name), 0o755); err == nil {
			err = root.WriteFile(name, data, 0o644)
		}
	}
	return err
}
