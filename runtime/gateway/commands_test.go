package gateway_test

import (
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/internal/joe/joetest"
)

func (b binary) testTokenCreateSaysWhatIsMissing(t *testing.T) {
	for says, c := range map[string]struct {
		options     joetest.Options
		stdin, also string
	}{
		"give their password on standard input": {},
		"JOE rejected the credential":           {stdin: "wrong\n"},
		"accepts a wrong credential":            {options: joetest.Options{Open: true}, stdin: ann.Password},
		"set JOINERY_JOE_TOKEN to the user's":   {options: joetest.Options{Routes: joetest.OnlyV2}, stdin: ann.Password},
		"unset JOINERY_JOE_TOKEN":               {options: joetest.Options{Routes: joetest.OnlyLegacy}, also: "JOINERY_JOE_TOKEN=" + ann.Token},
		"JOINERY_SECRET_KEY is not set":         {stdin: ann.Password, also: "JOINERY_SECRET_KEY="},
	} {
		cmd := b.newSite(t, c.options).command("token", "create", "--user", "ann")
		cmd.Stdin, cmd.Env = strings.NewReader(c.stdin), append(cmd.Environ(), c.also)

		out, err := cmd.CombinedOutput()

		if err == nil || !strings.Contains(string(out), says) {
			t.Errorf("%v: %s; want %q", err, out, says)
		}
	}
}

func (b binary) testStdioActsAsTheNamedUser(t *testing.T) {
	s := b.newSite(t, joetest.Options{Routes: joetest.OnlyV2})
	s.environment = append(s.environment, "JOINERY_JOE_TOKEN="+ann.Token)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).
		Connect(t.Context(), &mcp.CommandTransport{Command: s.command("serve", "--stdio", "--user", "ann")}, nil)
	must(t, err)
	defer session.Close()

	agent{t: t, session: session}.call("saveObject", object{"object": task("t1", object{"name": "new"})})

	if saves := s.History(); len(saves) != 1 || saves[0].User != "ann" {
		t.Errorf("JOE's history is %v", saves)
	}
}

func (b binary) testDoctorSaysWhatHoldsAndWhatDiffers(t *testing.T) {
	b.onBothRoutes(t, func(t *testing.T, s *site) {
		s.environment = []string{"JOINERY_JOE_TOKEN=" + ann.Token}
		if s.routes == joetest.OnlyLegacy {
			s.environment = []string{"JOINERY_JOE_USER=ann", "JOINERY_JOE_PASSWORD=" + ann.Password}
		}
		s.AddTool(answering("sendInvoice", nil))
		s.RemoveTool("runThoughtAgent")
		s.Define("zone", joetest.Summary("name"))

		healthy, err := s.command("doctor").CombinedOutput()
		s.Fail(joetest.HTML)
		broken, brokenErr := s.command("doctor").CombinedOutput()

		for _, part := range []string{"ok       a wrong credential is refused", "sendInvoice is new", "runThoughtAgent is not in JOE", "zone"} {
			if err != nil || !strings.Contains(string(healthy), part) {
				t.Errorf("%v, and no %q in %s", err, part, healthy)
			}
		}
		if files, _ := os.ReadDir(s.dir); brokenErr == nil || !strings.Contains(string(broken), "an HTML page") || len(s.History())+len(files) > 0 {
			t.Errorf("%v: %s; it wrote %v and %v", brokenErr, broken, s.History(), files)
		}
	})
}
