package console_test

import (
	"context"
	"net/http"
	"testing"
	"testing/fstest"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/console"
	"github.com/joinery-mcp/joinery/runtime/internal/webtest"
	"github.com/joinery-mcp/joinery/runtime/state"
)

func TestAGuardClosesThePagesThatHoldContent(t *testing.T) {
	s, cfg := &site{t: t, state: webtest.State(t)}, webtest.Config(t)
	cfg.With(runtime.GuardAll(runtime.Require("you are suspended", func(_ context.Context, id runtime.Identity) bool { return id.User != "ada" })))
	cfg.Authenticate = state.Tokens{State: s.state}.Authenticate
	cfg.Skill = fstest.MapFS{"skills/notes/SKILL.md": {Data: []byte("---\nname: notes\ndescription: Keeps notes.\n---\n")}}
	s.url = webtest.Serve(t, cfg, must(console.New(cfg, s.state, console.Options{})).Mount).URL

	ada, eve := s.person("ada"), s.person("eve")

	eve.Want(eve.Get("/console/skills/notes.zip"), http.StatusOK)
	for _, page := range []string{"skills/notes.zip", "audit", "approvals"} {
		ada.Want(ada.Get("/console/"+page), http.StatusForbidden, "suspended")
	}
	ada.Want(ada.Get("/console/access"), http.StatusOK)
}
