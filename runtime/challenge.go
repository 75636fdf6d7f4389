package runtime

import (
	"encoding/json"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/spec"
)

// signIn returns the challenge of a 401.
func (e *endpoint) signIn(r *http.Request) string {
	problem := ""
	if BearerToken(r) != "" {
		problem = "invalid_token"
	}
	switch challenge := e.wiring.Challenge; {
	case challenge != nil:
		return challenge.Header(r, e.Path, problem, nil)
	case problem != "":
		return `Bearer error="invalid_token"`
	}
	return "Bearer"
}

// stepUp names the scopes already held too, since a client may replace them. A
// call in a session has no request of its own.
func (e *endpoint) stepUp(r *http.Request, id Identity, needed spec.Effect) string {
	if r == nil {
		r = &http.Request{Header: http.Header{}}
	}
	return e.wiring.Challenge.Header(r, e.Path, "insufficient_scope", append(slices.Clone(id.Scopes), needed))
}

// challengeResult adds the challenge to a refusal from the call path, such as
// that of a delete inside a plan. A reply that has not begun also becomes a 403.
func (e *endpoint) challengeResult(result *mcp.CallToolResult, from *delivery, id Identity, needed spec.Effect) {
	challenge := e.stepUp(from.http, id, needed)
	result.Meta["mcp/www_authenticate"] = []string{challenge}
	if from.reply != nil && !e.wiring.Challenge.InResult(from.http) {
		from.reply.Forbid(challenge)
	}
}

// admitScope answers 403, and returns false, for a call that more scope would
// allow. It only words the refusal: the call path is what enforces scopes.
func (e *endpoint) admitScope(w http.ResponseWriter, r *http.Request, id Identity, body []byte) bool {
	challenge := e.wiring.Challenge
	if challenge == nil || id.HasScope(spec.Destructive) || challenge.InResult(r) {
		return true
	}
	var message struct {
		Method string
		Params struct {
			Name      string
			Arguments struct{ Name string }
		}
	}
	_ = json.Unmarshal(body, &message) // members of other types stay empty
	name := message.Params.Name
	if name == spec.CallWriteTool && e.searchTool(name) != nil {
		name = message.Params.Arguments.Name
	}
	if message.Method != "tools/call" {
		return true
	}
	ctx, c := e.begin(r.Context(), id)
	tool, _ := e.contractOf(ctx, name) // the call path reports an error
	if tool == nil || id.HasScope(tool.Effect) || c.mayUse(ctx, tool) != nil {
		return true
	}
	c.caller.toolName = name
	c.audit(ctx, Forbidden)
	w.Header().Set("WWW-Authenticate", e.stepUp(r, id, tool.Effect))
	refuse(w, http.StatusForbidden, refusedCode, "insufficient_scope: this connection lacks the scope "+string(tool.Effect))
	return false
}
