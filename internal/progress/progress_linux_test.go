package progress

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newTerminal returns a pseudo-terminal, and what is written to it.
func newTerminal(t *testing.T) (*os.File, *bufio.Reader) {
	t.Setenv("CI", "")
	t.Setenv("TERM", "xterm")
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	t.Cleanup(func() { screen.Close() })
	must(t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	n, err := unix.IoctlGetUint32(int(screen.Fd()), unix.TIOCGPTN)
	must(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", n), os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	t.Cleanup(func() { terminal.Close() })
	return terminal, bufio.NewReader(screen)
}

func TestATerminalShowsEachStepAndIsLeftClean(t *testing.T) {
	terminal, screen := newTerminal(t)
	await := func(want string) {
		for range 100 {
			if line, _ := screen.ReadString(')'); strings.Contains(line, want) {
				return
			}
		}
		t.Fatalf("the terminal never showed %q", want)
	}
	var copied strings.Builder

	m := Start(terminal, "exporting")
	fmt.Fprint(m.Lines(&copied), "a\nb\n")
	await("\rexporting 2 (")
	m.Add("storing", 3)
	m.Add("storing", 4)
	await("\rstoring 7 (")
	m.Stop()
	m.Stop()
	fmt.Fprint(terminal, "!")

	rest, _ := screen.ReadString('!')
	if !strings.HasSuffix(rest, "\r"+strings.Repeat(" ", m.width)+"\r!") || copied.String() != "a\nb\n" {
		t.Errorf("the terminal ends in %q, and the copy is %q", rest, &copied)
	}
}

func TestNothingShowsElsewhere(t *testing.T) {
	for _, name := range []string{"CI", "dumb terminal", "pipe", "lines on the terminal"} {
		t.Run(name, func(t *testing.T) {
			out, screen := newTerminal(t)
			lines := io.Discard
			switch name {
			case "CI":
				t.Setenv("CI", "true")
			case "dumb terminal":
				t.Setenv("TERM", "dumb")
			case "pipe":
				r, w, err := os.Pipe()
				must(t, err)
				defer r.Close()
				defer w.Close()
				out, screen = w, bufio.NewReader(r)
			default:
				lines = out
			}

			m := Start(out, "exporting")
			m.Lines(lines)
			time.Sleep(2 * interval)
			m.Stop()
			fmt.Fprint(out, "!")

			if shown, _ := screen.ReadString('!'); shown != "!" {
				t.Errorf("got %q", shown)
			}
		})
	}
}
