package spec

import (
	"regexp"

	"github.com/joinery-mcp/joinery/spec/schema"
)

// A Prompt is a message template that a person picks in a client.
type Prompt struct {
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	// Arguments is a closed object. Clients send each value as a string, which
	// is parsed where the schema allows no string.
	Arguments *schema.Schema `json:"arguments,omitempty"`
	// Text holds {{name}} where an argument's value goes.
	Text string `json:"text,omitempty"`
}

var placeholder = regexp.MustCompile(`\{\{\s*([^{}\s]+)\s*\}\}`)

// Fill returns Text with the value of each placeholder's name in its place. It
// makes one pass, so a value stays text.
func (p Prompt) Fill(value func(name string) string) string {
	return placeholder.ReplaceAllStringFunc(p.Text, func(match string) string {
		return value(placeholder.FindStringSubmatch(match)[1])
	})
}

// Placeholders returns the names that [Prompt.Fill] asks for.
func (p Prompt) Placeholders() (names []string) {
	for _, match := range placeholder.FindAllStringSubmatch(p.Text, -1) {
		names = append(names, match[1])
	}
	return names
}
