// Package sample finds instances of a schema: varied ones for property tests,
// and small ones as proof. It also proves that a schema has none, which is how
// one schema is shown to lie within another. It may import schema, jsonvalue
// and validate.
//
// A schema becomes a formula over simple constraints. The search picks a type,
// builds a value from the constraints that must hold, and splits on a choice
// only when that value fails it.
package sample

import (
	"math/rand/v2"

	"github.com/joinery-mcp/joinery/spec/schema"
)

// An Outcome says how a search ended.
type Outcome int

// The outcomes.
const (
	// None is a proof that the schema admits nothing.
	None Outcome = iota
	// Unknown means that the search gave up.
	Unknown
	// Found comes with an instance.
	Found
)

// A Finder searches among schemas that share definitions, and remembers what it
// learns of them: they must not change. It is not safe for concurrent use.
type Finder struct {
	*formulas
	// random is nil when the smallest instance is wanted.
	random *rand.Rand

	known map[goal]result
	// open holds the depth of each goal being solved, and assumed the least
	// depth of those that the present goal took to have no instance.
	open    map[goal]int
	assumed int

	steps, extras int
}

// The bounds of one search.
const (
	maxSteps   = 50_000
	maxExtras  = 60 // optional members and items in a varied instance
	maxNesting = 5  // depth of such extras
	maxMembers = 20_000
	maxLength  = 1 << 21
)

// New returns a Finder of varied instances. The same seed and calls give the
// same instances.
func New(defs schema.Lookup, seed uint64) *Finder {
	f := Smallest(defs)
	f.random = rand.New(rand.NewPCG(seed, 0))
	return f
}

// Smallest returns a Finder of instances that hold only what they must.
func Smallest(defs schema.Lookup) *Finder {
	return &Finder{formulas: newFormulas(defs), known: map[goal]result{}, open: map[goal]int{}}
}

// Value returns an instance of s as open JSON, if it finds one.
func (f *Finder) Value(s *schema.Schema) (any, bool) {
	value, outcome := f.Find(s)
	return value, outcome == Found
}

// chance is true once in n times, and never for the smallest instance.
func (f *Finder) chance(n int) bool { return f.random != nil && f.random.IntN(n) == 0 }

// extra says whether to add something that the instance does not need.
func (f *Finder) extra() bool {
	if f.random == nil || f.extras >= maxExtras || len(f.open) > maxNesting || f.random.IntN(len(f.open)+3) > 2 || f.chance(4) {
		return false
	}
	f.extras++
	return true
}

func shuffled[T any](f *Finder, list []T) []T {
	if f.random == nil {
		return list
	}
	out := make([]T, len(list))
	for i, j := range f.random.Perm(len(list)) {
		out[i] = list[j]
	}
	return out
}
