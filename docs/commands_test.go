package docs

import (
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/internal/testenv"
)

var (
	// shellWord matches a comment, an operator, or a word with its quoted parts.
	shellWord = regexp.MustCompile(`#.*|\d?>>?|[$<]\(|[\n|&;()<]|(?:"[^"]*"|'[^']*'|[^\s|&;()<>])+`)
	operator  = regexp.MustCompile(`^(#.*|\d?>>?|[$<]\(|[\n|&;()<])$`)
	// leadingWord is a prompt, an assignment, or what starts a workflow's step.
	leadingWord = regexp.MustCompile(`^(\$|\w+=.*|-|run:)$`)
)

// commands splits a script into the words of its simple commands.
func commands(script string) [][]string {
	all := [][]string{nil}
	for _, word := range shellWord.FindAllString(strings.ReplaceAll(script, "\\\n", " "), -1) {
		if last := &all[len(all)-1]; operator.MatchString(word) {
			all = append(all, nil)
		} else if *last != nil || !leadingWord.MatchString(word) {
			*last = append(*last, strings.Trim(word, `"'`))
		}
	}
	return slices.DeleteFunc(all, func(words []string) bool { return words == nil })
}

// programs maps each name by which the manual calls a program to its build.
type programs map[string]string

// resolve returns the program and the arguments of a command, if it is one of ours.
func (p programs) resolve(words []string, own string) (program string, args []string) {
	switch {
	case len(words) > 2 && words[0] == "go" && (words[1] == "run" || words[1] == "tool"):
		words = words[2:]
	case words[0] == "docker" && words[1] == "run" && slices.Contains(words, "joe-mcp"):
		words = words[slices.Index(words, "joe-mcp"):]
	}
	if words[0] == "." {
		return own, words[1:]
	}
	program = p[path.Base(words[0])]
	if program == "" && strings.HasPrefix(words[0], "./") {
		program = own
	}
	return program, words[1:]
}

// check has the programs parse a script's commands: with --help they run nothing.
// Own is the server that the script calls "." or by a name of the reader's.
func (p programs) check(t *testing.T, at, script, own string) (checked int) {
	t.Helper()
	for _, words := range commands(script) {
		program, args := p.resolve(words, own)
		if program == "" || len(args) == 0 {
			continue
		}
		if dash := slices.Index(args, "--"); dash >= 0 {
			p.check(t, at, "joe-mcp serve "+strings.Join(args[dash+1:], " "), own)
			args = args[:dash]
		}
		help, err := exec.CommandContext(t.Context(), program, append(args, "--help")...).CombinedOutput()
		checked++
		if err != nil {
			t.Errorf("%s: %s: %s", at, strings.Join(words, " "), help)
		} else if section(string(help), "Available Commands") != "" && !slices.Contains(args, "--help") && !slices.Contains(args, "--version") {
			t.Errorf("%s: %s: no such command", at, strings.Join(words, " "))
		}
	}
	return checked
}

// section returns the indented lines under a title of --help.
func section(help, title string) string {
	return regexp.MustCompile(`(?m)^` + title + `:\n(  .*\n)+`).FindString(help)
}

// checkHelp holds a command and those under it to their own examples.
func (p programs) checkHelp(t *testing.T, name string, args ...string) {
	t.Helper()
	at := strings.Join(slices.Concat([]string{name}, args, []string{"--help"}), " ")
	help := testenv.Output(t, exec.CommandContext(t.Context(), p[name], slices.Concat(args, []string{"--help"})...)) + "\n"
	under := regexp.MustCompile(`(?m)^  (\S+)`).FindAllStringSubmatch(section(help, "Available Commands"), -1)
	if p.check(t, at, section(help, "Examples"), p[name]) == 0 && under == nil {
		t.Errorf("%s has no example", at)
	}
	for _, command := range under {
		if command[1] != "help" && command[1] != "completion" {
			p.checkHelp(t, name, slices.Concat(args, command[1:])...)
		}
	}
}

func TestCommandLines(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the programs")
	}
	p := programs{}
	for _, name := range files(t, ".go") {
		if dir := path.Dir(name); path.Base(name) == "main.go" && slices.Contains([]string{"cmd", "examples"}, path.Dir(dir)) {
			p[path.Base(dir)] = testenv.Build(t, dir)
		}
	}

	t.Run("in the manual", func(t *testing.T) {
		checked := 0
		for _, b := range blocks(t, "sh", "console", "yaml") {
			own := p["joe-mcp"] // it links nearly every part
			if example, ok := strings.CutPrefix(path.Dir(b.at), "examples/"); ok {
				own = p[example]
			} else if strings.Contains(b.text, "--upstream") {
				own = p["petstore"]
			}
			checked += p.check(t, b.at, b.text, own)
		}
		if checked < 20 {
			t.Errorf("found only %d command lines", checked)
		}
	})
	for _, name := range []string{"joinery", "joe-mcp", "petstore"} {
		t.Run("in the help of "+name, func(t *testing.T) { p.checkHelp(t, name) })
	}
	t.Run("a typo fails", func(t *testing.T) {
		for line, want := range map[string]string{
			"joe-mcp token creat": "unknown command", "joe-mcp serve --lisen": "see joe-mcp serve --help",
			"joinery generat": "Did you mean", "joinery check --frmat": "see joinery check --help", "joinery init": "name one folder",
		} {
			words := strings.Fields(line)

			out, err := exec.CommandContext(t.Context(), p[words[0]], words[1:]...).CombinedOutput()

			if err == nil || !strings.Contains(string(out), want) {
				t.Errorf("%s: %v: %s; want %q", line, err, out, want)
			}
		}
	})
	t.Run("completion", func(t *testing.T) {
		for line, want := range map[string]string{"joinery gen": "generate", "joinery diff --format m": "markdown", "joe-mcp token re": "revoke", "joe-mcp serve --pol": "--policy"} {
			words := strings.Fields(line)

			script := testenv.Output(t, exec.CommandContext(t.Context(), p[words[0]], "completion", "bash"))
			offered := testenv.Output(t, exec.CommandContext(t.Context(), p[words[0]], append([]string{"__complete"}, words[1:]...)...))

			if !strings.Contains(offered, want) || !regexp.MustCompile(`(?m)^ *complete .* `+words[0]+`$`).MatchString(script) {
				t.Errorf("%q completes to %q, want %s; or the script is not for %s", line, offered, want, words[0])
			}
		}
	})
}
