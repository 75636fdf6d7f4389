package joeclient

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/joinery-mcp/joinery/internal/text/clip"
)

// Causes of a failed call.
var (
	// ErrRejected says that JOE does not accept the credential.
	ErrRejected = errors.New("JOE rejected the credential")
	// ErrNoRoute says that the instance lacks the route for this kind of credential.
	ErrNoRoute = errors.New("JOE has no such route")
)

// A Problem is a way in which a call to JOE fails.
type Problem int

// The problems.
const (
	None Problem = iota

	// JOE did not run the call.
	Unreachable
	Rejected
	Redirected
	NoRoute
	Busy
	RequestTooLarge

	// JOE ran the call, and answered with an error.
	Refused

	// JOE may have run the call.
	TimedOut
	Interrupted
	ServerError
	NotJSONRPC
	ReplyTooLarge
	Malformed
)

// A Fault is one failed call.
type Fault struct {
	Problem Problem
	route   string
	tool    string
	Status  int
	detail  string
	// unsent says that the fault came before the call itself, whatever the problem.
	unsent bool
	// Cause may name hosts, so it is for the log alone.
	Cause error
}

// Error names no host, since callers read it.
func (f *Fault) Error() string {
	const doctor = `; its operator can run "doctor --joe URL" to see what is wrong`
	switch f.Problem {
	case Unreachable:
		return "JOE cannot be reached; try again later, and tell its operator if this lasts"
	case Rejected:
		return "JOE rejected your credential; link your account again with a current one"
	case Redirected:
		return fmt.Sprintf("JOE answered %s with a redirect (HTTP %d), which is not followed; its operator must give --joe the final address", f.route, f.Status)
	case NoRoute:
		return fmt.Sprintf("JOE has no route %s (HTTP %d); %s needs JOE 0.11 and an agent token, and %s a password", f.route, f.Status, routeV2, routeLegacy)
	case Busy:
		return "JOE is refusing calls for now (HTTP 429); wait, then try again"
	case RequestTooLarge:
		return fmt.Sprintf("the request for %s is larger than JOE takes (HTTP 413); send or ask for less at once", f.tool)
	case Refused:
		return fmt.Sprintf("JOE refused %s: %s", f.tool, f.detail)
	case TimedOut:
		return fmt.Sprintf("JOE did not answer %s within %s; try again later", f.tool, f.detail)
	case Interrupted:
		return fmt.Sprintf("the connection to JOE broke during %s; try again later", f.tool)
	case ServerError:
		return fmt.Sprintf("JOE, or a proxy in front of it, failed with HTTP %d; try again later", f.Status)
	case NotJSONRPC:
		what := strings.Replace(cmp.Or(firstLine(f.detail), "something else"), "text/html", "an HTML page", 1)
		return fmt.Sprintf("JOE answered with %s (HTTP %d) in place of JSON-RPC, as a sign-in page or a proxy would%s", what, f.Status, doctor)
	case ReplyTooLarge:
		return fmt.Sprintf("JOE's reply to %s is larger than %d MiB; ask for less", f.tool, maxReply>>20)
	}
	return fmt.Sprintf("JOE's reply to %s is not as assumed: %s%s", f.tool, f.detail, doctor)
}

// Is reports whether target is the sentinel of the fault's problem.
func (f *Fault) Is(target error) bool {
	return target == ErrRejected && f.Problem == Rejected || target == ErrNoRoute && f.Problem == NoRoute
}

// ProblemIn returns the problem of the Fault in err, or None.
func ProblemIn(err error) Problem {
	if f, ok := errors.AsType[*Fault](err); ok {
		return f.Problem
	}
	return None
}

// MayHaveRun reports whether JOE may have done the work of a call that gave no answer.
func MayHaveRun(err error) bool {
	f, ok := errors.AsType[*Fault](err)
	return ok && !f.unsent && f.Problem > Refused
}

// Unexpected reports a reply that breaks an assumption.
func Unexpected(tool, format string, args ...any) error {
	return &Fault{Problem: Malformed, tool: tool, detail: fmt.Sprintf(format, args...)}
}

// firstLine keeps the start of text from JOE: a stack trace may follow the first line.
func firstLine(text string) string {
	const most = 300
	text, _, _ = strings.Cut(strings.TrimSpace(text), "\n")
	return clip.Text(text, most)
}
