package console_test

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/joinery-mcp/joinery/internal/oauthtest"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/console"
	"github.com/joinery-mcp/joinery/runtime/internal/webtest"
	"github.com/joinery-mcp/joinery/runtime/oauth"
	"github.com/joinery-mcp/joinery/runtime/oauth/account"
	"github.com/joinery-mcp/joinery/runtime/state"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec/policy"
)

// A site is a server with OAuth and a console, whose admins need approval to delete.
type site struct {
	t     *testing.T
	url   string
	state stores.State
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newSite(t *testing.T, o console.Options) *site {
	t.Helper()
	s, cfg := &site{t: t, state: webtest.State(t)}, webtest.Config(t)
	cfg.Policy = must(policy.Parse("policy.yaml", []byte("{version: 1, extends: defaults, roles: {admin: {approval: [delete]}}}")))
	cfg.Authenticate, cfg.Audit = state.Tokens{State: s.state}.Authenticate, state.Audit{State: s.state}.Append
	s.url = webtest.Serve(t, cfg, must(oauth.New(cfg, s.state, oauth.Options{})).Mount, must(console.New(cfg, s.state, o)).Mount).URL
	return s
}

// person returns a browser in which someone has signed in.
func (s *site) person(user string) *oauthtest.Flow {
	s.t.Helper()
	f := oauthtest.New(s.t, user, webtest.Password, s.url)
	f.Want(f.SignIn("/console"), http.StatusSeeOther)
	return f
}

// token returns an operator-made token for ada.
func (s *site) token() (secret string, token state.Token) {
	s.t.Helper()
	secret, token, err := state.Tokens{State: s.state}.Create(s.t.Context(), runtime.Identity{User: "ada", Roles: []string{"admin"}}, "Agent", 0)
	if err != nil {
		s.t.Fatal(err)
	}
	return secret, token
}

func press(action string, fields ...string) url.Values {
	form := url.Values{"action": {action}}
	for i := 0; i < len(fields); i += 2 {
		form.Set(fields[i], fields[i+1])
	}
	return form
}

func deleteNote(f *oauthtest.Flow, token, text string) oauthtest.Reply {
	return f.Call(token, "delete_note", string(must(json.Marshal(webtest.Note{Text: text}))))
}

// askToDelete returns the path at which the delete waits.
func askToDelete(f *oauthtest.Flow, token, text string) string {
	reply := deleteNote(f, token, text)
	f.Want(reply, http.StatusOK, "approval_required")
	return regexp.MustCompile(`/console/approvals/\w+`).FindString(reply.Body)
}

func TestApprovalCoversOneDigestOfOnePerson(t *testing.T) {
	s := newSite(t, console.Options{})
	ada, eve := s.person("ada"), s.person("eve")
	token, _ := s.token()
	link := askToDelete(ada, token, "first")
	eve.Want(eve.Get(link), http.StatusNotFound)
	eve.Want(eve.Post(link, press("approve")), http.StatusNotFound)
	ada.Want(ada.Get(link+"?action=approve"), http.StatusOK, "Nothing has been changed")
	ada.Want(ada.Post(link, press("approve"), "Sec-Fetch-Site", "cross-site"), http.StatusForbidden)
	askToDelete(ada, token, "first")

	ada.Want(ada.Post(link, press("approve")), http.StatusSeeOther)

	ada.Want(deleteNote(ada, token, "first"), http.StatusOK, `"structuredContent"`)
	if askToDelete(ada, token, "second") == link {
		t.Error("other work shares the link")
	}
}

func TestNoAgentsTokenApprovesOrMints(t *testing.T) {
	s := newSite(t, console.Options{})
	minted, _ := s.token()
	linked, _ := s.person("ada").Link("destructive")
	for _, token := range []string{minted, linked} {
		agent := oauthtest.New(t, "ada", token, s.url)
		link := askToDelete(agent, token, "first")

		agent.Want(agent.SignIn(link), http.StatusUnauthorized)
		agent.Want(agent.Post(link, press("approve"), "Authorization", "Bearer "+token), http.StatusForbidden)
		agent.Want(agent.Post(link, press("approve"), "Cookie", "joinery_session="+token), http.StatusUnauthorized)
		agent.Want(agent.Post("/console", press("use-token", "token", token)), http.StatusSeeOther)
		agent.Want(agent.Get("/console/tools"), http.StatusOK, "delete_note")
		agent.Want(agent.Post(link, press("approve")), http.StatusForbidden)
		agent.Want(agent.Post("/console/access", press("create", "name", "x", "days", "7", "access", "read")), http.StatusForbidden)
		agent.Want(agent.Get("/console/audit"), http.StatusForbidden)
		agent.Want(agent.Post("/console/tools/delete_note", press("send", "arguments", `{"text":"first"}`)), http.StatusOK, "approval_required")
		agent.Register("Itself")
		agent.Want(agent.Post(agent.Request(), press("allow", "access", "read"), "Authorization", "Bearer "+token), http.StatusUnauthorized)

		askToDelete(agent, token, "first")
	}
}

func TestADeclineIsFinal(t *testing.T) {
	s := newSite(t, console.Options{})
	ada := s.person("ada")
	token, _ := s.token()
	link := askToDelete(ada, token, "first")

	ada.Post(link, press("decline"))
	ada.Post(link, press("approve"))

	ada.Want(deleteNote(ada, token, "first"), http.StatusOK, "forbidden", "declined")
}

func TestAnApprovalExpires(t *testing.T) {
	s := newSite(t, console.Options{})
	ada := s.person("ada")
	token, _ := s.token()
	link := askToDelete(ada, token, "first")
	ada.Post(link, press("approve"))
	entry := must(s.state.Get(t.Context(), "approval", path.Base(link)))
	if left := time.Until(entry.Expires); left <= 0 || left > 15*time.Minute {
		t.Fatalf("the approval holds for %s", left)
	}

	entry.Expires = time.Now().Add(-time.Second)
	if err := s.state.Put(t.Context(), entry); err != nil {
		t.Fatal(err)
	}

	ada.Want(ada.Get(link), http.StatusNotFound)
	askToDelete(ada, token, "first")
}

func TestWaitingApprovalsAreBoundedAndLinkedInFull(t *testing.T) {
	s := newSite(t, console.Options{URL: "http://localhost:1"})
	ada := s.person("ada")
	token, _ := s.token()
	// The diff holds the text twice, and JSON writes six bytes for each "<".
	ada.Want(ada.Call(token, "delete_note", `{"text":"`+strings.Repeat("<", 1<<20)+`"}`), http.StatusOK, "too large for a person")
	for i := range 20 {
		ada.Want(deleteNote(ada, token, fmt.Sprint(i)), http.StatusOK, `"url":"http://localhost:1/console/approvals/`)
	}

	ada.Want(deleteNote(ada, token, "one more"), http.StatusOK, "resource_limit")
}

func TestPeopleSeeAndRevokeOnlyTheirOwn(t *testing.T) {
	s := newSite(t, console.Options{})
	ada, eve := s.person("ada"), s.person("eve")
	minted, token := s.token()
	linked, _ := ada.Link("read")

	eve.Want(eve.Post("/console/access", press("revoke-token", "id", token.ID)), http.StatusNotFound)
	eve.Want(eve.Post("/console/access", press("revoke-grant", "id", strings.Split(linked, "_")[1])), http.StatusNotFound)

	eve.Want(eve.Get("/console/access"), http.StatusOK, "None yet", "You have no tokens")
	eve.Want(eve.Get("/console/tools/delete_note"), http.StatusNotFound)
	eve.Want(eve.Get("/console/audit"), http.StatusForbidden)
	ada.Want(ada.Call(minted, "whoami", "{}"), http.StatusOK)
	ada.Want(ada.Call(linked, "whoami", "{}"), http.StatusOK)
}

func TestAMintedTokenKeepsItsScopeAndEndsWithItsAccount(t *testing.T) {
	s := newSite(t, console.Options{})
	ada := s.person("ada")
	ada.Want(ada.Post("/console/access", press("create", "name", "x", "days", "0", "access", "read")), http.StatusOK, "at most a year")
	token := regexp.MustCompile(`jnr_\w+`).FindString(ada.Post("/console/access", press("create", "name", "x", "days", "7", "access", "read")).Body)
	ada.Want(ada.Call(token, "whoami", "{}"), http.StatusOK, `"user":"ada"`)
	ada.Want(ada.Call(token, "save_note", "{}"), http.StatusForbidden)

	if err := account.New(s.state).Remove(t.Context(), "ada"); err != nil {
		t.Fatal(err)
	}

	ada.Want(ada.Call(token, "whoami", "{}"), http.StatusUnauthorized)
	ada.Want(ada.Get("/console"), http.StatusOK, `name="password"`)
}

func TestSigningOutEndsTheSessionOnTheServer(t *testing.T) {
	s := newSite(t, console.Options{})
	ada := oauthtest.New(t, "ada", webtest.Password, s.url)
	cookie := must(http.ParseSetCookie(ada.SignIn("/console").Header.Get("Set-Cookie")))

	ada.Post("/console", press("sign-out"))

	ada.Want(ada.Do(http.MethodGet, "/console", "", "Cookie", cookie.Name+"="+cookie.Value), http.StatusOK, `name="password"`)
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode {
		t.Errorf("the cookie is %s", cookie)
	}
}

func TestTheAuditTrailIsPagedAndKeepsTenantsApart(t *testing.T) {
	s := newSite(t, console.Options{})
	for i := range 120 {
		entry := runtime.AuditEntry{User: "bob", Tool: fmt.Sprintf("step%03d", i), Tenant: []string{"", "acme"}[i%2], Outcome: runtime.OK}
		if err := (state.Audit{State: s.state}).Append(t.Context(), entry); err != nil {
			t.Fatal(err)
		}
	}
	ada := s.person("ada")

	first := ada.Get("/console/audit").Body
	second := ada.Get("/console/audit?" + regexp.MustCompile(`before=[\w-]+`).FindString(first)).Body

	steps := regexp.MustCompile(`step\d+`).FindAllString(first+second, -1)
	for i, step := range steps {
		if want := fmt.Sprintf("step%03d", 118-2*i); step != want || len(steps) != 60 || strings.Contains(second, "Older") {
			t.Fatalf("the pages hold %v", steps)
		}
	}
	ada.Want(ada.Get("/console/audit?q=step001"), http.StatusOK, "Nothing matches")
	ada.Want(ada.Get("/console/audit?q=BOB+step002"), http.StatusOK, ">step002")
}

func TestTheSkillDownloadsAsAZip(t *testing.T) {
	ada := newSite(t, console.Options{}).person("ada")

	body := ada.Get("/console/skills/notes.zip").Body

	if got := must(fs.ReadFile(must(zip.NewReader(strings.NewReader(body), int64(len(body)))), "notes/SKILL.md")); string(got) != webtest.Skill {
		t.Errorf("the zip holds %q", got)
	}
}

func TestWithoutAStoreOnlyWhatTheEndpointAdmitsGetsIn(t *testing.T) {
	cfg := webtest.Config(t)
	cfg.Authenticate = runtime.Anonymous(runtime.Identity{Roles: []string{"viewer"}})
	f := oauthtest.New(t, "", "", webtest.Serve(t, cfg, must(console.New(cfg, nil, console.Options{})).Mount).URL)

	f.Want(f.Get("/console"), http.StatusOK, "Anonymous", "It needs no token")
	f.Want(f.Get("/console/access"), http.StatusForbidden, "keeps no accounts")
	f.Want(f.Do(http.MethodGet, "/console", "", "X-Forwarded-For", "198.51.100.7"), http.StatusOK, `name="token"`)
}
