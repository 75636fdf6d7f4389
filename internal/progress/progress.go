// Package progress shows a person at a terminal that long work goes on. In a
// pipe, a file or CI it writes nothing. It may import x/term.
package progress

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

// interval is the time between drawings. Work that is quicker shows nothing.
const interval = 250 * time.Millisecond

// A Meter is one line that is drawn again and again. It is safe for concurrent use.
type Meter struct {
	mu    sync.Mutex
	out   io.Writer
	timer *time.Timer // nil when the meter is quiet or stopped
	began time.Time
	step  string
	count int
	width int
}

// Start shows a step, such as "generating", and the time so far, until Stop.
func Start(out io.Writer, step string) *Meter {
	m := &Meter{out: out, began: time.Now(), step: step}
	m.mu.Lock()
	defer m.mu.Unlock()
	if isTerminal(out) && os.Getenv("CI") == "" && os.Getenv("TERM") != "dumb" {
		m.timer = time.AfterFunc(interval, m.draw)
	}
	return m
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Add counts n more items of a step. Another step starts again from zero.
func (m *Meter) Add(step string, n int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if step != m.step {
		m.step, m.count = step, 0
	}
	m.count += n
}

// Lines returns a writer that counts the lines on their way to w. Lines that go
// to a terminal show their own progress, so then the meter stops.
func (m *Meter) Lines(w io.Writer) io.Writer {
	if isTerminal(w) {
		m.Stop()
	}
	return io.MultiWriter(w, lineCounter{m})
}

type lineCounter struct{ *Meter }

func (c lineCounter) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.count += bytes.Count(p, []byte("\n"))
	return len(p), nil
}

// Stop erases the line. Call it before printing anything else; it may be called again.
func (m *Meter) Stop() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.timer != nil && m.width > 0 {
		fmt.Fprintf(m.out, "\r%*s\r", m.width, "")
	}
	m.timer = nil
}

func (m *Meter) draw() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.timer == nil {
		return
	}
	line := m.step
	if m.count > 0 {
		line += fmt.Sprint(" ", m.count)
	}
	line += fmt.Sprintf(" (%.1fs)", time.Since(m.began).Seconds())
	m.width = max(m.width, len(line))
	fmt.Fprintf(m.out, "\r%-*s", m.width, line) // spaces erase on terminals without escape codes too
	m.timer.Reset(interval)
}
