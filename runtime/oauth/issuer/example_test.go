package issuer_test

import (
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"

	"github.com/joinery-mcp/joinery/examples/helpdesk/generated/helpdesk"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/oauth/issuer"
)

// startProvider stands for your identity provider. It publishes one key, and has
// issued one token with it.
func startProvider(claims jwt.MapClaims) (idp *httptest.Server, token string) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		panic(err)
	}
	idp = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path == "/keys" {
			fmt.Fprintf(w, `{"keys":[{"kty":"OKP","crv":"Ed25519","x":%q}]}`, base64.RawURLEncoding.EncodeToString(public))
		} else {
			fmt.Fprintf(w, `{"issuer":"http://%s","jwks_uri":"http://%[1]s/keys"}`, r.Host)
		}
	}))
	claims["iss"], claims["exp"] = idp.URL, time.Now().Add(time.Hour).Unix()
	token, err = jwt.NewWithClaims(jwt.SigningMethodEdDSA, claims).SignedString(private)
	if err != nil {
		panic(err)
	}
	return idp, token
}

// The provider's group Support may read, so its members see only the tools that do.
func Example() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	idp, token := startProvider(jwt.MapClaims{"sub": "ann", "aud": "helpdesk", "groups": []string{"Support"}})
	defer idp.Close()

	cfg := helpdesk.New(nil)
	verifier, err := issuer.New(ctx, cfg, issuer.Options{
		URL: idp.URL, Audience: "helpdesk", RolesClaim: "groups", RoleMap: map[string]string{"Support": "viewer"},
	})
	if err != nil {
		panic(err)
	}
	server, err := runtime.New(cfg)
	if err != nil {
		panic(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/", server)
	verifier.Mount(server, mux)
	site := httptest.NewServer(mux)
	defer site.Close()

	withToken := oauth2.NewClient(ctx, oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token}))
	client := mcp.NewClient(&mcp.Implementation{Name: "assistant"}, nil)
	session, err := client.Connect(ctx, &mcp.StreamableClientTransport{Endpoint: site.URL + "/mcp", HTTPClient: withToken}, nil)
	if err != nil {
		panic(err)
	}
	defer session.Close()
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			panic(err)
		}
		fmt.Println(tool.Name)
	}
	// Output:
	// chart_tickets
	// get_ticket
}
