// Petstore serves a small OpenAPI description. Its five operations need no code;
// here one is wrapped, and a tool of our own calls two others.
//
//	JOINERY_UPSTREAM_API_KEY=… go run . serve --upstream http://localhost:8000
package main

//go:generate go run github.com/joinery-mcp/joinery/cmd/joinery generate

import (
	"context"
	"strings"

	"github.com/joinery-mcp/joinery/examples/petstore/generated/petstore"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
	"github.com/joinery-mcp/joinery/runtime/upstream"
)

func main() { cli.Main(newConfig(), sqlite.Part, upstream.Part) }

func newConfig() *runtime.Config {
	return petstore.New(handlers{},
		runtime.Wrap(petstore.CreatePetTool, tidyName),
		runtime.GuardTool(petstore.AdoptPetTool, runtime.SignedIn()),
	)
}

// tidyName runs around the generated handler of create_pet, which is next.
func tidyName(ctx context.Context, in petstore.CreatePetInput, next runtime.Handler[petstore.CreatePetInput, petstore.Pet]) (petstore.Pet, error) {
	in.Body.Name = strings.Join(strings.Fields(in.Body.Name), " ")
	return next(ctx, in)
}

type handlers struct{}

// AdoptPet lets an editor, who has none of the API's tools, order for themselves alone.
func (handlers) AdoptPet(ctx context.Context, in petstore.AdoptPetInput) (petstore.AdoptPetOutput, error) {
	pet, err := runtime.Call(ctx, petstore.GetPetTool, petstore.GetPetInput{ID: in.PetID})
	if err != nil {
		return petstore.AdoptPetOutput{}, err
	}
	if pet.Status == nil || petstore.Status(*pet.Status) != petstore.StatusAvailable {
		return petstore.AdoptPetOutput{}, runtime.Errorf("not_available", "pet %d is not available; choose another", in.PetID)
	}
	order, err := runtime.Call(ctx, petstore.CreateOrderTool, petstore.CreateOrderInput{
		Body: petstore.OrderInput{PetID: in.PetID, Customer: runtime.CallerFrom(ctx).User},
	})
	return petstore.AdoptPetOutput{OrderID: order.ID, PetName: pet.Name}, err
}
