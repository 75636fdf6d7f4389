package scaffold

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/joinery-mcp/joinery/internal/names"
	"github.com/joinery-mcp/joinery/internal/release"
	"github.com/joinery-mcp/joinery/spec"
)

const (
	toolPath = release.Module + "/cmd/joinery"
	// tidyTimeout keeps a network that never answers from holding init up.
	tidyTimeout = time.Minute
)

// A goModule is the module that a project is in, or will be.
type goModule struct {
	// root holds go.mod. Dir is the project's folder, and importPath that folder's.
	root, dir, importPath string
	// oldMod and oldSum are go.mod and go.sum as Init found them. A new module has no oldMod.
	oldMod, oldSum []byte
	// mod and sum are the same files with Joinery in them, not yet tidy.
	mod, sum []byte
	// linksJoinery says that the old module lacked Joinery.
	linksJoinery bool
}

// moduleRoot returns the folder for a project's go.mod. That is the project's
// own, unless a go.mod there would take packages away from a module around it.
func (o Options) moduleRoot(dir string) string {
	if o.Module == "" && goFiles(dir) != nil {
		for root := dir; filepath.Dir(root) != root; root = filepath.Dir(root) {
			if exists(filepath.Join(root, "go.mod")) {
				return root
			}
		}
	}
	return dir
}

// module works out a go.mod and a go.sum that have Joinery as a tool. It writes nothing.
func (o Options) module(ctx context.Context) (*goModule, error) {
	m := &goModule{dir: realPath(o.Dir)}
	m.root = o.moduleRoot(m.dir)
	f := new(modfile.File)
	var err error
	if name := filepath.Join(m.root, "go.mod"); exists(name) {
		f, m.oldMod, err = readModFile(name)
	} else {
		modulePath := cmp.Or(o.Module, "example.com/"+strings.ToLower(names.Tool(filepath.Base(m.dir), names.MaxTool)))
		if err := module.CheckImportPath(modulePath); err != nil {
			return nil, fmt.Errorf("%w; give another with --module", err)
		}
		err = f.AddModuleStmt(modulePath)
	}
	if err != nil {
		return nil, err
	}
	m.importPath = path.Join(f.Module.Mod.Path, pathFrom(m.root, m.dir))
	m.oldSum, _ = os.ReadFile(filepath.Join(m.root, "go.sum")) // a module without requirements has none
	m.sum = m.oldSum
	m.linksJoinery = f.Module.Mod.Path != release.Module && !requires(f, release.Module) &&
		!slices.ContainsFunc(f.Replace, func(r *modfile.Replace) bool { return r.Old.Path == release.Module })
	if m.linksJoinery {
		if err := m.requireJoinery(ctx, f, o.Runtime); err != nil {
			return nil, err
		}
	}
	err = f.AddTool(toolPath)
	f.Cleanup()
	m.mod = modfile.Format(f.Syntax)
	return m, err
}

func requires(f *modfile.File, modulePath string) bool {
	return slices.ContainsFunc(f.Require, func(r *modfile.Require) bool { return r.Mod.Path == modulePath })
}

// requireJoinery adds Joinery to f, with all of its requirements and sums.
// Tidying then only drops some, and need not ask the network for other versions;
// and a new module that cannot be tidied still builds wherever Joinery does.
func (m *goModule) requireJoinery(ctx context.Context, f *modfile.File, checkout string) error {
	joinery, err := locate(ctx, checkout)
	if err != nil {
		return err
	}
	theirs, _, err := readModFile(filepath.Join(joinery.Dir, "go.mod"))
	if err != nil || theirs.Module.Mod.Path != release.Module || theirs.Go == nil {
		return fmt.Errorf("%s is not a checkout of Joinery; name one with --runtime", joinery.Dir)
	}
	sums, err := os.ReadFile(filepath.Join(joinery.Dir, "go.sum"))
	if err != nil {
		return err
	}
	m.sum = slices.Concat(sums, m.oldSum)
	f.AddNewRequire(release.Module, cmp.Or(joinery.Version, "v0.0.0"), false)
	for _, r := range theirs.Require {
		if !requires(f, r.Mod.Path) {
			f.AddNewRequire(r.Mod.Path, r.Mod.Version, true)
		}
	}
	if f.Go == nil || version.Compare("go"+f.Go.Version, "go"+theirs.Go.Version) < 0 {
		err = f.AddGoStmt(theirs.Go.Version)
	}
	if joinery.Version != "" {
		m.sum = fmt.Appendf(m.sum, "\n%[1]s %[2]s %[3]s\n%[1]s %[2]s/go.mod %[4]s\n", release.Module, joinery.Version, joinery.Sum, joinery.GoModSum)
		return err
	}
	target := pathFrom(m.root, joinery.Dir)
	if !modfile.IsDirectoryPath(target) {
		target = "./" + target
	}
	return errors.Join(err, f.AddReplace(release.Module, "", target, ""))
}

