package released

import (
	"testing"

	"github.com/joinery-mcp/joinery/internal/joe/joetest"
)

// joeAnswers holds what the release was given, and gave out, in front of JOE.
type joeAnswers struct {
	SecretKey, UserID, AgentToken string
	Token, HiveRevision           string
}

func TestAGatewayStoreStillWorks(t *testing.T) {
	t.Parallel()
	const f fixture = "joe"
	released, store := readAnswers[joeAnswers](t, f), copySQLite(t, f)
	instance := joetest.Start(t, joetest.Options{})
	// AddUser would choose a new id, and the token is tied to the old one.
	instance.Seed(joetest.Object{"_id": released.UserID, "itemtype": "user", "name": "ann", "role": "editor", "token": released.AgentToken})
	instance.AddUser(joetest.User{Name: "bob", Role: "editor", Token: "bob-agent-token"})
	instance.Define("beehive", joetest.Summary("name"))
	instance.Seed(joetest.Object{"_id": "b1", "itemtype": "beehive", "name": "By the orchard"})
	s := serve(t, store, "JOINERY_JOE="+instance.URL, "JOINERY_SECRET_KEY="+released.SecretKey)

	t.Run("it opens whole", func(t *testing.T) { wantWhole(t, store, f) })

	t.Run("the token writes as its JOE user, against a released revision", func(t *testing.T) {
		s.call(t, released.Token, "saveObject", `{"object":{"_id":"b1","_rev":"`+released.HiveRevision+`","name":"By the pond"}}`)

		if saves := instance.History(); len(saves) != 1 || saves[0].User != "ann" || saves[0].Record["name"] != "By the pond" {
			t.Errorf("JOE's history is %+v", saves)
		}
	})

	t.Run("only the bound agent token signs in", func(t *testing.T) {
		bound, unbound := s.signsIn(t, "ann", released.AgentToken), s.signsIn(t, "bob", "bob-agent-token")

		if !bound || unbound {
			t.Errorf("the bound token signs in: %t; an unbound one: %t", bound, unbound)
		}
	})
}
