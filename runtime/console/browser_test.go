package console_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/joinery-mcp/joinery/internal/oauthtest"
	"github.com/joinery-mcp/joinery/runtime/console"
	"github.com/joinery-mcp/joinery/runtime/internal/webtest"
)

// TestEveryTaskInABrowser walks through the console as one person. Inspect checks
// each page for markup that came alive, and for use on a phone.
func TestEveryTaskInABrowser(t *testing.T) {
	s, b := newSite(t, console.Options{}), webtest.NewBrowser(t)
	agent := oauthtest.New(t, "ada", webtest.Password, s.url)
	agent.Register(webtest.Markup)
	linked, _ := agent.Link("destructive")

	signInAndConnect(s, b)
	tryRequests(b)
	approveWithTheKeyboard(s, b, agent, linked)
	mintAndRevoke(b, agent, linked)
	readTheAuditTrail(b)

	b.Open(s.url + agent.Request())
	b.Sees(webtest.Markup, "https://assistant.test", "Read only")
	b.Inspect("consent")
	b.Open(s.url + agent.Request("redirect_uri", "https://other.test/"))
	b.Inspect("consent-refused")
	b.Open(s.url + "/console/nowhere")
	b.Inspect("not-found")
	b.Follow(`[value="sign-out"]`)
	b.Sees("Sign in")
}

func signInAndConnect(s *site, b *webtest.Browser) {
	b.Open(s.url + "/console")
	b.Inspect("sign-in")
	b.SignIn(webtest.Markup, "wrong")
	b.Sees("do not match")
	b.Inspect("sign-in-refused")
	b.Open(s.url + "/console")
	b.SignIn("ada", webtest.Password)
	b.Sees("claude mcp add --transport http notes "+s.url+"/mcp", "The notes skill")
	b.Inspect("connect")

	b.Eval("navigator.clipboard.writeText = async (text) => { window.copied = text }")
	b.Click("[data-copy]")
	skill := b.Eval("document.querySelector('[download]').pathname")
	if copied := b.Eval("window.copied"); copied != s.url+"/mcp" || skill != "/console/skills/notes.zip" {
		s.t.Errorf("copied %q, and the skill is at %q", copied, skill)
	}
}

func tryRequests(b *webtest.Browser) {
	b.Follow(`nav [href$="/tools"]`)
	b.Sees("3 tools", "delete_note", webtest.Markup)
	b.Inspect("tools")
	b.TabTo(`[name="q"]`)
	b.Type("save")
	b.Enter()
	b.Follow(".list a")
	b.Sees("save_note", "What the note says.", webtest.Markup)
	b.Fill("arguments", `{"text": }`)
	b.Follow(".try button")
	b.Sees("Nothing was sent")
	b.Fill("arguments", `{"txet": "x"}`)
	b.Follow(".try button")
	b.Sees("failed", "invalid_arguments")
	b.Fill("arguments", fmt.Sprintf(`{"text": %q}`, webtest.Markup))
	b.Follow(".try button")
	b.Sees(`"user": "ada"`, "<marquee>")
	b.Inspect("tool")

	b.Follow(`nav [href$="/try"]`)
	for _, step := range [][2]string{{"tools/list", "inputSchema"}, {"initialize", "serverInfo"}, {"tools/call", `"user": "ada"`}} {
		b.Fill("method", step[0])
		b.Fill("tool", "whoami")
		b.Follow(".try button")
		b.Sees(step[1])
	}
	b.Inspect("try")
}

func approveWithTheKeyboard(s *site, b *webtest.Browser, agent *oauthtest.Flow, token string) {
	b.Follow(`nav [href$="/approvals"]`)
	b.Inspect("approvals-empty")
	b.Open(s.url + askToDelete(agent, token, webtest.Markup))
	b.Sees("Delete 1 note", webtest.Markup)
	b.Inspect("review")
	b.TabTo(`[value="approve"]`)
	b.Enter()
	b.Sees("Approved.")
	b.Inspect("review-approved")
	agent.Want(deleteNote(agent, token, webtest.Markup), http.StatusOK, `"structuredContent"`)

	askToDelete(agent, token, "another")
	b.Follow(`nav [href$="/approvals"]`)
	b.Sees("pending", "approved", webtest.Markup)
	b.Inspect("approvals")
}

func mintAndRevoke(b *webtest.Browser, agent *oauthtest.Flow, linked string) {
	b.Follow(`nav [href$="/access"]`)
	b.TabTo(`input[name="name"]`)
	b.Type(webtest.Markup)
	b.Enter()
	b.Inspect("access")
	minted := b.Text("#secret code")
	agent.Want(agent.Call(minted, "save_note", "{}"), http.StatusOK, `"user":"ada"`)

	b.Do(chromedp.Reload()) // were a second token minted, one would be left below
	b.Follow(`[value="revoke-token"]`)
	b.Follow(`[value="revoke-grant"]`)
	b.Sees("You have no tokens", "None yet")
	b.Inspect("access-empty")
	agent.Want(agent.Call(minted, "whoami", "{}"), http.StatusUnauthorized)
	agent.Want(agent.Call(linked, "whoami", "{}"), http.StatusUnauthorized)
}

func readTheAuditTrail(b *webtest.Browser) {
	b.Follow(`nav [href$="/audit"]`)
	b.Sees("assistant link", "save_note", "approval_required", "approve", "token create", "token revoke", "assistant revoke", webtest.Markup)
	b.Inspect("audit")
}

func TestAnotherSiteChangesNothingWithAFormOrTheCookie(t *testing.T) {
	s, b := newSite(t, console.Options{}), webtest.NewBrowser(t)
	agent := oauthtest.New(t, "", "", s.url)
	token, _ := s.token()
	link := askToDelete(agent, token, "first")
	// Another port of the same host is the hardest case: cookies go along.
	var cookie atomic.Value
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		cookie.Store(r.Header.Get("Cookie"))
		fmt.Fprintf(w, `<!doctype html><form method="post" action=%q><button name="action" value="approve">Go</button></form>`, s.url+link)
	}))
	defer other.Close()
	b.Open(s.url + link)
	b.SignIn("ada", webtest.Password)

	b.Open(other.URL)
	b.Follow("button")

	b.Sees("sent from another site")
	agent.Want(agent.Post(link, press("approve"), "Cookie", cookie.Load().(string)), http.StatusUnauthorized)
	askToDelete(agent, token, "first")
}
