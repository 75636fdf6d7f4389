// Package layout has no code. Its tests hold the module to docs/architecture.md.
package layout

import (
	"go/doc"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/joinery-mcp/joinery/internal/release"
	"github.com/joinery-mcp/joinery/internal/testenv"
)

// list returns, for each of the module's packages as "./path", the words of a "go list" template.
func list(t *testing.T, template string) map[string][]string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", "list", "-f", "{{.ImportPath}} "+template, "./...")
	cmd.Dir = testenv.Checkout(t)
	listed := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(testenv.Output(t, cmd), release.Module+"/", "./")) {
		words := strings.Fields(line)
		listed[words[0]] = words[1:]
	}
	return listed
}

const (
	generatorOnly = `^\./(generator|templates|cmd/joinery)\b|jennifer|kin-openapi|goja|x/tools`
	testSupport   = `^\./internal/(testenv|mongotest|oauthtest|conformance|joe/joetest)\b|^\./runtime/internal/(webtest|storebench)|chromedp`
	anyPart       = `^\./runtime/(cli|console|gateway|joetools|oauth|plan|records|skills|state|stores|telemetry|upstream)\b`
	anyJOE        = `^\./(internal/joe|runtime/(gateway|joetools|internal/joe))`
)

func TestImportsPointOneWay(t *testing.T) {
	// Each rule holds the packages that it is about, and what they may not link.
	rules := []struct{ packages, forbidden string }{
		{`^\./spec$`, `^\./(spec/(config|policy)|internal/([^n]|n[^a]))`},
		{`^\./spec\b`, `^\./(cmd|generated|generator|runtime|templates)\b|` + anyJOE},
		{`^\./internal/`, `^\./(cmd|generator|templates)\b`},
		{`^\./generator\b`, `^\./(cmd|generated|runtime)\b`},
		{`^\./cmd/joinery\b`, `^\./(generated|runtime)\b`},
		{`^\./(runtime|generated|examples|cmd/joe-mcp)\b`, generatorOnly},
		{`^\./(cmd|examples|generated|generator|spec)\b|^\./runtime(/[^i]|$)`, testSupport},
		{`^\./runtime$`, anyPart + `|` + anyJOE + `|sqlite|mongo|cobra|oidc|opentelemetry`},
		{`^\./runtime/cli$`, `^\./runtime/(console|gateway|joetools|oauth|plan|records|skills|stores/(mongo|sqlite)|telemetry|upstream)\b`},
		{`^\./runtime/records$`, anyJOE},
		// The parts that init links bring no other store, and no OAuth server, console or telemetry.
		{`^\./runtime/(cli|gateway|joetools|records|skills|stores/sqlite|typed|upstream)$`, `^\./runtime/(console|oauth|telemetry)\b|mongo|oidc|opentelemetry`},
	}

	links := list(t, `{{join .Deps " "}}`)

	for _, rule := range rules {
		about, forbidden, checked := regexp.MustCompile(rule.packages), regexp.MustCompile(rule.forbidden), 0
		for name, deps := range links {
			if !about.MatchString(name) {
				continue
			}
			checked++
			for _, linked := range deps {
				if forbidden.MatchString(linked) {
					t.Errorf("%s links %s", name, linked)
				}
			}
		}
		if checked == 0 {
			t.Errorf("no package matches %s", rule.packages)
		}
	}
}

func TestTheImageIsBuiltFromAllThatItLinks(t *testing.T) {
	ignore, err := os.ReadFile(filepath.Join(testenv.Checkout(t), ".dockerignore"))
	if err != nil {
		t.Fatal(err)
	}

	links := list(t, `{{join .Deps " "}}`)["./cmd/joe-mcp"]

	for _, linked := range links {
		if folders := strings.Split(linked, "/"); folders[0] == "." && !slices.Contains(strings.Fields(string(ignore)), "!"+folders[1]) {
			t.Errorf(".dockerignore leaves out %s", linked)
		}
	}
}

// public lists the folders of the packages that a user's program can import.
func public(t *testing.T) (folders []string) {
	t.Helper()
	for name, words := range list(t, "{{.Name}} {{len .GoFiles}}") {
		if words[0] != "main" && words[1] != "0" && !strings.Contains(name+"/", "/internal/") && !strings.HasPrefix(name, "./examples/") {
			folders = append(folders, strings.TrimPrefix(name, "./"))
		}
	}
	return folders
}

func TestThePublicPackagesAreFewAndInTheManual(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testenv.Checkout(t), "docs", "architecture.md"))
	if err != nil {
		t.Fatal(err)
	}

	folders := public(t)

	if len(folders) > 30 {
		t.Errorf("%d packages are public", len(folders))
	}
	for _, folder := range folders {
		if !strings.Contains(string(page), "`"+folder+"`") {
			t.Errorf("docs/architecture.md does not name %s", folder)
		}
	}
}

func TestEachPublicPackageHasARunnableExample(t *testing.T) {
	// The first is generated. The examples of the others need a server, or a *testing.T.
	exempt := []string{"generated/joe", "runtime/stores/mongo", "runtime/stores/storetest"}
	for _, folder := range public(t) {
		names, _ := filepath.Glob(filepath.Join(testenv.Checkout(t), folder, "*_test.go"))

		runnable := slices.ContainsFunc(names, func(name string) bool {
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
			return err == nil && slices.ContainsFunc(doc.Examples(file), func(e *doc.Example) bool { return e.Output != "" })
		})

		if !runnable && !slices.Contains(exempt, folder) {
			t.Errorf("%s has no example with an output", folder)
		}
	}
}

func TestTheFilesOfPackageRuntimeUseEachOtherOneWay(t *testing.T) {
	mode := packages.NeedTypes | packages.NeedSyntax | packages.NeedTypesInfo
	loaded, err := packages.Load(&packages.Config{Mode: mode, Dir: testenv.Checkout(t)}, "./runtime")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal(err)
	}
	pkg := loaded[0]
	fileOf := func(pos token.Pos) string { return filepath.Base(pkg.Fset.Position(pos).Filename) }
	uses := map[string][]string{}
	for name, object := range pkg.TypesInfo.Uses {
		if from, to := fileOf(name.Pos()), fileOf(object.Pos()); object.Pkg() == pkg.Types && from != to {
			uses[from] = append(uses[from], to)
		}
	}
	files := len(uses)

	// Take away files that use none of the rest, until only circles are left.
	for before := 0; before != len(uses); {
		before = len(uses)
		maps.DeleteFunc(uses, func(_ string, used []string) bool {
			return !slices.ContainsFunc(used, func(file string) bool { return uses[file] != nil })
		})
	}

	if files == 0 || len(uses) > 0 {
		t.Errorf("of %d files, these are in a circle or use one: %v", files, slices.Sorted(maps.Keys(uses)))
	}
}
