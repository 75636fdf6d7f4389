package generator

import (
	"errors"
	"path/filepath"

	"github.com/joinery-mcp/joinery/spec"
)

// Files is the content of an output folder, by slashed path. Get it from [Render].
type Files map[string][]byte

func posIn(dir, name string) spec.Pos {
	return spec.Pos{File: filepath.Join(dir, name), Line: 1, Col: 1}
}

const strayMessage = "joinery did not write this file, but the server would embed it; remove it"

// Check adds an error to diags for each file in dir that [Files.Write] would
// change, and for any other that the server would embed. It changes nothing.
func (f Files) Check(dir string, diags *spec.Diagnostics) error {
	unlock, err := lockOutput(dir)
	if err != nil {
		return err
	}
	defer unlock()
	p, err := f.plan(dir)
	if err != nil {
		return report(err, diags)
	}
	for _, c := range p.changes {
		state := "is out of date"
		if c.old == nil {
			state = "is missing"
		} else if c.next == nil {
			state = "is no longer generated"
		}
		diags.Errorf(posIn(dir, c.path), "OUTPUT_STALE", "the file %s; run go generate ./... and commit the result", state)
	}
	for _, name := range p.strays {
		diags.Errorf(posIn(dir, name), "OUTPUT_FOREIGN", strayMessage)
	}
	return nil
}

// report moves an error's findings to diags, and returns any other error.
func report(err error, diags *spec.Diagnostics) error {
	if found, ok := errors.AsType[spec.Diagnostics](err); ok {
		*diags = append(*diags, found...)
		return nil
	}
	return err
}
