package released

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/joinery-mcp/joinery/internal/testenv"
)

func (s server) ready(t *testing.T) bool {
	t.Helper()
	status, _ := s.post(t, "/readyz", "", formType, "")
	return status == http.StatusOK
}

// A limit on the size of the server's files stands in for the end of the disk.
func TestAFullDiskStopsWritesUntilThereIsRoom(t *testing.T) {
	t.Parallel()
	admin := readAnswers[storeAnswers](t, "sqlite").Tokens["admin"]
	cmd := command(t, copySQLite(t, "sqlite"), "serve", "--listen", "127.0.0.1:0")
	s := server{testenv.Start(t, cmd).URL}
	var unlimited unix.Rlimit
	must(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &unlimited))
	limitFiles := func(bytes uint64) {
		must(t, unix.Prlimit(cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unlimited.Max}, nil))
	}
	note := fmt.Sprintf(`{"object":{"_id":"long","itemtype":"note","name":"Long","content":%q}}`, strings.Repeat("-", 2<<20))
	readyAtFirst := s.ready(t)

	limitFiles(3 << 20)
	_, refusal := s.post(t, "/mcp", admin, "application/json", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"saveObject","arguments":`+note+`}}`)
	found, readyWhileFull := s.call(t, admin, "search", `{"ids":["long","acme"],"countOnly":true}`), s.ready(t)
	limitFiles(unlimited.Cur)

	if text := string(refusal); !strings.Contains(text, "upstream_error") || !strings.Contains(text, "disk is full, or refuses writes, and nothing was written") {
		t.Errorf("the write gives %.500s", text)
	}
	wantSameJSON(t, found, []byte(`{"items":[],"count":1}`))
	if readyAgain := s.ready(t); !readyAtFirst || readyWhileFull || !readyAgain {
		t.Errorf("ready at first: %t, while full: %t, with room again: %t", readyAtFirst, readyWhileFull, readyAgain)
	}
	s.call(t, admin, "saveObject", note)
}
