// Package bundle is the Open Knowledge Format, 0.1 and 0.2: what a bundle's files
// mean, whether they conform, and how they change. It works in memory, and
// fetches and runs nothing. It may import frontmatter, outline and parallel.
package bundle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/examples/okf/frontmatter"
	"github.com/joinery-mcp/joinery/examples/okf/parallel"
)

// Index is the name of a folder's listing. The top one may declare the version.
const Index = "index.md"

const (
	logFile    = "log.md"
	versionKey = "okf_version"
	v01, v02   = "0.1", "0.2"
	auto       = "auto"
)

// The errors whose text, wrapped or not, is for the caller.
var (
	ErrVersion    = errors.New("the version asked for is not the bundle's")
	ErrUnreadable = errors.New("a concept cannot be read")
)

// A Bundle is files by slashed path.
type Bundle map[string]string

// PathOf returns the file of a concept.
func PathOf(id string) string { return id + ".md" }

func idOf(file string) string { return strings.TrimSuffix(file, ".md") }

func isMarkdown(file string) bool { return strings.HasSuffix(file, ".md") }

func isConcept(file string) bool {
	return isMarkdown(file) && path.Base(file) != Index && path.Base(file) != logFile
}

func (b Bundle) has(file string) bool {
	_, ok := b[file]
	return ok
}

// files returns those that keep accepts, in the order of their ids.
func (b Bundle) files(keep func(string) bool) []string {
	files := slices.DeleteFunc(slices.Collect(maps.Keys(b)), func(file string) bool { return !keep(file) })
	slices.SortFunc(files, func(a, b string) int { return strings.Compare(idOf(a), idOf(b)) })
	return files
}

// Concepts returns every concept, by id.
func (b Bundle) Concepts(ctx context.Context) ([]*Concept, error) {
	return parallel.Map(ctx, b.files(isConcept), b.Concept)
}

// A Declaration is the okf_version of the top index.
type Declaration struct {
	Present bool
	// Version is empty unless Raw is well formed.
	Raw, Version string
}

func (d Declaration) malformed() bool { return d.Present && d.Version == "" }

var versionSyntax = regexp.MustCompile(`^(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)$`)

// Declaration returns what the bundle says of its version.
func (b Bundle) Declaration() Declaration {
	doc, err := frontmatter.Parse(b[Index])
	if err != nil {
		return Declaration{Present: strings.Contains(b[Index], versionKey)}
	}
	value := doc.Get(versionKey)
	d := Declaration{Present: value.Present(), Raw: value.Text()}
	if versionSyntax.MatchString(d.Raw) {
		d.Version = d.Raw
	}
	return d
}

// A Version says which rules a bundle is read by, and why. It is empty for a malformed declaration.
type Version struct{ Effective, Resolution, Compatibility string }

// Auto returns the version that the declaration alone gives.
func (d Declaration) Auto() Version {
	switch {
	case d.malformed():
		return Version{}
	case !d.Present:
		return known(v02, "default")
	case d.Version == v01 || d.Version == v02:
		return known(d.Version, "declared")
	}
	return Version{v02, "future-best-effort", "best-effort"}
}

// Select returns the version for a selector: 0.1, 0.2, or else auto or none.
func (d Declaration) Select(selector string) (Version, error) {
	switch {
	case cmp.Or(selector, auto) == auto || d.malformed():
		return d.Auto(), nil
	case d.Present && d.Version != selector:
		return Version{}, fmt.Errorf("%w: it declares %s, not %s", ErrVersion, d.Version, selector)
	}
	return known(selector, "explicit"), nil
}

func known(version, resolution string) Version {
	if version == v01 {
		return Version{version, resolution, "legacy"}
	}
	return Version{version, resolution, "native"}
}

// instant reads a date and time with an offset.
func instant(text string) (time.Time, bool) {
	t, err := time.Parse(time.RFC3339, strings.ToUpper(text))
	return t, err == nil
}

// parseTimeOrDate also reads a date, as its start in UTC. The texts of 0.2 have had both forms.
func parseTimeOrDate(text string) (time.Time, bool) {
	if t, err := time.Parse(time.DateOnly, text); err == nil {
		return t, true
	}
	return instant(text)
}

func sameTime(a, b string) bool {
	x, okX := parseTimeOrDate(a)
	y, okY := parseTimeOrDate(b)
	return a == b || okX && okY && x.Equal(y)
}

// resolve returns the file and fragment that a link in a file leads to. The
// file is empty for a URL, and starts with ".." if it is outside the bundle.
func resolve(from, link string) (file, fragment string) {
	u, err := url.Parse(link)
	switch {
	case err != nil || u.Scheme != "" || u.Host != "":
		return "", ""
	case u.Path == "":
		return from, u.Fragment
	case strings.HasPrefix(u.Path, "/"):
		return path.Clean("." + u.Path), u.Fragment
	}
	return path.Join(path.Dir(from), u.Path), u.Fragment
}

// locate is resolve for a path in frontmatter. Real bundles also write those from the top, without the slash.
func (b Bundle) locate(from, link string) string {
	file, _ := resolve(from, link)
	if fromTop, _ := resolve(Index, link); !b.has(file) && b.has(fromTop) {
		return fromTop
	}
	return file
}
