package upstream

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/joinery-mcp/joinery/internal/text/clip"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

var codes = map[int]runtime.Code{
	http.StatusBadRequest:            runtime.InvalidArguments,
	http.StatusUnprocessableEntity:   runtime.InvalidArguments,
	http.StatusUnauthorized:          runtime.Forbidden,
	http.StatusForbidden:             runtime.Forbidden,
	http.StatusNotFound:              runtime.NotFound,
	http.StatusGone:                  runtime.NotFound,
	http.StatusConflict:              runtime.RevisionConflict,
	http.StatusPreconditionFailed:    runtime.RevisionConflict,
	http.StatusPreconditionRequired:  runtime.RevisionRequired,
	http.StatusRequestEntityTooLarge: runtime.ResourceLimit,
	http.StatusRequestURITooLong:     runtime.ResourceLimit,
	http.StatusTooManyRequests:       runtime.RateLimited,
	http.StatusMethodNotAllowed:      runtime.Unsupported,
	http.StatusNotImplemented:        runtime.Unsupported,
}

// longestMessage bounds what is repeated of an error's body.
const longestMessage = 2000

// failure returns the error that a reply stands for, or nil.
func (c *call) failure(r *reply) *runtime.Error {
	if r.status < http.StatusMultipleChoices || c.redirectIsResult(r) {
		return nil
	}
	e := runtime.Errorf(cmp.Or(codes[r.status], runtime.UpstreamError), "%s", strings.TrimSpace(
		fmt.Sprintf("the API answered %d %s", r.status, http.StatusText(r.status))))
	e.Details = map[string]any{"status": number(r.status)}
	switch {
	case !c.reads() && slices.Contains([]int{http.StatusFound, http.StatusBadGateway, http.StatusGatewayTimeout}, r.status):
		e.Code, e.Message = runtime.OutcomeUnknown, e.Message+" (check whether the request took effect before repeating it)"
	case r.status == http.StatusUnauthorized:
		e.Message += " (the credential for the API is missing or refused; the operator sets it)"
	case r.status == http.StatusServiceUnavailable, r.status == http.StatusRequestTimeout,
		r.status >= http.StatusInternalServerError && c.reads() && e.Code == runtime.UpstreamError:
		e.Retryable = true
	}
	if location := r.header.Get("Location"); location != "" && r.status < http.StatusBadRequest {
		e.Message += ", a redirect that is not followed, to " + clip.Text(c.redactText(location), longestMessage)
	}
	if wait := retryAfter(r.header); wait > 0 {
		seconds := int(math.Ceil(wait.Seconds()))
		e.Message += fmt.Sprintf(" (wait %d seconds)", seconds)
		e.Details["retryAfterSeconds"] = number(seconds)
	}
	said, _ := decodeText(r.header, c.redact(r.body, shortestInMessage))
	if body, err := jsonvalue.Decode([]byte(said)); err == nil {
		// Written again, a secret has none of the escapes that could hide it.
		whole := c.redactText(jsonText(body))
		said = cmp.Or(c.redactText(message(body)), whole)
		if len(whole) <= longestMessage && whole != said {
			e.Details["body"], _ = jsonvalue.Decode([]byte(whole))
		}
	}
	said = strings.TrimSpace(said)
	if said != "" {
		e.Message += ": " + clip.Text(said, longestMessage)
	}
	return e
}

// redirectIsResult reports whether a redirect is itself the answer: nothing has changed,
// a write has its result elsewhere, or so has a download.
func (c *call) redirectIsResult(r *reply) bool {
	return r.status == http.StatusNotModified || r.status == http.StatusSeeOther && !c.reads() ||
		r.status < http.StatusBadRequest && c.reads() && c.route.Reply.Kind == spec.ReplyRaw
}

// message finds the API's own words in an error's body.
func message(body any) string {
	switch body := body.(type) {
	case string:
		return body
	case []any:
		var all []string
		for _, item := range body {
			if said := message(item); said != "" {
				all = append(all, said)
			}
		}
		return strings.Join(all, "; ")
	case map[string]any:
		for _, key := range []string{"message", "detail", "error_description", "msg", "error", "errors", "title"} {
			if said := message(body[key]); said != "" {
				return said
			}
		}
	}
	return ""
}

func number(n int) json.Number { return json.Number(strconv.Itoa(n)) }
