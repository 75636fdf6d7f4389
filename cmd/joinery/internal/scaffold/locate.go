package scaffold

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/joinery-mcp/joinery/internal/release"
)

// A location is where Joinery's source is. Only a release has more than Dir.
type location struct{ Dir, Version, Sum, GoModSum, Error string }

// locate finds the checkout that the user named, or else what this program was built from.
func locate(ctx context.Context, checkout string) (location, error) {
	if checkout != "" {
		return location{Dir: checkout}, nil
	}
	_, self, _, _ := runtime.Caller(0)
	built, version := filepath.Join(self, "../../../../.."), release.Version()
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
