//go:build unix

package docs

import (
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/joinery-mcp/joinery/internal/oauthtest"
	"github.com/joinery-mcp/joinery/internal/testenv"
)

// clone copies the checkout, less what is hidden, such as its history.
func clone(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "joinery")
	must(t, fs.WalkDir(checkout, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name()[0] == '.' || entry.Name() == "node_modules" || name == "dist"):
			return fs.SkipDir
		case entry.IsDir():
			return os.Mkdir(filepath.Join(dir, name), 0o700)
		case name == ".git": // a file, in a linked work tree
			return nil
		}
		data, err := fs.ReadFile(checkout, name)
		must(t, err)
		return os.WriteFile(filepath.Join(dir, name), data, 0o600)
	}))
	return dir
}

// Each shell block starts in a clone. One that serves must print a token that works.
func TestTheREADMEsCommandsRun(t *testing.T) {
	testenv.Long(t)
	dir, served := clone(t), 0
	for _, b := range readPage(t, "README.md").blocks {
		if b.language != "sh" || strings.HasPrefix(b.text, "go test") { // which is running now
			continue
		}
		t.Run(b.at, func(t *testing.T) {
			shell := func(script string) *exec.Cmd {
				cmd := exec.CommandContext(t.Context(), testenv.Program(t, "bash"), "-ec", script)
				cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Setpgid: true}
				cmd.Env = append(cmd.Environ(), "JOINERY_LISTEN=127.0.0.1:0", "GOPROXY=off", "GOBIN="+t.TempDir())
				return cmd
			}
			before, _, serves := strings.Cut(b.text, " serve ")
			if !serves {
				testenv.Output(t, shell(b.text))
				return
			}
			// First all but the serving itself, which may compile for longer than a server may take to start.
			testenv.Output(t, shell(before+" version"))

			cmd := shell(b.text)
			t.Cleanup(func() {
				if cmd.Process != nil { // the server is a grandchild, in the shell's process group
					_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
				}
			})
			server := testenv.Start(t, cmd)

			client := oauthtest.New(t, "", "", server.URL)
			client.Want(client.Send("/mcp", server.Await(t, `Token: (\S+)\n`), "tools/list", `{}`), http.StatusOK, `"inputSchema"`)
			served++
		})
	}
	if served == 0 {
		t.Error("no block of the README serves")
	}
}
