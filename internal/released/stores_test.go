package released

import (
	"encoding/json"
	"net/http"
	"net/url"
	"testing"

	"github.com/joinery-mcp/joinery/internal/testenv"
)

// storeAnswers holds the secrets that the release gave out for a store, and what
// it answered from it.
type storeAnswers struct {
	Tokens                 map[string]string
	User, Password         string
	ClientID, RefreshToken string
	AcmeRevision           string
	Apply                  recordedCall
	Reads                  []recordedCall
}

type recordedCall struct {
	Name, Tool string
	// Token is a key of storeAnswers.Tokens.
	Token             string
	Arguments, Result json.RawMessage
}

func TestStoresAndArchivesStillWork(t *testing.T) {
	for _, c := range []struct {
		name    string
		fixture fixture
		load    func(*testing.T, fixture) string
	}{
		{"SQLite store", "sqlite", copySQLite},
		{"MongoDB store", "mongo", restoreMongo},
		{"SQLite archive into SQLite", "sqlite", importIntoSQLite},
		{"SQLite archive into MongoDB", "sqlite", importIntoMongo},
		{"MongoDB archive into SQLite", "mongo", importIntoSQLite},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			testStore(t, c.load(t, c.fixture), c.fixture)
		})
	}
}

// testStore's subtests share the store, so those that change it come last.
func testStore(t *testing.T, store string, f fixture) {
	released := readAnswers[storeAnswers](t, f)
	admin := released.Tokens["admin"]

	t.Run("it opens whole", func(t *testing.T) { wantWhole(t, store, f) })

	t.Run("the audit prints", func(t *testing.T) {
		printed := testenv.Output(t, command(t, store, "audit", "--format", "json"))

		wantSameJSON(t, []byte(printed), f.read(t, "audit.jsonl"))
	})

	s := serve(t, store)

	for _, read := range released.Reads {
		t.Run(read.Name, func(t *testing.T) {
			result := s.call(t, released.Tokens[read.Token], read.Tool, string(read.Arguments))

			wantSameJSON(t, result, read.Result)
		})
	}

	t.Run("serving leaves it whole", func(t *testing.T) { wantWhole(t, store, f) })

	t.Run("a repeated apply returns its receipt", func(t *testing.T) {
		const projects = `{"itemtype":"project"}`
		apply, before := released.Apply, s.call(t, admin, "search", projects)

		result := s.call(t, released.Tokens[apply.Token], apply.Tool, string(apply.Arguments))

		wantSameJSON(t, result, apply.Result)
		wantSameJSON(t, s.call(t, admin, "search", projects), before)
	})

	t.Run("the account signs in", func(t *testing.T) {
		right, wrong := s.signsIn(t, released.User, released.Password), s.signsIn(t, released.User, "another password")

		if !right || wrong {
			t.Errorf("the right password signs in: %t; a wrong one: %t", right, wrong)
		}
	})

	t.Run("the link refreshes", func(t *testing.T) {
		form := url.Values{"grant_type": {"refresh_token"}, "client_id": {released.ClientID}, "refresh_token": {released.RefreshToken}}

		status, body := s.post(t, "/oauth/token", "", formType, form.Encode())

		var tokens struct {
			Access string `json:"access_token"`
			Scope  string
		}
		if err := json.Unmarshal(body, &tokens); err != nil || status != http.StatusOK || tokens.Scope != "read write" {
			t.Fatalf("status %d: %s", status, body)
		}
		s.call(t, tokens.Access, "getObject", `{"_id":"roof"}`)
	})

	t.Run("a write against a released revision succeeds", func(t *testing.T) {
		s.call(t, admin, "saveObject", `{"object":{"_id":"acme","_rev":"`+released.AcmeRevision+`","name":"Walnut"}}`)

		var found struct{ Items []struct{ Name string } }
		must(t, json.Unmarshal(s.call(t, admin, "search", `{"itemtype":"client","query":{"name":"Walnut"}}`), &found))
		if len(found.Items) != 1 {
			t.Errorf("a filter on the new name finds %+v", found.Items)
		}
		var history struct {
			Items []struct{ After struct{ Name string } }
		}
		must(t, json.Unmarshal(s.call(t, admin, "getHistory", `{"_id":"acme"}`), &history))
		if len(history.Items) != 4 || history.Items[0].After.Name != "Walnut" {
			t.Errorf("want this write before the release's three, got %+v", history.Items)
		}
	})

	t.Run("a deleted record is restored", func(t *testing.T) {
		s.call(t, admin, "restoreObject", `{"_id":"t3"}`)

		wantSameJSON(t, s.call(t, admin, "search", `{"itemtype":"task","query":{"estimateHours":4},"countOnly":true}`), []byte(`{"items":[],"count":1}`))
	})
}
