// Package release says which Joinery a program was built from, by what the go
// command recorded in it. It imports only the standard library.
package release

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

const (
	// Module is the path of the module that generated code links.
	Module = "github.com/joinery-mcp/joinery"
	// untagged is the go command's word for a build whose version it does not know.
	untagged = "(devel)"
)

// Version is a tag such as v1.2.0, a pseudo-version that names a commit, or "(devel)".
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == Module {
				return cmp.Or(cmp.Or(m.Replace, m).Version, untagged)
			}
		}
	}
	return untagged
}

// Line is what a bug report needs: the version, the toolchain and the platform.
func Line() string {
	return fmt.Sprintf("joinery %s %s %s/%s", Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
