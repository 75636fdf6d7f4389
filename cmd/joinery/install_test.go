package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	modzip "golang.org/x/mod/zip"

	"github.com/joinery-mcp/joinery/internal/oauthtest"
	"github.com/joinery-mcp/joinery/internal/release"
	"github.com/joinery-mcp/joinery/internal/testenv"
)

// A machine is a user's: it has Go and git, an empty module cache, and no checkout.
type machine struct {
	t   *testing.T
	env []string
}

// offline is this machine, with only the modules that it has cached.
func offline(t *testing.T) machine { return machine{t, []string{"GOPROXY=off", "GOSUMDB=off"}} }

func (m machine) command(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(m.t.Context(), program, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), m.env...)
	return cmd
}

func (m machine) run(dir, program string, args ...string) string {
	m.t.Helper()
	return testenv.Output(m.t, m.command(dir, program, args...))
}

func fileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// releasedFiles copies the files of the checkout that belong in a release.
func releasedFiles(t *testing.T) string {
	t.Helper()
	checkout, dir := testenv.Checkout(t), t.TempDir()
	files, err := modzip.CheckDir(checkout)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files.Valid {
		if filepath.Base(file) == ".git" { // in a linked work tree, a file that would lead git to the real repository
			continue
		}
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		writeFile(t, filepath.Join(dir, strings.TrimPrefix(file, checkout)), data)
	}
	return dir
}

// publish makes a module proxy that holds a folder as one release.
func publish(t *testing.T, dir, version string) string {
	t.Helper()
	var zipped bytes.Buffer
	if err := modzip.CreateFromDir(&zipped, module.Version{Path: release.Module, Version: version}, dir); err != nil {
		t.Fatal(err)
	}
	mod, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err != nil {
		t.Fatal(err)
	}
	proxy := t.TempDir()
	for name, data := range map[string][]byte{
		"list": []byte(version), version + ".zip": zipped.Bytes(), version + ".mod": mod, version + ".info": fmt.Appendf(nil, `{"Version": %q}`, version),
	} {
		writeFile(t, filepath.Join(proxy, release.Module, "@v", name), data)
	}
	return fileURL(proxy)
}

// repository makes a git repository whose one tagged commit holds a folder.
func repository(t *testing.T, dir, tag string) string {
	t.Helper()
	repo := t.TempDir()
	// Named outright, these cannot be another repository's, as they are inside a git hook.
	m := machine{t, []string{"GIT_DIR=" + repo, "GIT_WORK_TREE=" + dir, "GIT_INDEX_FILE=" + filepath.Join(repo, "index"), "GIT_CONFIG_GLOBAL=" + os.DevNull}}
	for _, args := range []string{"init", "add .", "-c user.name=test -c user.email=test@example.com commit -m Release", "tag " + tag} {
		m.run(dir, testenv.Program(t, "git"), strings.Fields(args)...)
	}
	return fileURL(repo)
}

func TestInstall(t *testing.T) {
	testenv.Long(t)
	testenv.Modules(t)
	const zipped, tagged = "v0.1.0", "v0.2.0"
	files := releasedFiles(t)
	// The dependencies come from this machine's cache, which has a proxy's layout. A user's
	// module is smaller than ours, and may select a version that only the usual proxy has.
	setting := func(name string) string { return machine{t: t}.run("", "go", "env", name) }
	dependencies := fileURL(filepath.Join(setting("GOMODCACHE"), "cache", "download")) + "," + setting("GOPROXY")
	// With -trimpath, the build cache serves a module wherever it is unpacked.
	env := []string{"GOMODCACHE=" + t.TempDir(), "GOFLAGS=-trimpath -modcacherw", "CGO_ENABLED=0", "GOSUMDB=off", "GOWORK=off", "GONOPROXY=", "GIT_ALLOW_PROTOCOL=file"}

	t.Run("from a module proxy", func(t *testing.T) {
		machine{t, append(env, "GOPRIVATE=", "GOPROXY="+publish(t, files, zipped)+","+dependencies)}.adopt(zipped)
	})
	t.Run("from a git URL", func(t *testing.T) {
		machine{t, append(env, "GOPRIVATE="+release.Module, "GOPROXY="+dependencies, "GIT_CONFIG_COUNT=1",
			"GIT_CONFIG_KEY_0=url."+repository(t, files, tagged)+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+release.Module,
		)}.adopt(tagged)
	})
}

// adopt goes from nothing to a tool call, in both ways that docs/install.md gives.
func (m machine) adopt(version string) {
	t, tool := m.t, release.Module+"/cmd/joinery"
	home := t.TempDir()
	m.env = append(m.env, "GOBIN="+home)

	m.run(home, "go", "install", tool+"@latest")
	installed := m.run(home, filepath.Join(home, "joinery"), "version")
	m.run(home, filepath.Join(home, "joinery"), "init", "notes")
	m.useProject(filepath.Join(home, "notes"), version)

	own := filepath.Join(home, "own")
	writeFile(t, filepath.Join(own, "go.mod"), []byte("module example.com/own\n"))
	m.run(own, "go", "get", "-tool", tool+"@latest")
	pinned := m.run(own, "go", "tool", "joinery", "version")
	m.run(own, "go", "tool", "joinery", "init", ".")
	m.useProject(own, version)

	if !strings.HasPrefix(installed, "joinery "+version+" go") || pinned != installed {
		t.Errorf("the versions are %q and %q, want %s", installed, pinned, version)
	}
}

// useProject adds a field to the starter, and stores a record that has it.
func (m machine) useProject(dir, version string) {
	t, program := m.t, filepath.Join(dir, "server.exe")
	replaceIn(t, filepath.Join(dir, "joinery.yaml"), "pinned:", "starred:")

	m.run(dir, "go", "mod", "tidy", "-diff")
	m.run(dir, "go", "generate", "./...")
	m.run(dir, "go", "build", "-o", program)
	token := m.run(dir, program, "token", "create", "--user", "ann", "--role", "editor")
	server := testenv.Start(t, m.command(dir, program, "serve", "--listen", "127.0.0.1:0"))
	defer server.Kill()
	client := oauthtest.New(t, "", "", server.URL)

	client.Want(client.Call(token, "create_note", `{"title": "Hello", "starred": true}`), http.StatusOK, `"structuredContent"`, `"starred":true`)
	if got := m.run(dir, program, "version"); !strings.Contains(got, "\njoinery "+version+" go") {
		t.Errorf("the server's version is %q, want the release %s and no checkout", got, version)
	}
}

func replaceIn(t *testing.T, file, old, next string) {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil || !bytes.Contains(text, []byte(old)) {
		t.Fatalf("%s lacks %q: %v", file, old, err)
	}
	writeFile(t, file, bytes.ReplaceAll(text, []byte(old), []byte(next)))
}

func TestCodeFromAnotherReleaseFailsToCompileWithTheFix(t *testing.T) {
	dir, m := moduleDir(t), offline(t)
	initModule(t, dir)
	replaceIn(t, filepath.Join(dir, "generated", "server", "server_gen.go"), "FitsGeneratedCodeV", "FitsGeneratedCodeV0")

	out, err := m.command(dir, "go", "build", "./generated/...").CombinedOutput()

	if err == nil || !bytes.Contains(out, []byte("ElseRunGoGenerate")) {
		t.Fatalf("the build gave %v: %s", err, out)
	}
	m.run(dir, "go", "generate", "./...")
	m.run(dir, "go", "build", "./generated/...")
}
