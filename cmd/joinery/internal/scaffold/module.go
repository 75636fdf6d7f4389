package scaffold

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/joinery-mcp/joinery/internal/names"
	"github.com/joinery-mcp/joinery/internal/release"
	"github.com/joinery-mcp/joinery/spec"
)

const toolPath = release.Module + "/cmd/joinery"

// module returns the path of the folder's module. Where there is none, it adds
// a go.mod and a go.sum to files. They take Joinery's own requirements and sums,
// so the module builds without a download wherever Joinery does.
func (o Options) module(ctx context.Context, files map[string][]byte, diags *spec.Diagnostics) (string, error) {
	if name := filepath.Join(o.Dir, "go.mod"); exists(name) {
		own, err := readModFile(name)
		if err != nil {
			return "", err
		}
		if !slices.ContainsFunc(own.Tool, func(t *modfile.Tool) bool { return t.Path == toolPath }) {
			diags.Warnf(spec.Pos{File: name}, "MODULE_UNLINKED", "the module lacks Joinery as a tool; run go get -tool %s, then go mod tidy", toolPath)
		}
		return own.Module.Mod.Path, nil
	}
	path := cmp.Or(o.Module, "example.com/"+strings.ToLower(names.Tool(filepath.Base(realPath(o.Dir)), names.MaxTool)))
	if err := module.CheckImportPath(path); err != nil {
		return "", fmt.Errorf("%w; give another with --module", err)
	}
	joinery, err := locate(ctx, o.Runtime)
	if err != nil {
		return "", err
	}
	theirs, err := readModFile(filepath.Join(joinery.Dir, "go.mod"))
	if err != nil || theirs.Module.Mod.Path != release.Module || theirs.Go == nil {
		return "", fmt.Errorf("%s is not a checkout of Joinery; name one with --runtime", joinery.Dir)
	}
	sums, err := os.ReadFile(filepath.Join(joinery.Dir, "go.sum"))

	f := new(modfile.File)
	err = errors.Join(err, f.AddModuleStmt(path), f.AddGoStmt(theirs.Go.Version), f.AddTool(toolPath))
	requires := []*modfile.Require{{Mod: module.Version{Path: release.Module, Version: cmp.Or(joinery.Version, "v0.0.0")}}}
	for _, r := range theirs.Require {
		requires = append(requires, &modfile.Require{Mod: r.Mod, Indirect: true})
	}
	f.SetRequireSeparateIndirect(requires)
	if joinery.Version != "" {
		sums = fmt.Appendf(sums, "%[1]s %[2]s %[3]s\n%[1]s %[2]s/go.mod %[4]s\n", release.Module, joinery.Version, joinery.Sum, joinery.GoModSum)
	} else {
		target := pathFrom(realPath(o.Dir), joinery.Dir)
		if !modfile.IsDirectoryPath(target) {
			target = "./" + target
		}
		err = errors.Join(err, f.AddReplace(release.Module, "", target, ""))
	}
	f.Cleanup()
	files["go.mod"], files["go.sum"] = modfile.Format(f.Syntax), sums
	return path, err
}

// A location is where Joinery's source is. Only a release has more than Dir.
type location struct{ Dir, Version, Sum, GoModSum, Error string }

// locate finds the checkout that the user named, or else what this program was built from.
func locate(ctx context.Context, checkout string) (location, error) {
	if checkout != "" {
		return location{Dir: checkout}, nil
	}
	_, self, _, _ := runtime.Caller(0)
	built, version := filepath.Join(self, "..", "..", ".."), release.Version()
	// The module cache names its folders by version, and -trimpath leaves no folder at all.
	if !semver.IsValid(version) || semver.Build(version) == "+dirty" || filepath.IsAbs(built) && exists(built) && !strings.Contains(filepath.Base(built), "@") {
		return location{Dir: built}, nil
	}
	download := exec.CommandContext(ctx, "go", "mod", "download", "-json", release.Module+"@"+version)
	download.Dir = os.TempDir() // outside any module, whose go.sum it would change
	out, err := download.Output()
	var found location
	if json.Unmarshal(out, &found) != nil || err != nil {
		return found, fmt.Errorf("cannot get Joinery %s: %s; name a checkout with --runtime", version, cmp.Or(found.Error, fmt.Sprint(err)))
	}
	return found, nil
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
