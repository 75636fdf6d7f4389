package gateway_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"

	"github.com/joinery-mcp/joinery/internal/joe/joetest"
	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// A binary is the path of joe-mcp, which is built once for all its tests.
type binary string

func TestJOEMCP(t *testing.T) {
	if testing.Short() {
		t.Skip("it drives other processes")
	}
	b := binary(testenv.Build(t, "cmd/joe-mcp"))
	t.Run("OneBinaryServesTwoLargeInstances", b.testOneBinaryServesTwoLargeInstances)
	for name, test := range map[string]func(*testing.T){
		"ASaveChangesOnlyWhatWasSentAndNamesThePerson": b.testASaveChangesOnlyWhatWasSentAndNamesThePerson,
		"AnEditInJOEBetweenReadAndSaveConflicts":       b.testAnEditInJOEBetweenReadAndSaveConflicts,
		"AFieldAddedInJOENeedsNoRestart":               b.testAFieldAddedInJOENeedsNoRestart,
		"JOEsHazardsAreOutOfReach":                     b.testJOEsHazardsAreOutOfReach,
		"JOEDecidesWhoReachesWhat":                     b.testJOEDecidesWhoReachesWhat,
		"NamesAndUnreadableValuesWorkInFrontOfJOE":     b.testNamesAndUnreadableValuesWorkInFrontOfJOE,
		"ACursorKeepsItsPlaceInFrontOfJOE":             b.testACursorKeepsItsPlaceInFrontOfJOE,
		"ABrokenJOEGivesAQuickClearError":              b.testABrokenJOEGivesAQuickClearError,
		"ASaveThatTimesOutNamesItsRecord":              b.testASaveThatTimesOutNamesItsRecord,
		"APlanThatStopsHalfwayResumes":                 b.testAPlanThatStopsHalfwayResumes,
		"WritesToOneRecordAreSerialisedAcrossServers":  b.testWritesToOneRecordAreSerialisedAcrossServers,
		"TokenCreateSaysWhatIsMissing":                 b.testTokenCreateSaysWhatIsMissing,
		"ForwardedToolsTakeTheInstancesOwnParameters":  b.testForwardedToolsTakeTheInstancesOwnParameters,
		"AnInstanceThatMergesSavesIsFoundOut":          b.testAnInstanceThatMergesSavesIsFoundOut,
		"StdioActsAsTheNamedUser":                      b.testStdioActsAsTheNamedUser,
		"ADeleteIsSoftAndCanBeUndone":                  b.testADeleteIsSoftAndCanBeUndone,
		"DoctorSaysWhatHoldsAndWhatDiffers":            b.testDoctorSaysWhatHoldsAndWhatDiffers,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

// A site is a stand-in with the users ann and root, and a folder in which the
// joe-mcp binary runs in front of it.
type site struct {
	*joetest.JOE
	t                 *testing.T
	routes            joetest.Routes
	program, dir, url string
	annID             string
	environment       []string
}

func (b binary) newSite(t *testing.T, options joetest.Options) *site {
	t.Helper()
	s := &site{JOE: joetest.Start(t, options), t: t, program: string(b), routes: options.Routes, dir: t.TempDir()}
	s.environment = []string{"JOINERY_SECRET_KEY=" + strings.Repeat("ab", 32)}
	s.annID = s.AddUser(ann)
	s.AddUser(root)
	s.Define("task", joetest.Summary("name", "points:number", "cost:number", "due:date", "project:>project", "tags:>tag[]"))
	s.Define("project", joetest.Summary("name", "owner:>user"))
	s.Define("tag", joetest.Summary("name"))
	return s
}

func (s *site) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), s.program, append(args, "--joe", s.URL)...)
	cmd.Dir, cmd.Env = s.dir, s.environment
	return cmd
}

