package oauthclient

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/runtime/internal/table"
)

const (
	shortestCache = time.Minute
	usualCache    = time.Hour
	longestCache  = 24 * time.Hour
	// staleTime is how long the last good document stands in for one that cannot be fetched.
	staleTime = 24 * time.Hour
)

// Current returns a client, and first fetches its metadata document if that is
// due and admit allows it.
func (cs *Clients) Current(ctx context.Context, id string, admit func() error) (Client, error) {
	last, err := cs.Known(ctx, id)
	if _, unknown := errors.AsType[*Refusal](err); err != nil && !unknown || !strings.Contains(id, ":") || time.Now().Before(last.FreshUntil) {
		return last, err
	}
	if err := admit(); err != nil {
		return Client{}, err
	}
	data, cache, err := cs.fetch(ctx, id)
	if err != nil {
		if time.Since(last.FreshUntil) < staleTime {
			return last, nil
		}
		return Client{}, err
	}
	metadata, err := readDocument(id, data)
	if err != nil {
		return Client{}, err
	}
	c := Client{Metadata: metadata, FreshUntil: time.Now().Add(cache)}
	return c, cs.table.Update(ctx, table.Hash(id), func(row *table.Row[Client]) error {
		row.Value = c
		if row.Version == 0 || !row.Expires.IsZero() {
			row.Expires = c.FreshUntil.Add(staleTime)
		}
		return nil
	})
}

func (cs *Clients) fetch(ctx context.Context, id string) (data []byte, cache time.Duration, _ error) {
	u, ok := plainURL(id)
	if !ok || u.Scheme != "https" || u.Hostname() == "" || len(u.Path) < 2 || path.Clean(u.Path) != strings.TrimSuffix(u.Path, "/") {
		return nil, 0, refuse("a client id that is a URL must use https and have an ASCII host and a path, with no dot segment, user or fragment")
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, id, nil)
	if err != nil {
		return nil, 0, err
	}
	req.Header.Set("Accept", "application/json")
	resp, err := cs.http.Do(req)
	if err != nil {
		// One answer for every cause, so that it maps no private network.
		return nil, 0, errors.Join(refuse("the client's metadata document cannot be fetched from a public address"), err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, 0, refuse("the client's metadata document answered with status %d; it must answer 200, without a redirect", resp.StatusCode)
	}
	if data, err = io.ReadAll(io.LimitReader(resp.Body, MaxBytes+1)); err != nil || len(data) > MaxBytes {
		return nil, 0, refuse("the client's metadata document is cut short, or larger than %d bytes", MaxBytes)
	}
	return data, cacheTime(resp.Header.Get("Cache-Control")), nil
}

func readDocument(id string, data []byte) (Metadata, error) {
	var doc struct {
		Metadata
		// ChatGPT prefers a signed assertion, and lists "none" only here.
		AuthMethods []string `json:"token_endpoint_auth_methods_supported"`
	}
	if err := json.Unmarshal(data, &doc); err != nil {
		return Metadata{}, refuse("the client's metadata document is not a JSON object of client metadata")
	}
	m := Metadata{ID: id, Name: cleanName(doc.Name), RedirectURIs: slices.DeleteFunc(doc.RedirectURIs, UnsafeRedirect), AuthMethod: Public}
	switch {
	case doc.ID != id:
		return m, refuse("the client_id in the client's metadata document is not the document's URL")
	case m.Name == "" || len(m.RedirectURIs) == 0:
		return m, refuse("the client's metadata document needs a client_name and usable redirect_uris")
	case doc.AuthMethod != "" && doc.AuthMethod != Public && !slices.Contains(doc.AuthMethods, Public):
		return m, refuse("the client's metadata document does not offer the authentication method none")
	}
	return m, nil
}

func cacheTime(control string) time.Duration {
	cache := usualCache
	for directive := range strings.SplitSeq(strings.ToLower(control), ",") {
		switch name, value, _ := strings.Cut(strings.TrimSpace(directive), "="); name {
		case "no-store", "no-cache":
			return shortestCache
		case "max-age":
			seconds, _ := strconv.ParseInt(value, 10, 32)
			cache = time.Duration(seconds) * time.Second
		}
	}
	return min(max(cache, shortestCache), longestCache)
}
