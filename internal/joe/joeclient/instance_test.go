package joeclient_test

import (
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/internal/joe/joeclient"
)

func TestOpenTakesAnAddressAsPeopleWriteIt(t *testing.T) {
	for _, address := range []string{"https://joe.test/a", "https://joe.test/a/", "https://joe.test/a/mcp", "https://joe.test/a/mcp/v2/"} {
		if in, err := joeclient.Open(address); err != nil || in.URL() != "https://joe.test/a" {
			t.Errorf("Open(%q) = %v, %v", address, in, err)
		}
	}
	for _, address := range []string{"", "joe.test:2099", "ftp://joe.test", "https://ann:hunter2@joe.test", "https://joe.test?key=hunter2"} {
		if _, err := joeclient.Open(address); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("Open(%q): %v", address, err)
		}
	}
}
