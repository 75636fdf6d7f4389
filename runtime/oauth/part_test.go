package oauth_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/internal/oauthtest"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/console"
	"github.com/joinery-mcp/joinery/runtime/internal/protected"
	"github.com/joinery-mcp/joinery/runtime/internal/webtest"
	"github.com/joinery-mcp/joinery/runtime/oauth"
	"github.com/joinery-mcp/joinery/runtime/skills"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
)

var notes = webtest.Program{Config: webtest.Config, Parts: []cli.Part{sqlite.Part, oauth.Part, console.Part, skills.Part}}

func TestUserAddAndServeOAuthNeedNoOtherSetting(t *testing.T) {
	t.Chdir(t.TempDir())
	notes.Run(t, "user add --user ada --role editor", "\ufeff"+webtest.Password+"\r\n", "")
	token := notes.Run(t, "token create --user bot --role viewer", "", "jnr_")
	url, _ := notes.Serve(t, "--oauth")
	f := oauthtest.New(t, "ada", webtest.Password, url)

	access, _ := f.Link("write")

	f.Want(f.Call(access, "save_note", "{}"), http.StatusOK, `"user":"ada"`)
	f.Want(f.Call(token, "whoami", "{}"), http.StatusOK, `"user":"bot"`)
	f.Want(f.Get("/console/access"), http.StatusOK, "Test assistant")
	notes.Run(t, "audit --tool save_note", "", "Test assistant (assistant.test)")
	notes.Run(t, "user list", "", "ada   editor")
	notes.Run(t, "user remove ada", "", "")
	f.Want(f.Call(access, "whoami", "{}"), http.StatusUnauthorized)
}

func TestCommandsSayWhatIsWrong(t *testing.T) {
	t.Chdir(t.TempDir())
	notes.Run(t, "user add --user ada --role editor", webtest.Password, "")

	notes.Run(t, "user add --user ada --role admin", webtest.Password, "error: there is already such a user; --replace")
	notes.Run(t, "user add --user bob", webtest.Password, "error: an account needs --user and --role")
	notes.Run(t, "user add --user bob --role admin", "", "error: give the password on standard input")
	notes.Run(t, "user add --user bob --role admin", "short", "error: a password needs at least 8")
	notes.Run(t, "user remove bob", "", "error: there is no such user")
	notes.Run(t, "serve --oauth --stdio --role admin", "", "error: OAuth works over HTTP only")
	notes.Run(t, "serve --listen 127.0.0.1:0 --oauth --public-url http://mcp.test", "", "error: OAuth needs a public URL of the form https://host")
	if protected.CheckAddress(&cli.App{Config: webtest.Config(t), Listen: ":8765"}) == nil {
		t.Error("OAuth may listen beyond loopback without a public URL")
	}
}

func TestTheDemoPrintsAPasswordForTheConsole(t *testing.T) {
	url, out := notes.Serve(t, "--demo")
	f := oauthtest.New(t, "demo", out.Find(`with the password (\S+)`), url)

	f.Want(f.SignIn("/console"), http.StatusSeeOther)

	f.Want(f.Get("/console"), http.StatusOK, "Bearer YOUR_TOKEN")
	f.Want(f.Get("/console/audit"), http.StatusOK)
}

func TestServersWithoutPeopleOfTheirOwnMakeNoStore(t *testing.T) {
	t.Chdir(t.TempDir())
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"issuer":"http://%s","jwks_uri":"http://%[1]s/keys","keys":[]}`, r.Host)
	}))
	defer provider.Close()

	for flags, want := range map[string]string{"--oauth-issuer " + provider.URL: `name="token"`, "--no-auth --role viewer": "Anonymous"} {
		url, _ := notes.Serve(t, flags)
		f := oauthtest.New(t, "", "", url)
		f.Want(f.Get("/console"), http.StatusOK, want)
	}

	if files, err := os.ReadDir("."); err != nil || len(files) > 0 {
		t.Errorf("the folder holds %v, %v", files, err)
	}
}

func TestLighterPartsLinkLess(t *testing.T) {
	for pkg, unwanted := range map[string][]string{
		"./issuer":   {"zitadel", "sqlite", "html/template"},
		"../console": {"zitadel", "sqlite", "golang-jwt"},
		"../skills":  {"zitadel", "sqlite", "oauth/", "html/template"},
	} {
		deps, err := exec.CommandContext(t.Context(), "go", "list", "-deps", pkg).Output()
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range unwanted {
			if strings.Contains(string(deps), name) {
				t.Errorf("%s links %s", pkg, name)
			}
		}
	}
}
