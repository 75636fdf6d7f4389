package gateway

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/joinery-mcp/joinery/internal/joe"
	"github.com/joinery-mcp/joinery/internal/joe/joeclient"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/internal/joestore"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

func doctorCommand(app *cli.App, o *Options) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor --joe URL",
		Short: "Check a JOE instance against what this server assumes; it only reads",
		Long: "Check a JOE instance against what this server assumes, and against its compiled contracts. It only reads.\n\n" +
			"It calls JOE with " + joeclient.TokenVariable + " or, before JOE 0.11, " + joeclient.UserVariable + " and " + joeclient.PasswordVariable + ".",
		Example: "  " + app.Info.Name + " doctor --joe https://joe.example.com",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if o.URL == "" {
				return errors.New("name the instance to check; add --joe URL")
			}
			instance, openErr := joeclient.Open(o.URL)
			credential, envErr := joeclient.FromEnvironment()
			compiled, contractErr := app.Config.Contracts.All()
			if err := errors.Join(o.check(), openErr, envErr, contractErr); err != nil {
				return err
			}
			defer instance.Close()
			instance.Timeout = o.Timeout
			survey := joestore.Client{Client: instance.As(credential)}.Survey(cmd.Context())
			return report(cmd, slices.Concat(survey.Findings, compareTools(compiled, survey.Manifest, o.AnyInstance), compareSchemas(compiled, survey.Summaries)))
		},
	}
}

func report(cmd *cobra.Command, findings []joestore.Finding) error {
	failed := 0
	for _, finding := range findings {
		fmt.Fprintf(cmd.OutOrStdout(), "%-8s %s\n", finding.Verdict, printable(finding.Claim))
		for line := range strings.Lines(finding.Remarks) {
			fmt.Fprintf(cmd.OutOrStdout(), "         %s\n", printable(strings.TrimSpace(line)))
		}
		if finding.Verdict == joestore.Fails {
			failed++
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of the checks failed; see above before you serve this instance", failed)
	}
	return nil
}

// printable keeps JOE's text from driving the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if strconv.IsPrint(r) {
			return r
		}
		return '?'
	}, text)
}

// differences is one finding from its lines of remarks.
func differences(claim string, remarks []string) []joestore.Finding {
	if len(remarks) == 0 {
		return []joestore.Finding{{Verdict: joestore.Holds, Claim: claim}}
	}
	return []joestore.Finding{{Verdict: joestore.Differs, Claim: claim, Remarks: strings.Join(remarks, "\n")}}
}

const regenerate = `run "joinery pull" and "go generate"`

func compareTools(compiled *spec.Server, manifest *joe.Manifest, anyInstance bool) []joestore.Finding {
	if manifest == nil {
		return nil
	}
	built := map[string]*spec.Tool{}
	for _, tool := range compiled.Tools {
		if tool.Binding.Kind == spec.BindForward {
			built[tool.Binding.Operation] = tool
		}
	}
	advice := regenerate
	if anyInstance {
		advice = "nothing to do: they are read live"
	}
	var remarks []string
	forwarded, _ := manifest.Forwarded(new(spec.Diagnostics))
	for _, live := range forwarded {
		if was := built[live.Binding.Operation]; was == nil {
			remarks = append(remarks, live.Name+" is new; name it in a policy to serve it")
		} else if changes := compareFields(was.Input, live.Input); changes != "" {
			remarks = append(remarks, fmt.Sprintf("%s has other parameters (%s); %s", live.Name, changes, advice))
		}
	}
	for _, name := range jsonvalue.Keys(built) {
		if !slices.ContainsFunc(manifest.Tools, func(d joe.Declared) bool { return d.Name == name }) {
			remarks = append(remarks, fmt.Sprintf("%s is not in JOE, so its calls fail; take it away in a policy, or %s", name, regenerate))
		}
	}
	return differences("JOE's own tools are the compiled ones", remarks)
}

func compareSchemas(compiled *spec.Server, summaries map[string]*joe.Summary) []joestore.Finding {
	if summaries == nil {
		return nil
	}
	var typed, others []string
	added := jsonvalue.Keys(summaries)
	for _, was := range compiled.Resources {
		added = slices.DeleteFunc(added, func(name string) bool { return name == was.Name })
		changes := "gone"
		if live := summaries[was.Name]; live != nil {
			changes = compareFields(was.Schema, live.Resource().Schema)
		}
		switch {
		case !was.JOE || changes == "":
		case slices.ContainsFunc(compiled.Tools, func(tool *spec.Tool) bool { return tool.Binding.Itemtype == was.Name }):
			typed = append(typed, fmt.Sprintf("%s has changed (%s), and its typed tools are a snapshot; %s", was.Name, changes, regenerate))
		default:
			others = append(others, was.Name)
		}
	}
	others = slices.Sorted(slices.Values(append(others, added...)))
	if len(others) > 0 {
		typed = append(typed, "new, changed or gone: "+strings.Join(others, ", "), "nothing to do for these: schemas are read live")
	}
	return differences("JOE's itemtypes are the compiled ones", typed)
}

// compareFields lists the properties that were added (+), removed (-) or changed (~).
func compareFields(was, now *schema.Schema) string {
	var changes []string
	for _, name := range jsonvalue.Keys(now.Properties) {
		before, after := was.Properties[name], now.Properties[name]
		switch {
		case before == nil:
			changes = append(changes, "+"+name)
		case before.Type != after.Type || before.Format != after.Format || !sameJSON(before.Enum, after.Enum) ||
			slices.Contains(was.Required, name) != slices.Contains(now.Required, name):
			changes = append(changes, "~"+name)
		}
	}
	for _, name := range jsonvalue.Keys(was.Properties) {
		if now.Properties[name] == nil {
			changes = append(changes, "-"+name)
		}
	}
	return strings.Join(changes, " ")
}
