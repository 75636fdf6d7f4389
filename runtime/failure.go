package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	goruntime "runtime"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// ErrorKey is the key, in a failed result's _meta, of its Error.
const ErrorKey = "joinery/error"

var errCallTime = errors.New("the call time limit has passed")

// failure decides what the caller learns of err. Interrupted says that a write
// may have been under way.
func (s *Server) failure(ctx context.Context, err error, interrupted bool) *Error {
	failure, ours := errors.AsType[*Error](err)
	ended := ctx.Err() != nil && (errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, errCallTime))
	switch late := errors.Is(context.Cause(ctx), errCallTime); {
	case ours && failure != nil && (failure.Code != Cancelled || !late):
		if failure.Cause != nil {
			s.logError(ctx, failure.Cause)
		}
		return failure
	case late && (ended || ours):
		failure = Errorf(ResourceLimit, "the call passed the call time limit of %s; ask for less at once", s.config.Limits.CallTime)
		if interrupted {
			failure.Message += ", and read before you write again"
		}
		return failure
	case ended:
		return Errorf(Cancelled, "the call was cancelled")
	case errors.Is(err, ErrUnauthenticated):
		return Errorf(Forbidden, "%v", ErrUnauthenticated)
	}
	s.logError(ctx, err)
	return Errorf(Internal, "the server met an error, which is in its log")
}

func (s *Server) logError(ctx context.Context, err error) {
	tool := ""
	if c := CallerFrom(ctx); c != nil {
		tool = c.toolName
	}
	s.config.Logger.ErrorContext(ctx, "a request failed", "request", accessFrom(ctx).id, "tool", tool, "error", redact(fmt.Sprint(err)))
}

func (e *Error) envelope() json.RawMessage {
	wire := *e
	if wire.Diagnostics == nil {
		wire.Diagnostics = []Diagnostic{}
	}
	data, err := jsonvalue.Encode(wire)
	if err != nil { // only Details can fail to encode
		wire.Details = nil
		return wire.envelope()
	}
	return data
}

// result has no structuredContent, which clients would check against the
// schema of a success.
func (e *Error) result() *mcp.CallToolResult {
	envelope := e.envelope()
	content := []mcp.Content{&mcp.TextContent{Text: string(envelope)}}
	if e.Text != "" {
		content = append(content, &mcp.TextContent{Text: e.Text})
	}
	return &mcp.CallToolResult{IsError: true, Content: content, Meta: mcp.Meta{ErrorKey: envelope}}
}

// recoverInto, deferred, turns a panic into an error that names the function and
// line, and no file. The SDK runs handlers where net/http's recovery cannot reach.
func recoverInto(err *error) {
	value := recover()
	if value == nil {
		return
	}
	callers := make([]uintptr, 16)
	frames := goruntime.CallersFrames(callers[:goruntime.Callers(2, callers)])
	frame, more := frames.Next()
	for more && strings.HasPrefix(frame.Function, "runtime.") {
		frame, more = frames.Next()
	}
	*err = fmt.Errorf("panic in %s, line %d: %v", frame.Function, frame.Line, value)
}

var sensitive = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	{regexp.MustCompile(`://[^/\s]*@`), "://…@"},
	{regexp.MustCompile(`(?i)\b(bearer|basic) +[\w.~+/=-]{8,}`), "$1 …"},
	{regexp.MustCompile(`(?i)((?:password|passwd|secret|token|key)"?\s*(?:=|":)\s*"?)[^\s"&,;]+`), "$1…"},
	{regexp.MustCompile(`(^|[\s"'(=])(?:/|[A-Za-z]:\\)(?:[^\s"':/\\]+[/\\])+`), "$1…/"},
}

// redact takes credentials and the folders of paths out of text for the log.
func redact(text string) string {
	for _, s := range sensitive {
		text = s.pattern.ReplaceAllString(text, s.replacement)
	}
	return text
}
