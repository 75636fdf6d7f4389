package skills_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"testing"

	"github.com/joinery-mcp/joinery/internal/oauthtest"
	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/webtest"
	"github.com/joinery-mcp/joinery/runtime/skills"
)

func serve(t *testing.T) string {
	t.Helper()
	cfg := webtest.Config(t)
	cfg.Authenticate = runtime.Anonymous(runtime.Identity{Roles: []string{"viewer"}})
	if err := skills.Serve(cfg); err != nil {
		t.Fatal(err)
	}
	return webtest.Serve(t, cfg).URL
}

func TestTheSkillIsAResourceAndAnEntry(t *testing.T) {
	f := oauthtest.New(t, "", "", serve(t))
	const uri = `"uri":"skill://notes/SKILL.md"`
	digest := fmt.Sprintf(`"digest":"sha256:%x","size":%d`, sha256.Sum256([]byte(webtest.Skill)), len(webtest.Skill))

	f.Want(f.Send("/mcp", "", "resources/list", "{}"), http.StatusOK, uri, `"name":"notes"`, `"mimeType":"text/markdown"`)
	f.Want(f.Send("/mcp", "", "resources/read", "{"+uri+"}"), http.StatusOK, fmt.Sprintf("%q", webtest.Skill))
	f.Want(f.Send("/mcp", "", "skills/list", "{}"), http.StatusOK, digest, `"metadata":{"version":"1"}`, "skill://notes/references/errors.md")
	f.Want(f.Send("/mcp", "", "skills/get", "{"+uri+"}"), http.StatusOK, digest, `"cacheScope":"private"`)
	f.Want(f.Send("/mcp", "", "skills/get", `{"uri":"skill://other/SKILL.md"}`), http.StatusOK, "-32602")
}

func TestTheOfficialCheckersAcceptIt(t *testing.T) {
	testenv.Long(t)
	const packages = "node_modules/@modelcontextprotocol/"
	endpoint := serve(t) + "/mcp"
	conformance := []string{packages + "conformance/dist/index.js", "server", "--url", endpoint, "--scenario"}
	for name, c := range map[string]struct {
		args []string
		want string
	}{
		"enumeration": {append(conformance, "sep-2640-skills-enumeration"), ", 0 failed"},
		"manifest":    {append(conformance, "sep-2640-skills-manifest"), ", 0 failed"},
		"directory":   {append(conformance, "sep-2640-skills-directory"), ", 0 failed"},
		"inspector": {[]string{
			packages + "inspector/clients/launcher/build/index.js", "--cli", endpoint,
			"--transport", "http", "--protocol-era", "modern", "--method", "skills/list", "--verify",
		}, "skill://notes/SKILL.md"},
	} {
		t.Run(name, func(t *testing.T) {
			checker := testenv.Node(t, c.args...)
			checker.Env = append(os.Environ(), "MCP_STORAGE_DIR="+t.TempDir(), "MCP_INSPECTOR_SECRET_STORE=memory")

			out, err := checker.CombinedOutput()

			t.Logf("%s", out)
			if err != nil || !bytes.Contains(out, []byte(c.want)) {
				t.Errorf("want %q; error %v", c.want, err)
			}
		})
	}
}
