package diff

import (
	"math/rand/v2"

	"github.com/joinery-mcp/joinery/spec/schema"
)

// The tests that load real sources import generator, which imports this package.
var (
	Sketch       = sketch
	Compared     = compared
	RequireProof = requireProof
	Encode       = encode
	Edits        = edits
	HintChanged  = hintChanged
)

func (c Change) Where() string { return c.where }

func Edit(random *rand.Rand, s *schema.Schema) *schema.Schema { return maker{random}.edit(s) }
