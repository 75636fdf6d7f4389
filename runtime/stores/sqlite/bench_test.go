package sqlite_test

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"github.com/joinery-mcp/joinery/runtime/internal/storebench"
)

// JOINERY_BENCH_FILE keeps the store between runs.
func BenchmarkStore(b *testing.B) {
	storebench.Run(b, open(b, cmp.Or(os.Getenv("JOINERY_BENCH_FILE"), filepath.Join(b.TempDir(), "bench.db"))))
}
