package runtime

import (
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/internal/text/clip"
	"github.com/joinery-mcp/joinery/runtime/internal/sdk"
	"github.com/joinery-mcp/joinery/runtime/internal/view"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

func (c *call) fit(output *view.Checker, value map[string]any) map[string]any {
	const named = 1000
	leftOut, faults := output.Fit(value, output.Validator)
	if len(leftOut) > 0 {
		c.caller.Warn("left out, because the contract does not describe the value: %s", clip.Text(strings.Join(leftOut, ", "), named))
	}
	if len(faults) > 0 {
		c.caller.Warn("the result does not fit its contract: %v", faults[0])
	}
	return value
}

// result puts a handler's output on the wire.
func (c *call) result(output any, reply *sdk.Reply) (*mcp.CallToolResult, error) {
	data, err := jsonvalue.Encode(output)
	if err != nil {
		return nil, err
	}
	if len(data) > c.config.Limits.ResultBytes {
		if !c.writes() {
			return nil, Errorf(ResourceLimit, "the result has %d bytes and passes the result size limit of %d; ask for a smaller page or less depth, or search for fewer fields",
				len(data), c.config.Limits.ResultBytes)
		}
		if data, err = c.shrink(output); err != nil {
			return nil, err
		}
	}
	e := c.caller.extras
	e.mu.Lock()
	defer e.mu.Unlock()
	text := e.text
	if text == nil {
		text = new(reply.Text(data))
	}
	content := []mcp.Content{&mcp.TextContent{Text: *text}}
	if len(e.warnings) > 0 {
		content = append(content, &mcp.TextContent{Text: "Warnings:\n- " + strings.Join(e.warnings, "\n- ")})
	}
	return &mcp.CallToolResult{Content: append(content, e.content...), StructuredContent: reply.JSON(data)}, nil
}

// shrink leaves out the largest members that the contract can spare, because a
// write that happened must not be reported as a failure.
func (c *call) shrink(output any) ([]byte, error) {
	checker, err := c.narrowed(c.tool).OutputChecker()
	if err != nil {
		return nil, err
	}
	object, _ := output.(map[string]any)
	sizes, total := map[string]int{}, 0
	for name, member := range object {
		data, _ := jsonvalue.Encode(member) // the whole was encoded just now
		sizes[name], total = len(data), total+len(name)+len(data)
	}
	names := jsonvalue.Keys(object)
	slices.SortStableFunc(names, func(a, b string) int { return sizes[b] - sizes[a] })
	for _, name := range names {
		if total <= c.config.Limits.ResultBytes {
			break
		}
		member := object[name]
		delete(object, name)
		if !checker.Valid(object) {
			object[name] = member
			continue
		}
		total -= sizes[name]
		c.caller.Warn("the call succeeded, but %s is left out: the result passes the result size limit of %d bytes", name, c.config.Limits.ResultBytes)
	}
	return jsonvalue.Encode(object)
}
