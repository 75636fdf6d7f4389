package main

import (
	"cmp"
	"errors"
	"maps"
	"strings"

	"github.com/spf13/cobra"

	"github.com/joinery-mcp/joinery/cmd/joinery/internal/scaffold"
	"github.com/joinery-mcp/joinery/internal/progress"
	"github.com/joinery-mcp/joinery/spec"
)

func newInitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init DIR",
		Short: "Make a folder a Go module that builds a server",
		Long: "Init uses DIR's joinery.yaml, or writes one from the source flags, or else a starter. It adds go.mod, main.go\n" +
			"and a handler for each tool that needs one, generates once, and runs go mod tidy. Where there is a program\n" +
			"already, it writes no main, and says how to wire the server in. It changes no file but go.mod and go.sum.",
		Example: "  joinery init notes\n  joinery init billing --openapi billing.yaml\n" +
			"  joinery init gateway --joe-manifest export/manifest.json --joe-schemas export/_schemas",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New(`name one folder for the module, as in "joinery init notes" or "joinery init ."`)
			}
			return nil
		},
	}
	r, flags := newReporter(cmd), cmd.Flags()
	var o scaffold.Options
	flags.StringVar(&o.Module, "module", "", "the new module's `path` (default example.com/<DIR's name>)")
	flags.StringVar(&o.Runtime, "runtime", "", "point the module at this `checkout` of Joinery")
	manifest := flags.String("joe-manifest", "", "a JOE instance's manifest `file`")
	schemas := flags.String("joe-schemas", "", "the `path` of a JOE _schemas folder, or of a JSON export")
	openapi := flags.StringArray("openapi", nil, "an OpenAPI or Swagger `file`")
	contracts := flags.StringArray("contracts", nil, "a `folder` of <tool>.input.schema.json and <tool>.output.schema.json files")
	tools := flags.StringArray("tools", nil, "a `file` that holds a saved tools/list result")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		o.Dir = args[0]
		joe := map[string]string{"manifest": *manifest, "schemas": *schemas}
		maps.DeleteFunc(joe, func(_, path string) bool { return path == "" })
		if len(joe) > 0 {
			o.Sources = append(o.Sources, scaffold.Source{Kind: "joe", Paths: joe})
		}
		add := func(kind, key string, paths []string) {
			for _, path := range paths {
				o.Sources = append(o.Sources, scaffold.Source{Kind: kind, Paths: map[string]string{key: path}})
			}
		}
		add("openapi", "file", *openapi)
		add("contracts", "dir", *contracts)
		add("tools", "file", *tools)

		var diags spec.Diagnostics
		meter := progress.Start(cmd.ErrOrStderr(), "generating, and fetching modules")
		result, err := scaffold.Init(cmd.Context(), o, &diags)
		meter.Stop()
		if findings := r.diagnostics(diags); err != nil || findings != nil {
			return cmp.Or(err, findings)
		}
		if result.Written != nil {
			r.sayf("%s: wrote %s", o.Dir, strings.Join(result.Written, ", "))
		}
		if result.Wiring != "" {
			r.sayf("%s", result.Wiring)
		}
		if result.WroteMain {
			r.sayf("Next, in %s, serve it while you edit:\n  go tool joinery dev\nor run it as it is:\n  go run . token create --user me --role admin\n  go run . serve", o.Dir)
		}
		return nil
	}
	return cmd
}
