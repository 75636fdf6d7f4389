package runtime

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net/http"
	"regexp"
	"sync"
	"time"
)

// access is what the call path learns of a request, for its line in the log.
type access struct {
	id                 string
	mu                 sync.Mutex
	user, method, tool string
	outcome            Code
}

type accessKey struct{}

func accessFrom(ctx context.Context) *access {
	if a, ok := ctx.Value(accessKey{}).(*access); ok {
		return a
	}
	return new(access)
}

func (a *access) note(change func(*access)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change(a)
}

var requestID = regexp.MustCompile(`^[\w.-]{1,64}$`)

// LogAccess logs one line for each request to next, without its query, headers
// or arguments. The request's id is its X-Request-Id, or a new one, and is sent back.
func LogAccess(logger *slog.Logger, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start, a := time.Now(), &access{id: r.Header.Get("X-Request-Id")}
		if a.id == "" || !requestID.MatchString(a.id) {
			a.id = rand.Text()
		}
		w.Header().Set("X-Request-Id", a.id)
		recorder := &statusRecorder{w, http.StatusOK}
		next.ServeHTTP(recorder, r.WithContext(context.WithValue(r.Context(), accessKey{}, a)))
		a.note(func(a *access) {
			logger.LogAttrs(r.Context(), slog.LevelInfo, "request", slog.String("request", a.id),
				slog.String("path", r.URL.Path), slog.Int("status", recorder.status), slog.String("user", a.user),
				slog.String("method", a.method), slog.String("tool", a.tool), slog.String("outcome", string(a.outcome)),
				slog.Duration("duration", time.Since(start)))
		})
	})
}

type statusRecorder struct {
	http.ResponseWriter
	status int
}

func (r *statusRecorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

// Unwrap lets an http.ResponseController flush a stream.
func (r *statusRecorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }
