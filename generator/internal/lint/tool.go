package lint

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/joinery-mcp/joinery/internal/advertise"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// The limits of hosts on one tool.
const (
	maxCursorName   = 60
	maxDescription  = 2048
	maxArgumentText = 1024
)

var (
	hostName     = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]{0,63}$`)
	anthropicKey = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`)
	geminiKey    = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,63}$`)
)

func (l linter) pos(tool *spec.Tool) spec.Pos {
	if tool.Pos.File == "" {
		return l.cfg.Node.PosOf()
	}
	return tool.Pos
}

func (l linter) refusals(tool *spec.Tool) {
	if !hostName.MatchString(tool.Name) {
		l.diags.Errorf(l.pos(tool), "HOST_TOOL_NAME", "OpenAI, Anthropic or Gemini refuses a request with the tool name %q; use at most 64 letters, digits, \"_\" and \"-\", starting with a letter", tool.Name)
	}
	for _, key := range jsonvalue.Keys(advertise.Input(tool, l.server.Defs.Get).Properties) {
		if !anthropicKey.MatchString(key) {
			l.diags.Errorf(l.pos(tool), "HOST_ARGUMENT_KEY", "Anthropic refuses a request with the key %q of %s; rename it, or drop the patternProperties or propertyNames that keep generate from doing so", key, tool.Name)
		}
	}
}

func (l linter) portability(tool *spec.Tool) {
	pos, input := l.pos(tool), advertise.Input(tool, l.server.Defs.Get)
	if n := len(l.server.Name) + len(tool.Name); n > maxCursorName {
		l.diags.Warnf(pos, "CURSOR_NAME_LENGTH", "the names of the server and %s have %d characters, and Cursor has been reported to drop a tool past %d; lower maxToolName", tool.Name, n, maxCursorName)
	}
	l.lengths(tool, input)
	var keys []string
	for _, key := range jsonvalue.Keys(input.Properties) {
		if anthropicKey.MatchString(key) && !geminiKey.MatchString(key) {
			keys = append(keys, key)
		}
	}
	if len(keys) > 0 {
		l.diags.Warnf(pos, "GEMINI_ARGUMENT_KEY", "Gemini documents only letters, digits and \"_\" for keys, and %s has %s; rename them if Gemini matters", tool.Name, some(keys))
	}
	var unfit []string
	input.Walk(func(s *schema.Schema) {
		if s.Ref != "" {
			unfit = append(unfit, "a $ref")
		}
		if slices.ContainsFunc(s.Enum, func(v any) bool { return !schema.TypeOf(v).Has(schema.String | schema.Null) }) {
			unfit = append(unfit, "an enum of other values than strings")
		}
	})
	slices.Sort(unfit)
	if len(unfit) > 0 {
		l.diags.Warnf(pos, "GEMINI_SCHEMA", "the input of %s has %s, which Gemini refuses from hosts that use its \"parameters\" field; simplify it if such a host matters", tool.Name, strings.Join(slices.Compact(unfit), " and "))
	}
	root := tool.Input.Resolve(l.server.Defs.Get)
	if len(root.AnyOf)+len(root.OneOf)+len(root.AllOf)+len(root.DependentRequired)+len(root.DependentSchemas) > 0 || root.Not != nil || root.If != nil {
		l.diags.Warnf(pos, "ROOT_RULE_UNLISTED", "%s has a rule across its arguments that the server checks but does not list, since OpenAI and Anthropic refuse one at the root; state it in the description", tool.Name)
	}
}

func (l linter) lengths(tool *spec.Tool, input *schema.Schema) {
	if len(tool.Description) > maxDescription {
		l.diags.Warnf(l.pos(tool), "DESCRIPTION_CUT", "Claude Code cuts the description of %s at %d bytes, and it has %d; put what matters first", tool.Name, maxDescription, len(tool.Description))
	}
	long := slices.DeleteFunc(jsonvalue.Keys(input.Properties), func(key string) bool {
		return utf8.RuneCountInString(input.Properties[key].Description) <= maxArgumentText
	})
	if len(long) > 0 {
		l.diags.Warnf(l.pos(tool), "DESCRIPTION_CUT", "VS Code may cut the description of %s in %s at %d characters; put what matters first", some(long), tool.Name, maxArgumentText)
	}
}

func (l linter) descriptions(tool *spec.Tool) {
	if strings.TrimSpace(tool.Description) == "" {
		l.diags.Warnf(l.pos(tool), "DESCRIPTION_MISSING", "%s has no description, and every host's model chooses tools by it; add one under tools in the config", tool.Name)
	}
	arguments := tool.Input.Resolve(l.server.Defs.Get).Properties
	missing := slices.DeleteFunc(jsonvalue.Keys(arguments), func(key string) bool {
		// An object's own fields describe it.
		def := arguments[key].Resolve(l.server.Defs.Get)
		return strings.TrimSpace(arguments[key].Description+def.Description) != "" || def.Never || len(def.Properties) > 0
	})
	if len(missing) > 0 {
		l.diags.Warnf(l.pos(tool), "ARGUMENT_UNDESCRIBED", "%s does not describe %s, so every host's model must guess; add descriptions in the source", tool.Name, some(missing))
	}
}

func some(names []string) string {
	const most = 5
	if len(names) > most+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
