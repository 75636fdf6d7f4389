package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/internal/testenv"
)

const (
	legacy = "2025-11-25"
	modern = "2026-07-28"
)

// needNoFixtures are the scenarios that any server can pass, by revision.
var needNoFixtures = map[string]string{
	legacy: "server-initialize ping logging-set-level tools-list resources-list prompts-list dns-rebinding-protection",
	modern: "server-stateless tools-list resources-list prompts-list dns-rebinding-protection caching http-header-validation sep-2164-resource-not-found",
}

// needFixtures are the tool, prompt and resource scenarios of both revisions.
// docs/custom-tools.md lists those left out, with the reasons.
const needFixtures = "tools-call-simple-text tools-call-image tools-call-audio tools-call-embedded-resource " +
	"tools-call-mixed-content tools-call-error tools-call-with-progress " +
	"resources-read-text resources-read-binary resources-templates-read " +
	"prompts-get-simple prompts-get-with-args prompts-get-embedded-resource prompts-get-with-image"

func needNode(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it only drives other processes")
	}
	testenv.Node(t)
}

// passes runs scenarios, each of which must pass at least one check.
func passes(t *testing.T, url, revision, scenarios string) {
	t.Helper()
	baseline := testenv.Checkout(t) + "/internal/conformance/testdata/baseline.yml"
	for scenario := range strings.FieldsSeq(scenarios) {
		t.Run(revision+"/"+scenario, func(t *testing.T) {
			t.Parallel()

			out := testenv.Output(t, testenv.Node(t, "node_modules/@modelcontextprotocol/conformance/dist/index.js", "server",
				"--url", url, "--scenario", scenario, "--spec-version", revision, "--expected-failures", baseline))

			if !regexp.MustCompile(`Passed: [1-9]`).MatchString(out) {
				t.Errorf("no check passed:\n%s", out)
			}
		})
	}
}

func TestTheJOEServerConforms(t *testing.T) {
	testenv.Long(t)
	needNode(t)
	server := testenv.Serve(t, testenv.Build(t, "cmd/joe-mcp"), "--no-auth", "--role", "admin")

	for revision, scenarios := range needNoFixtures {
		passes(t, server.URL+"/mcp", revision, scenarios)
	}
}

func TestAGeneratedServerConforms(t *testing.T) {
	testenv.Long(t)
	needNode(t)
	program := testenv.Build(t, "internal/conformance")
	stateless := testenv.Serve(t, program, "--no-auth", "--role", "viewer")
	stateful := testenv.Serve(t, program, "--no-auth", "--role", "viewer", "--stateful")

	passes(t, stateless.URL+"/mcp", legacy, needFixtures)
	passes(t, stateless.URL+"/mcp", modern, needFixtures)
	passes(t, stateful.URL+"/mcp", legacy, "server-initialize server-session-lifecycle server-sse-multiple-streams tools-call-with-progress")
	passes(t, stateful.URL+"/mcp", modern, "server-stateless")
}
