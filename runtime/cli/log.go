package cli

import (
	"errors"
	"io"
	"log/slog"
)

// setLogger keeps a logger that the program set itself.
func (a *App) setLogger(out io.Writer, format, level string) error {
	var least slog.Level
	if least.UnmarshalText([]byte(level)) != nil {
		return errors.New("--log-level must be debug, info, warn or error")
	}
	if format != "text" && format != "json" {
		return errors.New("--log-format must be text or json")
	}
	if a.Config.Logger == slog.Default() {
		options := &slog.HandlerOptions{Level: least}
		a.Config.Logger = slog.New(slog.NewTextHandler(out, options))
		if format == "json" {
			a.Config.Logger = slog.New(slog.NewJSONHandler(out, options))
		}
	}
	if a.ownsProcess { // libraries log to the default logger
		slog.SetDefault(a.Config.Logger)
	}
	return nil
}
