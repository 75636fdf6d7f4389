package main

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/internal/release"
	"github.com/joinery-mcp/joinery/internal/testenv"
)

// generatorOnly matches what no server may link.
const generatorOnly = `^\./(generator|templates|spec/(openapi|joejs))\b|jennifer|kin-openapi|goja|x/tools`

func TestImportsPointOneWay(t *testing.T) {
	// Each rule holds the packages that it is about, and what they may not link.
	rules := []struct{ packages, forbidden string }{
		{`^\./spec\b`, `^\./(cmd|generated|generator|runtime|templates)\b`},
		{`^\./generator\b`, `^\./(cmd|generated)\b`},
		{`^\./(runtime|generated|examples|cmd/joe-mcp)\b`, generatorOnly},
		{`^\./runtime$`, `^\./runtime/(cli|console|gateway|oauth|records|state|stores|telemetry|upstream)\b|sqlite|mongo|cobra|oidc|opentelemetry`},
		// The parts that init links bring no other store, and no OAuth server, console or telemetry.
		{`^\./runtime/(cli|gateway|joetools|records|skills|stores/sqlite|typed|upstream)$`, `^\./runtime/(console|oauth|telemetry)\b|mongo|oidc|opentelemetry`},
	}
	list := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")
	list.Dir = testenv.Checkout(t)

	listed := strings.ReplaceAll(testenv.Output(t, list), release.Module+"/", "./")

	for _, rule := range rules {
		packages, forbidden, checked := regexp.MustCompile(rule.packages), regexp.MustCompile(rule.forbidden), 0
		for line := range strings.Lines(listed) {
			fields := strings.Fields(line)
			if !packages.MatchString(fields[0]) {
				continue
			}
			checked++
			for _, linked := range fields[1:] {
				if forbidden.MatchString(linked) {
					t.Errorf("%s links %s", fields[0], linked)
				}
			}
		}
		if checked == 0 {
			t.Errorf("no package matches %s", rule.packages)
		}
	}
}
