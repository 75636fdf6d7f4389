package joetools

import (
	"encoding/json"
	"net/http"
	"slices"

	"github.com/joinery-mcp/joinery/spec"
)

// legacyAdvice recognises a client of JOE's legacy route, where a tool's name is the method.
func legacyAdvice(contracts *spec.Contracts) func(*http.Request, []byte) string {
	tools := contracts.ToolNames()
	return func(r *http.Request, body []byte) string {
		if r.Header.Get("Mcp-Protocol-Version") != "" {
			return ""
		}
		var message struct{ Method string }
		_ = json.Unmarshal(body, &message) // a method of another type stays empty
		if message.Method == "initialize" || message.Method == "ping" || !slices.Contains(tools, message.Method) {
			return ""
		}
		return `a tool is not a method here; send "tools/call" with the params {name, arguments}`
	}
}
