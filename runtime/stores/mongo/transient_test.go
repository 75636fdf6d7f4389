package mongo

import (
	"errors"
	"testing"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/joinery-mcp/joinery/runtime/stores"
)

func TestAnAbortForCachePressureStoredNothingAndIsTriedAgain(t *testing.T) {
	aborted := mongo.CommandError{Code: 365, Name: "TemporarilyUnavailable"}

	if got := failure(t.Context(), aborted); !isTransient(aborted) || !errors.Is(got, stores.ErrUnavailable) {
		t.Errorf("got %v", got)
	}
}
