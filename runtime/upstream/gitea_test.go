//go:build unix

package upstream_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

const giteaSettings = `RUN_USER = %s
WORK_PATH = %s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[3]d
ROOT_URL = http://127.0.0.1:%[3]d/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = error
`

// startGitea runs Gitea offline on loopback, and returns its URL and a token of the user ada.
func startGitea(t *testing.T) (url, token string) {
	t.Helper()
	program := testenv.Program(t, "gitea")
	account, err := user.Current()
	var credential *syscall.Credential
	if os.Getuid() == 0 { // Gitea refuses to run as root
		account, err = user.Lookup("nobody")
	}
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	listener.Close()
	dir := t.TempDir()
	settings := write(t, dir, "app.ini", fmt.Sprintf(giteaSettings, account.Username, dir, listener.Addr().(*net.TCPAddr).Port))
	if os.Getuid() == 0 {
		uid, _ := strconv.Atoi(account.Uid)
		gid, _ := strconv.Atoi(account.Gid)
		credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		if err := errors.Join(os.Chmod(filepath.Dir(dir), 0o711), os.Chown(dir, uid, gid), os.Chown(settings, uid, gid)); err != nil {
			t.Fatal(err)
		}
	}
	gitea := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), program, append([]string{"--config", settings}, args...)...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: credential}
		cmd.Env = []string{"HOME=" + dir, "USER=" + account.Username, "PATH=" + os.Getenv("PATH")}
		return cmd
	}
	testenv.Output(t, gitea("migrate"))
	said := strings.Fields(testenv.Output(t, gitea("admin", "user", "create", "--username", "ada", "--email", "ada@example.com",
		"--random-password", "--must-change-password=false", "--access-token", "--access-token-scopes", "all")))
	web := gitea("web")
	if err := web.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = web.Wait() }) // the test's context has killed it
	return "http://" + listener.Addr().String(), said[len(said)-1]
}

// fetch waits until a URL answers, and returns its body.
func fetch(t *testing.T, url string) string {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		response, err := http.Get(url)
		if err == nil {
			body, _ := io.ReadAll(response.Body)
			response.Body.Close()
			return string(body)
		}
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

// An agent knows only the four search tools.
type agent struct {
	*mcp.ClientSession
	t *testing.T
}

func (a agent) call(tool string, arguments any) *source.Node {
	a.t.Helper()
	result, err := a.CallTool(a.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		a.t.Fatal(err)
	}
	for _, block := range result.Content[1:] {
		a.t.Logf("%s: %s", tool, encode(block))
	}
	return source.Parse("result.json", []byte(result.Content[0].(*mcp.TextContent).Text), new(spec.Diagnostics))
}

// do finds a tool for a task, learns how to call it, and calls it.
func (a agent) do(task, tool, arguments string, values ...any) *source.Node {
	a.t.Helper()
	found := a.call(spec.FindTools, map[string]any{"query": task, "limit": 5}).Get("tools")
	if !slices.ContainsFunc(found.Items(), func(n *source.Node) bool { return n.Get("name").Str() == tool }) {
		a.t.Errorf("%q did not find %s, but %s", task, tool, encode(found.Value()))
	}
	through := a.call(spec.DescribeTool, map[string]any{"name": tool}).Get("callWith").Str()
	decoded, err := jsonvalue.Decode(fmt.Appendf(nil, arguments, values...))
	if err != nil {
		a.t.Fatal(err)
	}
	return a.call(through, map[string]any{"name": tool, "arguments": decoded})
}

func TestGiteaWorksThroughAServerMadeFromItsOwnDescription(t *testing.T) {
	testenv.Long(t)
	gitea, token := startGitea(t)
	description := write(t, t.TempDir(), "gitea.json", fetch(t, gitea+"/swagger.v1.json"))
	program := testenv.Build(t, initProject(t, testenv.Build(t, "cmd/joinery"), description))
	t.Setenv("JOINERY_UPSTREAM_AUTHORIZATION_HEADER_TOKEN", "token "+token)
	server := testenv.Serve(t, program, "--no-auth", "--role", spec.Admin, "--upstream", gitea+"/api/v1")
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: server.URL + "/mcp"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	a := agent{session, t}
	const repo = `"owner":"ada","repo":"shop"`

	created := a.do("create a repository", "create_current_user_repo", `{"body":{"name":"shop"}}`)
	equal(t, created.Get("full_name").Str(), "ada/shop")

	for n := 1; n <= 3; n++ {
		issue := a.do("open a new issue", "issue_create_issue", `{%s,"body":{"title":"Fault %d","body":"Kept"}}`, repo, n)
		equal(t, encode(issue.Get("number").Value()), strconv.Itoa(n))
	}

	edited := a.do("change the title of an issue", "issue_edit_issue", `{%s,"index":1,"body":{"title":"Naïve 日本"}}`, repo)
	equal(t, edited.Get("title").Str()+" "+edited.Get("body").Str(), "Naïve 日本 Kept")

	const content = "\x89PNG\r\n\x1a\n\x00\xff"
	attached := a.do("attach a file to an issue", "issue_create_issue_attachment", `{%s,"index":1,"body":{"attachment":%q,"attachment_filename":"shot.png"}}`,
		repo, base64.StdEncoding.EncodeToString([]byte(content)))
	equal(t, attached.Get("name").Str(), "shot.png")
	equal(t, fetch(t, attached.Get("browser_download_url").Str()), content)

	var titles []string
	for page := "1"; page != "null"; {
		list := a.do("list the issues of a repository", "issue_list_issues", `{%s,"limit":2,"page":%s}`, repo, page)
		for _, issue := range list.Get("items").Items() {
			titles = append(titles, issue.Get("title").Str())
		}
		equal(t, list.Get("headers", "x-total-count").Str(), "3")
		page = encode(list.Get("nextPage", "page").Value())
	}
	equal(t, fmt.Sprint(slices.Sorted(slices.Values(titles))), "[Fault 2 Fault 3 Naïve 日本]")

	missing := a.do("get an issue", "issue_get_issue", `{%s,"index":99}`, repo)
	equal(t, missing.Get("code").Str(), "not_found")
	contains(t, missing.Get("message").Str(), "404 Not Found: not found")
	lacks(t, server.Log(), token)
}
