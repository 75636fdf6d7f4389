// Command helpdesk shows hand-written tools, mounted in an existing web
// application that has its own API keys.
package main

//go:generate go run github.com/joinery-mcp/joinery/cmd/joinery generate

import (
	"crypto/sha256"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/joinery-mcp/joinery/runtime"
)

// keys holds identities by the hash of their API key.
type keys map[[sha256.Size]byte]runtime.Identity

func (k keys) authenticate(r *http.Request) (runtime.Identity, error) {
	id, ok := k[sha256.Sum256([]byte(r.Header.Get("X-Api-Key")))]
	if !ok {
		return runtime.Identity{}, runtime.ErrUnauthenticated
	}
	return id, nil
}

func application(known keys) (http.Handler, error) {
	config := newConfig()
	config.Authenticate = runtime.Authenticator(known.authenticate).Cached(1000, time.Minute, "X-Api-Key")
	config.Stateful = true
	server, err := runtime.New(config)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("/agents", server.Endpoint("/mcp"))
	mux.Handle("/agents/read", server.Endpoint("/mcp/read"))
	return mux, nil
}

func main() {
	key := os.Getenv("HELPDESK_KEY")
	if key == "" {
		log.Fatal("set HELPDESK_KEY to the API key to accept")
	}
	handler, err := application(keys{sha256.Sum256([]byte(key)): {User: "admin", Roles: []string{"admin"}, Tenant: "support"}})
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(http.ListenAndServe("127.0.0.1:8765", handler))
}
