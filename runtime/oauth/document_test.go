package oauth_test

import (
	"context"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/joinery-mcp/joinery/internal/oauthtest"
	"github.com/joinery-mcp/joinery/runtime/internal/oauthclient"
	"github.com/joinery-mcp/joinery/runtime/internal/table"
	"github.com/joinery-mcp/joinery/runtime/internal/webtest"
	"github.com/joinery-mcp/joinery/runtime/oauth"
)

// documentURL has the name on httptest's certificate. It is never looked up.
const documentURL = "https://example.com/client.json"

// A publisher is a loopback server that stands in for the whole network: names
// resolve to what the test says, and every dial, to any address, reaches it.
type publisher struct {
	oauthclient.Network
	dials atomic.Int32
}

func publish(t *testing.T, handler http.HandlerFunc, addresses ...string) *publisher {
	t.Helper()
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	p := new(publisher)
	p.RootCAs = x509.NewCertPool()
	p.RootCAs.AddCert(server.Certificate())
	p.Lookup = func(context.Context, string, string) (addrs []netip.Addr, _ error) {
		for _, address := range addresses {
			addrs = append(addrs, netip.MustParseAddr(address))
		}
		return addrs, nil
	}
	p.Dial = func(ctx context.Context, _, _ string) (net.Conn, error) {
		p.dials.Add(1)
		return new(net.Dialer).DialContext(ctx, "tcp", server.Listener.Addr().String())
	}
	return p
}

const publicAddress = "203.0.113.5"

func document(redirectURI, more string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"client_id":%q,"client_name":"Published\u202e assistant","redirect_uris":[%q]%s}`, documentURL, redirectURI, more)
	}
}

func (p *publisher) flow(t *testing.T) (*oauthtest.Flow, table.Table[oauthclient.Client]) {
	t.Helper()
	cfg, state := webtest.Config(t), webtest.State(t)
	server, err := oauth.New(cfg, state, oauth.Options{})
	if err != nil {
		t.Fatal(err)
	}
	server.FetchDocumentsOver(p.Network)
	f := oauthtest.New(t, "ada", webtest.Password, webtest.Serve(t, cfg, server.Mount).URL)
	f.ClientID = documentURL
	return f, table.Table[oauthclient.Client]{State: state, Kind: "client"}
}

func TestADocumentLikeChatGPTsLinksWithOneFetch(t *testing.T) {
	p := publish(t, document(oauthtest.RedirectURI, `,"token_endpoint_auth_method":"private_key_jwt",
		"token_endpoint_auth_methods_supported":["private_key_jwt","none"],"grant_types":["authorization_code","urn:unknown"]`), publicAddress)
	f, _ := p.flow(t)

	access, _ := f.Link("read")

	f.Want(f.Call(access, "whoami", "{}"), http.StatusOK, `"user":"ada"`)
	f.Want(f.Get(f.Request()), http.StatusOK, "Published assistant", "example.com", "https://assistant.test")
	f.Want(f.Get(f.Request("redirect_uri", "https://other.test/")), http.StatusBadRequest)
	if p.dials.Load() != 1 {
		t.Errorf("%d fetches, want 1", p.dials.Load())
	}
}

func TestPrivateAddressesAreNeverDialled(t *testing.T) {
	state := webtest.State(t)
	for _, addresses := range []string{
		"127.0.0.1", "::1", "0.0.0.0", "10.1.2.3", "172.16.0.9", "192.168.1.1", "169.254.1.1", "100.64.0.1", "224.0.0.1",
		"fd00::1", "fe80::1", "::ffff:10.1.2.3", "64:ff9b::a01:203", "2002:a01:203::1", publicAddress + " 10.1.2.3", "",
	} {
		p := publish(t, document(oauthtest.RedirectURI, ""), strings.Fields(addresses)...)

		_, err := oauthclient.New(state, p.Network).Current(t.Context(), documentURL, func() error { return nil })

		if err == nil || p.dials.Load() != 0 {
			t.Errorf("%q: %d dials, error %v", addresses, p.dials.Load(), err)
		}
	}
}

func TestBadDocumentsAreRefused(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"without a redirect": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/moved.json", http.StatusFound) },
		"larger than":        document(oauthtest.RedirectURI, `,"padding":"`+strings.Repeat("x", oauthclient.MaxBytes)+`"`),
		"not a JSON object":  func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") },
		"is not the doc":     document(oauthtest.RedirectURI, `,"client_id":"https://other.test/client.json"`),
		"usable redirect":    document("javascript:alert(1)", ""),
		"method none":        document(oauthtest.RedirectURI, `,"token_endpoint_auth_method":"client_secret_post"`),
	} {
		p := publish(t, handler, publicAddress)
		f, _ := p.flow(t)

		f.Want(f.Get(f.Request()), http.StatusBadRequest, want)

		if p.dials.Load() != 1 {
			t.Errorf("%s: %d dials, want 1", want, p.dials.Load())
		}
	}
}

func TestBadDocumentURLsAreNotFetched(t *testing.T) {
	p := publish(t, document(oauthtest.RedirectURI, ""), publicAddress)
	f, _ := p.flow(t)

	for _, id := range []string{"http://example.com/c.json", "https://example.com", "https://example.com/a/../c.json", "https://u@example.com/c.json", documentURL + "#x"} {
		f.Want(f.Get(f.Request("client_id", id)), http.StatusBadRequest, "must use https")
	}

	if p.dials.Load() != 0 {
		t.Errorf("%d dials, want none", p.dials.Load())
	}
}

func TestTheLastGoodDocumentBridgesAShortOutage(t *testing.T) {
	var down atomic.Bool
	p := publish(t, func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			http.NotFound(w, r)
			return
		}
		document(oauthtest.RedirectURI, "")(w, r)
	}, publicAddress)
	f, clients := p.flow(t)
	_, refresh := f.Link("read")
	down.Store(true)

	for age, status := range map[time.Duration]int{time.Hour: http.StatusOK, 48 * time.Hour: http.StatusBadRequest} {
		if err := clients.Update(t.Context(), table.Hash(documentURL), func(row *table.Row[oauthclient.Client]) error {
			row.Value.FreshUntil = time.Now().Add(-age)
			return nil
		}); err != nil {
			t.Fatal(err)
		}
		f.Want(f.Get(f.Request()), status)
	}
	f.Want(f.Refresh(refresh), http.StatusOK)
}
