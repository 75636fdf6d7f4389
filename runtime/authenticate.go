package runtime

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"time"
)

// ErrUnauthenticated is how an [Authenticator] or a [Directory] refuses a caller,
// who gets 401. Any other error is logged and gives 503.
var ErrUnauthenticated = errors.New("the credential is missing, wrong, expired or revoked")

// An Authenticator turns a request into an identity, or refuses it with
// [ErrUnauthenticated]. Set one as [Config.Authenticate].
type Authenticator func(*http.Request) (Identity, error)

// Or tries next for requests that a refuses. A nil a refuses all.
func (a Authenticator) Or(next Authenticator) Authenticator {
	if a == nil {
		return next
	}
	return func(r *http.Request) (Identity, error) {
		id, err := a(r)
		if errors.Is(err, ErrUnauthenticated) {
			return next(r)
		}
		return id, err
	}
}

// BearerToken returns the request's bearer token, or "".
func BearerToken(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// Anonymous gives every caller on this machine the roles and tenant of id, and
// no user. It refuses what came over the network or through a proxy.
func Anonymous(id Identity) Authenticator {
	id.User = ""
	return func(r *http.Request) (Identity, error) {
		if !IsLoopback(r.RemoteAddr) || !IsLoopback(r.Host) || r.Header.Get("Forwarded") != "" || r.Header.Get("X-Forwarded-For") != "" {
			return Identity{}, ErrUnauthenticated
		}
		return id, nil
	}
}

// Cached remembers up to size of a's identities for ttl. The cache key is the
// named headers, and a is shown nothing else of the request, so one caller never
// gets another's identity. A revoked key works until its entry expires. Refusals are not kept.
func (a Authenticator) Cached(size int, ttl time.Duration, headers ...string) Authenticator {
	type entry struct {
		id      Identity
		expires time.Time
	}
	var mu sync.Mutex
	entries := map[[sha256.Size]byte]entry{}
	return func(r *http.Request) (Identity, error) {
		shown := http.Header{}
		for _, name := range headers {
			shown[http.CanonicalHeaderKey(name)] = r.Header.Values(name)
		}
		key := sha256.Sum256(fmt.Appendf(nil, "%q", shown))
		mu.Lock()
		kept := entries[key]
		mu.Unlock()
		if time.Now().Before(kept.expires) {
			return kept.id, nil
		}
		id, err := a((&http.Request{Header: shown}).WithContext(r.Context()))
		if err != nil {
			return Identity{}, err
		}
		mu.Lock()
		defer mu.Unlock()
		entries[key] = entry{id, time.Now().Add(ttl)}
		for other := range entries { // evicts at random
			if len(entries) <= size {
				break
			}
			delete(entries, other)
		}
		return id, nil
	}
}

// IsLoopback reports whether a host, with or without a port, is this machine.
func IsLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	ip, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && ip.IsLoopback()
}
