package upstream

import (
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

var (
	pagingHeader = regexp.MustCompile(`^(link|content-range|(x-)?(wp-)?(total|totalpages|total-.*|.*-total|(next|prev|per)-page|page|page-?(count|size)|pagination-.*|has-?more|(next-)?cursor|(ms-)?continuation(-?token)?))$`)
	link         = regexp.MustCompile(`<([^>]*)>([^<]*)`)
	relNext      = regexp.MustCompile(`(?i);\s*rel\s*=\s*("([^"]*\s)?next(\s[^"]*)?"|next\b)`)
)

// replyMetadata returns what a reply's headers say: "headers", and "nextPage" when a
// Link header leads to one that arguments can ask for.
func (c *call) replyMetadata(r *reply) map[string]any {
	metadata, headers := map[string]any{}, map[string]any{}
	for name, values := range r.header {
		name = strings.ToLower(name)
		moved := name == "location" && r.status != http.StatusOK
		if moved || slices.Contains(c.route.Reply.Headers, name) || pagingHeader.MatchString(name) {
			headers[name] = c.redactText(strings.Join(values, ", "))
		}
	}
	if len(headers) > 0 {
		metadata["headers"] = headers
	}
	for _, match := range link.FindAllStringSubmatch(text(headers["link"]), -1) {
		if next, err := url.Parse(match[1]); err == nil && relNext.MatchString(match[2]) {
			if changes := c.nextPageArguments(r.url.Query(), next.Query()); len(changes) > 0 {
				metadata["nextPage"] = changes
			}
		}
	}
	return metadata
}

// nextPageArguments returns the arguments that turn one query into the next.
func (c *call) nextPageArguments(sent, next url.Values) map[string]any {
	changes := map[string]any{}
	for key, values := range next {
		field := c.queryField(key)
		if field == "" || slices.Equal(values, sent[key]) {
			continue
		}
		property := c.tool.Input.Properties[field]
		if property.Type.Has(schema.Array) {
			continue // a filter that the API spells differently
		}
		changes[field] = values[0]
		if property.Type.Has(schema.Integer|schema.Number) && jsonvalue.IsNumber(values[0]) {
			changes[field] = json.Number(values[0])
		}
	}
	return changes
}

// queryField returns the caller's name for a query parameter, or "".
func (c *call) queryField(key string) string {
	argument := key
	for name, p := range c.route.Parameters {
		if p.In == spec.InQuery && p.Name == key {
			argument = name
		}
	}
	if field := c.field(argument); c.tool.Input.Properties[field] != nil && c.parameter(argument).In == spec.InQuery {
		return field
	}
	return ""
}

var sizeArgument = regexp.MustCompile(`(?i)^\W*(limit|count|size|top|first|(per|max)[_-]?(page|results|items)|page\W*_?(size|limit|len)\W*|fields|select|brief|range|tail_?lines|limit_?bytes)$`)

// narrowingHint says how to ask for a smaller reply.
func (c *call) narrowingHint() string {
	const listed = 8
	var sizes, filters []string
	for _, field := range jsonvalue.Keys(c.tool.Input.Properties) {
		if sizeArgument.MatchString(field) {
			sizes = append(sizes, field)
		} else if !slices.Contains(c.tool.Input.Required, field) && len(filters) < listed {
			filters = append(filters, field)
		}
	}
	switch {
	case sizes != nil:
		return "ask for less with " + strings.Join(sizes, " or ")
	case filters != nil:
		return "narrow the call with an argument such as " + strings.Join(filters, ", ")
	}
	return "this tool has no argument that narrows it, so use one that reads less, or ask the operator to raise the limit"
}
