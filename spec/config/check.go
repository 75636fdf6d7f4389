package config

import (
	"go/doc"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/names"
	"github.com/joinery-mcp/joinery/spec"
)

const minToolName = 16

var (
	urlPath       = regexp.MustCompile(`^(/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)+$`)
	notInPackage  = regexp.MustCompile(`[^a-z0-9]`)
	reservedPaths = []string{"/healthz", "/readyz"}
)

// dropUnreadable removes the entries whose type was wrong, which are reported.
func (c *Config) dropUnreadable() {
	maps.DeleteFunc(c.Resources, func(_ string, r *Resource) bool { return r.Node == nil })
	maps.DeleteFunc(c.Tools, func(_ string, t *Tool) bool { return t.Node == nil })
	maps.DeleteFunc(c.Prompts, func(_ string, p *Prompt) bool { return p.Node == nil })
	c.Endpoints = slices.DeleteFunc(c.Endpoints, func(e *Endpoint) bool { return e.Node == nil })
}

func (c *Config) check(diags *spec.Diagnostics) {
	if c.Version != 1 {
		diags.Errorf(c.Node.PosOf("version"), "CONFIG_VERSION", "the version is not 1; write \"version: 1\"")
	}
	if c.Name == "" {
		diags.Errorf(c.Node.PosOf("name"), "KEY_MISSING", "the server has no name; add one, such as \"name: shop\"")
	}
	if c.Package != "" && !importable(c.Package) {
		diags.Errorf(c.Node.PosOf("package"), "PACKAGE_INVALID", "%q cannot name an imported Go package; use lower-case letters", c.Package)
	}
	if c.MaxToolName < minToolName || c.MaxToolName > names.MaxTool {
		diags.Errorf(c.Node.PosOf("maxToolName"), "OUT_OF_RANGE", "maxToolName is %d; use %d to %d", c.MaxToolName, minToolName, names.MaxTool)
		c.MaxToolName = names.MaxTool
	}
	taken := slices.Clone(reservedPaths)
	for _, e := range c.Endpoints {
		if !urlPath.MatchString(e.Path) {
			diags.Errorf(e.Node.PosOf("path"), "ENDPOINT_INVALID", "%q is not a plain URL path; write one such as /mcp/billing", e.Path)
		} else if slices.Contains(taken, e.Path) {
			diags.Errorf(e.Node.PosOf("path"), "ENDPOINT_DUPLICATE", "the path %s is already in use; choose another", e.Path)
		}
		taken = append(taken, e.Path)
	}
}

// checkOutput refuses a link on the way from the config's folder to the output.
func (c *Config) checkOutput(diags *spec.Diagnostics) {
	for dir := filepath.Clean(c.Output); !filepath.IsAbs(dir) && dir != "." && filepath.Base(dir) != ".."; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(c.Path(dir)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			diags.Errorf(c.Node.PosOf("output"), "OUTPUT_SYMLINK", "%s is a symbolic link, and nothing is written through one; name the real folder as output", c.Path(dir))
		}
	}
}

// packageName returns the first candidate that can name a package.
func packageName(candidates ...string) string {
	for _, candidate := range candidates {
		if name := notInPackage.ReplaceAllString(strings.ToLower(candidate), ""); importable(name) {
			return name
		}
	}
	return "server"
}

// importable reports whether a name is free in the files that init and scaffold write.
func importable(name string) bool {
	return token.IsIdentifier(name) && !doc.IsPredeclared(name) && !slices.Contains([]string{"_", "main", "init", "h", "ctx", "in", "handlers"}, name)
}
