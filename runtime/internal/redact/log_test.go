package redact_test

import (
	"testing"

	"github.com/joinery-mcp/joinery/runtime/internal/redact"
)

func TestLogDropsWhatIsNamedLikeACredential(t *testing.T) {
	for text, want := range map[string]string{
		`url=x?smtp_pass=abc&bypass=1`:             `url=x?smtp_pass=…&bypass=1`,
		`{"apiKey_live": "abc", "passenger":"Al"}`: `{"apiKey_live": "…", "passenger":"Al"}`,
		`secret_key_base=a=b token=c`:              `secret_key_base=… token=…`,
	} {
		if got := redact.Log(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
