// Package page is the frame, the style and the defences of every web page that a
// server shows. It may import runtime and protected.
package page

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io/fs"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/protected"
)

var (
	//go:embed frame.html problem.html
	files embed.FS
	//go:embed style.css
	style string
	//go:embed script.js
	script string

	problem = Parse[string](files, "problem.html")
	// The style and script are part of each page, and nothing else may load or run.
	// There is no form-action, which browsers apply to the redirect to a client too.
	contentPolicy = sync.OnceValue(func() string {
		return "default-src 'none'; style-src " + source(style) + "; script-src " + source(script) +
			"; img-src data:; base-uri 'none'; frame-ancestors 'none'"
	})
)

func source(text string) string {
	// A checkout may have given the file CRLF, which a browser hashes as LF.
	sum := sha256.Sum256([]byte(strings.ReplaceAll(text, "\r\n", "\n")))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// A Frame is what surrounds a page. Without Nav, the page is a lone card.
type Frame struct {
	Server, Title string
	// Person and Roles say who is signed in.
	Person string
	Roles  []string
	Nav    []Link
}

// A Link is one entry of the navigation.
type Link struct {
	Text, Path string
	Current    bool
	Count      int
}

// A Page is a template that defines "main", and the type of what it shows.
type Page[T any] struct{ parsed func() *template.Template }

// Parse returns the page in a file, which is read when it is first shown.
func Parse[T any](fsys fs.FS, file string) Page[T] {
	return Page[T]{sync.OnceValue(func() *template.Template {
		frame := template.New("frame.html").Funcs(template.FuncMap{
			"style":   func() template.CSS { return template.CSS(style) },
			"script":  func() template.JS { return template.JS(script) },
			"join":    func(items []string) string { return strings.Join(items, ", ") },
			"utc":     time.Time.UTC,
			"capital": capital,
		})
		return template.Must(template.Must(frame.ParseFS(files, "frame.html")).ParseFS(fsys, file))
	})}
}

// Write sends the page.
func (p Page[T]) Write(w http.ResponseWriter, status int, frame Frame, data T) {
	var body bytes.Buffer
	err := p.parsed().Execute(&body, struct {
		Frame
		Data T
	}{frame, data})
	if err != nil {
		slog.Error("cannot render a page", "error", err)
		http.Error(w, "the page cannot be shown", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = body.WriteTo(w) // a browser that has gone needs no page
}

// Problem sends a page that says what went wrong.
func Problem(w http.ResponseWriter, status int, frame Frame, title, message string) {
	frame.Title = title
	problem.Write(w, status, frame, Sentence(message))
}

// Sentence turns an error's text into a sentence.
func Sentence(text string) string { return capital(strings.TrimSuffix(text, ".")) + "." }

func capital(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}

// Guard refuses foreign hosts, posts from other sites and forms past maxBytes,
// and sets the headers that keep pages private and unframed.
func Guard(server *runtime.Server, res *protected.Resource, maxBytes int, next http.Handler) http.Handler {
	sameSite := http.NewCrossOriginProtection()
	// A proxy may rewrite Host. An empty origin is refused, and trusts nobody.
	_ = sameSite.AddTrustedOrigin(res.Public)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy())
		w.Header().Set("X-Frame-Options", "DENY")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		r.Body = http.MaxBytesReader(w, r.Body, int64(maxBytes))
		frame := Frame{Server: res.Name}
		switch {
		case !server.AllowsHost(r):
			Problem(w, http.StatusForbidden, frame, "Wrong address", "this server does not go by that host name; its operator sets the name with --public-url")
		case sameSite.Check(r) != nil:
			Problem(w, http.StatusForbidden, frame, "Nothing was changed", "the form was sent from another site")
		case r.ParseForm() != nil:
			Problem(w, http.StatusBadRequest, frame, "Nothing was changed", "the request is malformed or too large")
		default:
			next.ServeHTTP(w, r)
		}
	})
}
