package runtime

import (
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/rs/cors"
)

// hosts judges the Host and Origin of requests.
type hosts struct {
	// public is nil without a public URL.
	public  *url.URL
	origins []string
}

func newHosts(config *Config) (*hosts, error) {
	h := &hosts{origins: config.Origins}
	if config.PublicURL == "" {
		return h, nil
	}
	public, err := url.Parse(config.PublicURL)
	if err != nil || public.Host == "" || public.Scheme != "http" && public.Scheme != "https" {
		return nil, errors.New("the public URL is not of the form https://host")
	}
	h.public = public
	return h, nil
}

func (h *hosts) allows(r *http.Request) bool {
	if IsLoopback(r.Host) {
		return true
	}
	if h.public != nil {
		return strings.EqualFold((&url.URL{Host: r.Host}).Hostname(), h.public.Hostname())
	}
	local, ok := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	return !ok || !IsLoopback(local.String())
}

// crossOrigin is for origins that admit has found in the list.
var crossOrigin = cors.New(cors.Options{
	AllowOriginFunc: func(string) bool { return true },
	AllowedMethods:  []string{http.MethodGet, http.MethodPost, http.MethodDelete},
	AllowedHeaders:  []string{"*"},
	ExposedHeaders:  []string{"Mcp-Session-Id", "WWW-Authenticate"},
})

// admit passes a request on to next, unless its Host or Origin is foreign or it is
// a browser's preflight.
func (h *hosts) admit(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
	origin := r.Header.Get("Origin")
	_, host, _ := strings.Cut(origin, "://")
	switch {
	case !h.allows(r):
		refuse(w, http.StatusForbidden, refusedCode, "the Host header does not name this server; behind a proxy or tunnel, set --public-url")
	case origin == "" || host == r.Host || h.public != nil && origin == h.public.Scheme+"://"+h.public.Host:
		next(w, r)
	case slices.Contains(h.origins, origin):
		crossOrigin.ServeHTTP(w, r, next)
	default:
		refuse(w, http.StatusForbidden, refusedCode, "this Origin may not call the server; its operator can allow it with --origin")
	}
}
