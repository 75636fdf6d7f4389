package scaffold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/joinery-mcp/joinery/generator/gocode"
	"github.com/joinery-mcp/joinery/spec"
)

const toolPath = gocode.Module + "/cmd/joinery"

// A goModule is the module that a project lives in.
type goModule struct {
	path string
	// untidy says that the go command has yet to find the requirements.
	untidy bool
	// unlinked says that the user's own go.mod does not require Joinery.
	unlinked bool
}

// module reads the folder's go.mod, or adds a new one to files.
func (o Options) module(files map[string][]byte) (goModule, error) {
	if name := filepath.Join(o.Dir, "go.mod"); exists(name) {
		own, err := readModFile(name)
		if err != nil {
			return goModule{}, err
		}
		linked := slices.ContainsFunc(own.Require, func(r *modfile.Require) bool { return r.Mod.Path == gocode.Module })
		return goModule{path: own.Module.Mod.Path, unlinked: !linked}, nil
	}
	m := goModule{path: cmp.Or(o.Module, defaultModule(o.Dir))}
	if err := module.CheckImportPath(m.path); err != nil {
		return m, fmt.Errorf("%w; give another with --module", err)
	}
	f := new(modfile.File)
	err := errors.Join(f.AddModuleStmt(m.path), f.AddGoStmt("1.26.0"), f.AddTool(toolPath))
	if version := release(); o.Runtime == "" && version != "" {
		m.untidy, err = true, errors.Join(err, f.AddRequire(gocode.Module, version))
	} else if err == nil {
		files["go.sum"], err = useCheckout(f, o.Runtime, o.Dir)
	}
	if err != nil {
		return m, err
	}
	files["go.mod"], err = f.Format()
	return m, err
}

// release returns the version of Joinery that this program was built from, if
// the go command can download that.
func release() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == gocode.Module && m.Sum != "" && m.Replace == nil {
				return m.Version
			}
		}
	}
	return ""
}

// useCheckout points a module at a checkout: by default the one that this
// program was built from. The module takes that one's requirements and sums,
// so it builds without a download wherever the checkout does.
func useCheckout(f *modfile.File, checkout, dir string) (sums []byte, err error) {
	if _, self, _, _ := runtime.Caller(0); checkout == "" {
		checkout = filepath.Join(self, "..", "..", "..")
	}
	theirs, err := readModFile(filepath.Join(checkout, "go.mod"))
	if err != nil || theirs.Module.Mod.Path != gocode.Module {
		return nil, fmt.Errorf("%s is not a checkout of Joinery; name one with --runtime", checkout)
	}
	requires := []*modfile.Require{{Mod: module.Version{Path: gocode.Module, Version: "v0.0.0"}}}
	for _, r := range theirs.Require {
		requires = append(requires, &modfile.Require{Mod: r.Mod, Indirect: true})
	}
	f.SetRequireSeparateIndirect(requires)
	target := pathFrom(physical(dir), checkout)
	if !modfile.IsDirectoryPath(target) {
		target = "./" + target
	}
	if err := errors.Join(f.AddGoStmt(theirs.Go.Version), f.AddReplace(gocode.Module, "", target, "")); err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(checkout, "go.sum"))
}

func readModFile(name string) (*modfile.File, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	f, err := modfile.Parse(name, data, nil)
	if err == nil && f.Module == nil {
		err = fmt.Errorf("%s names no module", name)
	}
	return f, err
}

// complete does what is left once the module's files are written.
func (m goModule) complete(ctx context.Context, dir string, diags *spec.Diagnostics) error {
	if m.unlinked {
		diags.Warnf(spec.Pos{File: filepath.Join(dir, "go.mod")}, "MODULE_UNLINKED", "the module does not require Joinery; run go get -tool %s, then go mod tidy", toolPath)
	}
	if !m.untidy {
		return nil
	}
	tidy := exec.CommandContext(ctx, "go", "mod", "tidy")
	tidy.Dir = dir
	if out, err := tidy.CombinedOutput(); err != nil {
		return fmt.Errorf("the files are written, but go mod tidy failed; run it again in %s: %w\n%s", dir, err, out)
	}
	return nil
}
