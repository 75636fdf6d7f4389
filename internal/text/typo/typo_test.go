package typo_test

import (
	"math/rand/v2"
	"testing"

	"github.com/joinery-mcp/joinery/internal/text/typo"
)

// byDefinition tries every typo at the first letter.
func byDefinition(a, b []rune) int {
	switch {
	case len(a) == 0 || len(b) == 0:
		return len(a) + len(b)
	case a[0] == b[0]:
		return byDefinition(a[1:], b[1:])
	}
	fewest := min(byDefinition(a[1:], b[1:]), byDefinition(a[1:], b), byDefinition(a, b[1:]))
	if len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		fewest = min(fewest, byDefinition(a[2:], b[2:]))
	}
	return fewest + 1
}

func TestCountFollowsItsDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	word := func() []rune {
		letters := make([]rune, random.IntN(8))
		for i := range letters {
			letters[i] = []rune("abé")[random.IntN(3)]
		}
		return letters
	}
	for range 5000 {
		a, b, limit := word(), word(), random.IntN(5)

		got := typo.Count(a, b, limit)

		if want := min(byDefinition(a, b), limit+1); got != want {
			t.Fatalf("Count(%q, %q, %d) = %d, want %d", string(a), string(b), limit, got, want)
		}
	}
}
