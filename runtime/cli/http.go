package cli

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/joinery-mcp/joinery/runtime"
)

// handler routes the endpoints, the parts' pages and the health checks. Ctx ends
// when the server starts to drain.
func (a *App) handler(ctx context.Context, server *runtime.Server, accessLog bool) (http.Handler, error) {
	pages := http.NewServeMux()
	for _, mount := range a.setup.mounts {
		if err := mount(ctx, server, pages); err != nil {
			return nil, err
		}
	}
	var served http.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, pattern := pages.Handler(r); pattern == "" {
			server.ServeHTTP(w, r)
		} else if server.AllowsHost(r) {
			pages.ServeHTTP(w, r)
		} else {
			http.Error(w, "The Host header does not name this server; behind a proxy or tunnel, set --public-url.", http.StatusForbidden)
		}
	})
	if accessLog {
		served = runtime.LogAccess(a.Config.Logger, served)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path := r.URL.Path; {
		case path == "/readyz" && (ctx.Err() != nil || !a.storeAnswers(r.Context())):
			http.Error(w, "not ready", http.StatusServiceUnavailable)
		case path == "/readyz" || path == "/healthz":
			_, _ = w.Write([]byte("ok\n"))
		default:
			served.ServeHTTP(w, r)
		}
	}), nil
}

func (a *App) storeAnswers(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	return a.db == nil || a.db.Ping(ctx) == nil
}

// listenUntilDone serves until ctx ends, then lets the calls in flight finish.
func (a *App) listenUntilDone(ctx context.Context, listener net.Listener, handler http.Handler, server *runtime.Server) error {
	web := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(a.Config.Logger.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	a.Config.Logger.InfoContext(ctx, "draining")
	time.Sleep(a.drainDelay)
	server.Drain()
	const margin = 5 * time.Second
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), a.Config.Limits.CallTime+margin)
	defer cancel()
	return web.Shutdown(ctx)
}
