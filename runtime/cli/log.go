package cli

import (
	"errors"
	"io"
	"log/slog"
	"sync"
	"time"
)

// setLoggers keeps a logger that the program set itself.
func (a *App) setLoggers(out io.Writer, format, level string) error {
	var least slog.Level
	if least.UnmarshalText([]byte(level)) != nil {
		return errors.New("--log-level must be debug, info, warn or error")
	}
	if format != "text" && format != "json" {
		return errors.New("--log-format must be text or json")
	}
	to := func(w io.Writer) *slog.Logger {
		if format == "json" {
			return slog.New(slog.NewJSONHandler(w, &slog.HandlerOptions{Level: least}))
		}
		return slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{Level: least}))
	}
	if a.accessLogger = a.Config.Logger; a.Config.Logger == slog.Default() {
		lines := &batch{out: out}
		a.OnClose(lines.flush)
		a.Config.Logger, a.accessLogger = to(out), to(lines)
	}
	if a.ownsProcess { // libraries log to the default logger
		slog.SetDefault(a.Config.Logger)
	}
	return nil
}

// A batch gathers the access log's lines for a moment, so that a request does
// not pay for a system call of its own. Other lines are written at once.
type batch struct {
	out   io.Writer
	mu    sync.Mutex
	lines []byte
}

func (b *batch) Write(line []byte) (int, error) {
	const moment = 20 * time.Millisecond
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.lines) == 0 {
		time.AfterFunc(moment, func() { _ = b.flush() }) // a log that fails has nowhere to say so
	}
	b.lines = append(b.lines, line...)
	return len(line), nil
}

func (b *batch) flush() (err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.lines) > 0 {
		_, err = b.out.Write(b.lines)
	}
	b.lines = b.lines[:0]
	return err
}