// save writes go.mod and go.sum, tidy if the go command can make them so, and
// returns the paths of those that changed.
func (m *goModule) save(ctx context.Context, diags *spec.Diagnostics) (changed []string, err error) {
	if m.oldMod == nil { // without a go.mod, the go command finds no module to tidy
		if err := create(filepath.Join(m.root, "go.mod"), m.mod); err != nil {
			return nil, err
		}
	}
	pos := spec.Pos{File: filepath.Join(m.root, "go.mod")}
	mod, sum, err := m.tidy(ctx)
	if err != nil {
		warn := func(rule, outcome string) {
			diags.Warnf(pos, rule, "go mod tidy could not get every module (%v), so %s; check the network and GOPROXY, and run init there again, without source flags", err, outcome)
		}
		switch {
		case m.oldMod == nil:
			warn("MODULE_UNTIDY", "go.mod requires all that Joinery does")
			mod, sum = m.mod, m.sum
		case m.linksJoinery:
			warn("MODULE_UNLINKED", "go.mod is unchanged, and lacks Joinery")
			return nil, nil
		default:
			warn("MODULE_UNTIDY", "go.mod is unchanged")
			return nil, nil
		}
	}
	for _, file := range []struct {
		name      string
		old, next []byte
	}{{"go.mod", m.oldMod, mod}, {"go.sum", m.oldSum, sum}} {
		if name := filepath.Join(m.root, file.name); !bytes.Equal(file.old, file.next) {
			if err := os.WriteFile(name, file.next, 0o644); err != nil {
				return changed, err
			}
			changed = append(changed, pathFrom(m.dir, name))
		}
	}
	if changed != nil && exists(filepath.Join(m.root, "vendor", "modules.txt")) {
		diags.Warnf(pos, "MODULE_VENDORED", "the requirements changed, so the vendor folder is stale; run go mod vendor")
	}
	return changed, nil
}

// tidy runs go mod tidy on copies, so that a failure leaves the user's module alone.
func (m *goModule) tidy(ctx context.Context) (mod, sum []byte, err error) {
	scratch, err := os.MkdirTemp("", "joinery-init-")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(scratch)
	modFile, sumFile := filepath.Join(scratch, "go.mod"), filepath.Join(scratch, "go.sum")
	if err := errors.Join(os.WriteFile(modFile, m.mod, 0o600), os.WriteFile(sumFile, m.sum, 0o600)); err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, tidyTimeout, fmt.Errorf("it did not finish within %s", tidyTimeout))
	defer cancel()
	cmd := exec.CommandContext(ctx, "go", "mod", "tidy", "-modfile", modFile)
	cmd.Dir, cmd.WaitDelay = m.root, time.Second
	cmd.Env = append(cmd.Environ(), "GOWORK=off") // a workspace forbids -modfile
	if out, err := cmd.CombinedOutput(); err != nil {
		return nil, nil, cmp.Or(context.Cause(ctx), lastComplaint(out), err)
	}
	mod, modErr := os.ReadFile(modFile)
	sum, sumErr := os.ReadFile(sumFile)
	return mod, sum, errors.Join(modErr, sumErr)
}

// lastComplaint returns the go command's last line, which follows its downloads and import chains.
func lastComplaint(output []byte) error {
	text := strings.TrimSpace(string(output))
	if text == "" {
		return nil
	}
	return errors.New(strings.TrimSpace(text[strings.LastIndex(text, "\n")+1:]))
}

func readModFile(name string) (f *modfile.File, data []byte, err error) {
	data, err = os.ReadFile(name)
	if err != nil {
		return nil, nil, err
	}
	f, err = modfile.Parse(name, data, nil)
	if err == nil && f.Module == nil {
		err = fmt.Errorf("%s names no module", name)
	}
	return f, data, err
}
