package skill

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// leftOut stands for an example that this server's contracts refuse, as when a
// manifest narrows a tool. Its line is dropped.
const leftOut = "\x00"

// examples holds a skill's calls to the contracts.
type examples struct {
	server *spec.Server
	byName map[string]*spec.Tool
	// byJob finds a tool by what it does, whatever it is named.
	byJob map[string]*spec.Tool
}

// joeJobs are the JOE tools that do what a resource server's shared tools do.
var joeJobs = map[string]string{"previewChanges": "preview", "applyChanges": "apply", "restoreObject": "restore", "getHistory": "history"}

func newExamples(server *spec.Server) examples {
	ex := examples{server, map[string]*spec.Tool{}, map[string]*spec.Tool{}}
	for _, tool := range spec.SearchTools() {
		ex.byName[tool.Name], ex.byJob[tool.Name] = tool, tool
	}
	for _, tool := range server.Tools {
		ex.byName[tool.Name] = tool
		if b := tool.Binding; b.Operation != "" && b.Itemtype == "" {
			ex.byJob[cmp.Or(joeJobs[b.Operation], b.Operation)] = tool
		}
	}
	return ex
}

func (ex examples) has(job string) bool { return ex.byJob[job] != nil }

func (ex examples) mention(job string) string {
	if !ex.has(job) {
		return "another reading tool"
	}
	return "`" + ex.byJob[job].Name + "`"
}

func (ex examples) call(job, arguments string) string {
	if !ex.has(job) || ex.fault(ex.byJob[job].Name, arguments) != "" {
		return leftOut
	}
	return ex.byJob[job].Name + " " + arguments
}

// check returns what is wrong with the calls in a text's mcp code blocks. A call
// is a line: the tool's name, then its arguments as JSON.
func (ex examples) check(markdown string) (faults []string) {
	inside := false
	for line := range strings.Lines(markdown) {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "```"):
			inside = line == "```mcp"
		case inside && line != "":
			name, arguments, _ := strings.Cut(line, " ")
			if fault := ex.fault(name, cmp.Or(arguments, "{}")); fault != "" {
				faults = append(faults, fault)
			}
		}
	}
	return faults
}

func (ex examples) fault(name, arguments string) string {
	tool := ex.byName[name]
	if tool == nil {
		return fmt.Sprintf("the skill calls the unknown tool %q (%s)", name, suggest.Hint(name, jsonvalue.Keys(ex.byName)))
	}
	value, err := jsonvalue.Decode([]byte(arguments))
	if err != nil {
		return fmt.Sprintf("the arguments of the skill's call to %s are not JSON on one line (%v)", name, err)
	}
	validator, err := validate.Compile(tool.Input, ex.server.Defs.Get)
	if err != nil {
		return err.Error()
	}
	if faults := validator.Check(value); faults != nil {
		return fmt.Sprintf("the skill's call to %s breaks its contract (%v)", name, faults[0])
	}
	return ""
}
