package runtime

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// IsLoopback reports whether a host, with or without a port, is this machine.
func IsLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	ip, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && ip.IsLoopback()
}

// AllowsHost reports whether the request names this server. A page whose own
// name was pointed at 127.0.0.1 does not.
func (s *Server) AllowsHost(r *http.Request) bool {
	if IsLoopback(r.Host) {
		return true
	}
	if s.public != nil {
		return strings.EqualFold((&url.URL{Host: r.Host}).Hostname(), s.public.Hostname())
	}
	local, ok := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	return !ok || !IsLoopback(local.String())
}

// admitOrigin answers, and returns false for, a request with a foreign Host or
// Origin, and a browser's preflight.
func (s *Server) admitOrigin(w http.ResponseWriter, r *http.Request) bool {
	if !s.AllowsHost(r) {
		refuse(w, http.StatusForbidden, refusedCode, "the Host header does not name this server; behind a proxy or tunnel, set --public-url")
		return false
	}
	origin := r.Header.Get("Origin")
	_, host, _ := strings.Cut(origin, "://")
	switch {
	case origin == "" || host == r.Host || s.public != nil && origin == s.public.Scheme+"://"+s.public.Host:
		return true
	case !slices.Contains(s.config.Origins, origin):
		refuse(w, http.StatusForbidden, refusedCode, "this Origin may not call the server; its operator can allow it with --origin")
		return false
	}
	h := w.Header()
	h.Add("Vary", "Origin")
	h.Set("Access-Control-Allow-Origin", origin)
	h.Set("Access-Control-Expose-Headers", "Mcp-Session-Id, WWW-Authenticate")
	if r.Method != http.MethodOptions {
		return true
	}
	h.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
	h.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	w.WriteHeader(http.StatusNoContent)
	return false
}
