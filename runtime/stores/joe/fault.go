package joe

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

// Causes of a failed call.
var (
	// ErrRejected says that JOE does not accept the credential.
	ErrRejected = errors.New("JOE rejected the credential")
	// ErrNoRoute says that the instance lacks the route for this kind of credential.
	ErrNoRoute = errors.New("JOE has no such route")
)

// A problem is a way in which a call to JOE fails.
type problem int

const (
	none problem = iota

	// JOE did not run the call.
	unreachable
	rejected
	redirected
	noRoute
	busy
	tooLong

	// JOE ran the call, and answered with an error.
	refused

	// JOE may have run the call.
	slow
	interrupted
	failing
	foreign
	tooLarge
	misshapen
)

// A fault is one failed call. Callers meet it as the cause of a *runtime.Error.
type fault struct {
	problem problem
	route   string
	tool    string
	status  int
	detail  string
	// unsent says that the fault came before the call itself, whatever the problem.
	unsent bool
	cause  error
}

// Error names no host, since callers read it.
func (f *fault) Error() string {
	const doctor = `; its operator can run "doctor --joe URL" to see what is wrong`
	switch f.problem {
	case unreachable:
		return "JOE cannot be reached; try again later, and tell its operator if this lasts"
	case rejected:
		return "JOE rejected your credential; link your account again with a current one"
	case redirected:
		return fmt.Sprintf("JOE answered %s with a redirect (HTTP %d), which is not followed; its operator must give --joe the final address", f.route, f.status)
	case noRoute:
		return fmt.Sprintf("JOE has no route %s (HTTP %d); %s needs JOE 0.11 and an agent token, and %s a password", f.route, f.status, routeV2, routeLegacy)
	case busy:
		return "JOE is refusing calls for now (HTTP 429); wait, then try again"
	case tooLong:
		return fmt.Sprintf("the request for %s is larger than JOE takes (HTTP 413); send or ask for less at once", f.tool)
	case refused:
		return fmt.Sprintf("JOE refused %s: %s", f.tool, f.detail)
	case slow:
		return fmt.Sprintf("JOE did not answer %s within %s; try again later", f.tool, f.detail)
	case interrupted:
		return fmt.Sprintf("the connection to JOE broke during %s; try again later", f.tool)
	case failing:
		return fmt.Sprintf("JOE, or a proxy in front of it, failed with HTTP %d; try again later", f.status)
	case foreign:
		what := strings.Replace(cmp.Or(clip(f.detail), "something else"), "text/html", "an HTML page", 1)
		return fmt.Sprintf("JOE answered with %s (HTTP %d) in place of JSON-RPC, as a sign-in page or a proxy would%s", what, f.status, doctor)
	case tooLarge:
		return fmt.Sprintf("JOE's reply to %s is larger than %d MiB; ask for less", f.tool, maxReply>>20)
	}
	return fmt.Sprintf("JOE's reply to %s is not as assumed: %s%s", f.tool, f.detail, doctor)
}

func (f *fault) Unwrap() []error {
	causes := []error{stores.ErrUnavailable}
	switch f.problem {
	case rejected:
		causes = []error{ErrRejected}
	case noRoute:
		causes = append(causes, ErrNoRoute)
	case tooLarge, tooLong:
		causes = []error{stores.ErrBudget}
	case refused, misshapen:
		causes = nil
	}
	return causes
}

// public returns the fault as callers read it.
func (f *fault) public() *runtime.Error {
	err := runtime.Errorf(runtime.UpstreamError, "%s", f.Error())
	if err.Cause = f; f.cause != nil {
		err.Cause = fmt.Errorf("%w (%s)", f, f.cause.Error()) // the log may name hosts
	}
	switch f.problem {
	case unreachable, busy, slow, interrupted, failing:
		err.Retryable = true
	case tooLarge, tooLong:
		err.Code = runtime.ResourceLimit
	}
	return err
}

func problemIn(err error) problem {
	if f, ok := errors.AsType[*fault](err); ok {
		return f.problem
	}
	return none
}

// mayHaveRun reports whether JOE may have done the work of a call that gave no answer.
func mayHaveRun(err error) bool {
	f, ok := errors.AsType[*fault](err)
	return ok && !f.unsent && f.problem > refused
}

// unexpected reports a reply that breaks an assumption.
func unexpected(tool, format string, args ...any) error {
	return (&fault{problem: misshapen, tool: tool, detail: fmt.Sprintf(format, args...)}).public()
}

// clip keeps the start of text from JOE: a stack trace may follow the first line.
func clip(text string) string {
	const most = 300
	text, _, _ = strings.Cut(strings.TrimSpace(text), "\n")
	return fmt.Sprintf("%.*s", most, text)
}