// token runs "token create" as an operator would for this kind of instance.
func (s *site) token(u joetest.User) string {
	s.t.Helper()
	cmd := s.command("token", "create", "--user", u.Name)
	if s.routes == joetest.OnlyLegacy {
		cmd.Stdin = strings.NewReader(u.Password + "\r\n")
	} else {
		cmd.Env = append(cmd.Environ(), "JOINERY_JOE_TOKEN="+u.Token)
	}
	return testenv.Output(s.t, cmd)
}

// serve starts a server that new agents then connect to.
func (s *site) serve(rules string, flags ...string) {
	s.t.Helper()
	if rules != "" {
		must(s.t, os.WriteFile(filepath.Join(s.dir, "policy.yaml"), []byte(rules), 0o600))
		flags = append(flags, "--policy", "policy.yaml")
	}
	cmd := s.command(append([]string{"serve", "--listen", "127.0.0.1:0", "--rate-limit", "0", "--access-log=false"}, flags...)...)
	server := testenv.Start(s.t, cmd)
	s.url = server.URL + "/mcp"
	s.t.Cleanup(func() {
		if s.t.Failed() || strings.Contains(server.Log(), "-of-ann") {
			s.t.Errorf("the server's log:\n%s", server.Log())
		}
	})
}

// An agent is an MCP client with one person's token.
type agent struct {
	t       *testing.T
	token   string
	session *mcp.ClientSession
}

func (s *site) agent(u joetest.User) agent {
	s.t.Helper()
	a := agent{t: s.t, token: s.token(u)}
	bearer := &oauth2.Transport{Source: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: a.token})}
	transport := &mcp.StreamableClientTransport{Endpoint: s.url, HTTPClient: &http.Client{Transport: bearer}, DisableStandaloneSSE: true}
	var err error
	a.session, err = mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(s.t.Context(), transport, nil)
	must(s.t, err)
	s.t.Cleanup(func() { a.session.Close() })
	return a
}

// A reply is a tool's result or its error, as open JSON.
type reply struct {
	code           runtime.Code
	value          object
	text, warnings string
}

const refusedOutright runtime.Code = "refused outright"

func (a agent) try(tool string, arguments object) reply {
	ctx, cancel := context.WithTimeout(a.t.Context(), time.Minute)
	defer cancel()
	result, err := a.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return reply{code: refusedOutright, text: err.Error()}
	}
	r := reply{code: runtime.OK, text: result.Content[0].(*mcp.TextContent).Text}
	value, _ := jsonvalue.Decode([]byte(r.text))
	r.value, _ = value.(object)
	if result.IsError {
		r.code = runtime.Code(fmt.Sprint(r.value["code"]))
	}
	if len(result.Content) > 1 {
		r.warnings = result.Content[1].(*mcp.TextContent).Text
	}
	return r
}

func (a agent) want(code runtime.Code, tool string, arguments object) reply {
	a.t.Helper()
	r := a.try(tool, arguments)
	if r.code != code {
		a.t.Fatalf("%s %v: got %.600s; want %s", tool, arguments, r.text, code)
	}
	return r
}

func (a agent) call(tool string, arguments object) object {
	a.t.Helper()
	return a.want(runtime.OK, tool, arguments).value
}

// patch reads a record, and returns the arguments of saveObject that set fields on it.
func (a agent) patch(id string, fields object) object {
	a.t.Helper()
	fields["_id"], fields["_rev"] = id, a.call("getObject", object{"_id": id})["_rev"]
	return object{"object": fields}
}

// await repeats a call until it ends in the code, for at most the 30 seconds in
// which a change in JOE must show.
func (a agent) await(code runtime.Code, tool string, arguments object) {
	a.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		if a.try(tool, arguments).code == code {
			return
		}
	}
	a.want(code, tool, arguments)
}

func (b binary) onBothRoutes(t *testing.T, test func(*testing.T, *site)) {
	for name, options := range map[string]joetest.Options{
		"v2":     {Routes: joetest.OnlyV2, Envelope: joetest.Wrapped},
		"legacy": {Routes: joetest.OnlyLegacy, Envelope: joetest.Bare, StorageNeedsItemtype: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, b.newSite(t, options))
		})
	}
}
