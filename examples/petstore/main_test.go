package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/joinery-mcp/joinery/examples/petstore/generated/petstore"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/runtime/upstream"
)

// start returns the server, in front of an API that notes the bodies posted to it.
func start(t *testing.T) (*servertest.Server, *[]string) {
	t.Helper()
	t.Setenv("JOINERY_UPSTREAM_API_KEY", "key")
	replies := map[string]string{
		"GET /pets/9007199254740993": `{"id":9007199254740993,"name":"Rex","status":"available"}`,
		"GET /pets/2":                `{"id":2,"name":"Tom","status":"reserved"}`,
		"POST /pets":                 `{"id":3}`,
		"POST /orders":               `{"id":70}`,
	}
	var posted []string
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := replies[r.Method+" "+r.URL.Path]
		if reply == "" || r.Header.Get("X-API-Key") != "key" {
			http.NotFound(w, r)
			return
		}
		if body, _ := io.ReadAll(r.Body); len(body) > 0 {
			posted = append(posted, string(body))
		}
		_, _ = io.WriteString(w, reply)
	}))
	t.Cleanup(api.Close)
	option, err := upstream.Use(upstream.API{URL: api.URL})
	if err != nil {
		t.Fatal(err)
	}
	return servertest.New(t, newConfig().With(option)), &posted
}

func TestTheWrapperTidiesAName(t *testing.T) {
	server, posted := start(t)

	pet, err := servertest.Call(server.User("ada", "admin"), petstore.CreatePetTool, petstore.CreatePetInput{Body: petstore.PetInput{Name: " Mr  Rex "}})

	if err != nil || *pet.ID != 3 || !slices.Equal(*posted, []string{`{"name":"Mr Rex"}`}) {
		t.Errorf("got %v, %v after posting %v", pet, err, *posted)
	}
}

func TestAnEditorAdoptsThroughTwoUpstreamCalls(t *testing.T) {
	server, posted := start(t)

	out, err := servertest.Call(server.User("eve", "editor"), petstore.AdoptPetTool, petstore.AdoptPetInput{PetID: 9007199254740993})

	if err != nil || *out.OrderID != 70 || *out.PetName != "Rex" || !slices.Equal(*posted, []string{`{"customer":"eve","petId":9007199254740993}`}) {
		t.Errorf("got %v, %v after posting %v", out, err, *posted)
	}
}

func TestNothingElseIsOrdered(t *testing.T) {
	server, posted := start(t)
	eve := server.User("eve", "editor")

	codes := []runtime.Code{
		eve.Call("adopt_pet", `{"petId":2}`).Code(),
		eve.Call("adopt_pet", `{"petId":4}`).Code(),
		eve.Call("create_order", `{"body":{"petId":2,"customer":"ada"}}`).Code(),
	}

	if !slices.Equal(codes, []runtime.Code{"not_available", runtime.NotFound, runtime.Forbidden}) || *posted != nil {
		t.Errorf("got %v after posting %v", codes, *posted)
	}
}
