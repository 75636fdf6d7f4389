package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/joinery-mcp/joinery/internal/progress"
	"github.com/joinery-mcp/joinery/runtime/internal/transfer"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// Demo returns a [Part] that loads records, as "import" reads them, for "serve --demo".
func Demo(records []byte) Part {
	return func(a *App) {
		a.On(Sources, func(ctx context.Context) error {
			if !a.Demo {
				return nil
			}
			_, err := a.load(ctx, []transfer.Input{{Name: "demo records", Text: bytes.NewReader(records)}}, transfer.Options{})
			return err
		})
	}
}

func (a *App) importCommand() *cobra.Command {
	var options transfer.Options
	cmd := &cobra.Command{
		Use:   "import FILE...",
		Short: "Load records into the store",
		Long: "Load records into the store, as they are. A FILE is a JSON array, JSON Lines, or what \"export --all\" wrote;\n" +
			"\"-\" is standard input. If any of the input is bad, nothing is loaded.",
		Example: fmt.Sprintf("  %[1]s import records.jsonl\n  %[1]s import --replace _datasets/*.json", a.Info.Name),
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			inputs := make([]transfer.Input, len(paths))
			for i, path := range paths {
				var err error
				if inputs[i], err = a.openInput(path, cmd.InOrStdin()); err != nil {
					return err
				}
			}
			options.Replace = options.Replace || options.OverwriteNewer
			meter := progress.Start(cmd.ErrOrStderr(), "importing")
			unknown := map[string]bool{}
			options.Progress, options.Unknown = meter.Add, func(itemtype string) { unknown[itemtype] = true }
			result, err := a.load(cmd.Context(), inputs, options)
			meter.Stop()
			if err == nil {
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "imported %s\n", result.Counts)
			}
			if err == nil && result.Present > 0 {
				cmd.PrintErrf("note: the store already had %d of the input's lines, and keeps its own\n", result.Present)
			}
			if err == nil && result.Withheld > 0 {
				cmd.PrintErrf("note: tokens, grants, sessions and accounts were left out (%d), since this store may have revoked them\n", result.Withheld)
			}
			if err == nil && len(unknown) > 0 {
				cmd.PrintErrf("note: this build has no schema for %q; tools reach those records only once the server has one\n", jsonvalue.Keys(unknown))
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&options.Replace, "replace", false, "replace records that the store already has, unless they were edited after the file's copy")
	cmd.Flags().BoolVar(&options.OverwriteNewer, "overwrite-newer", false, "as --replace, and discard those later edits too; history keeps their values")
	cmd.Flags().StringVar(&options.Itemtype, "itemtype", "", "the `itemtype` of records that lack one")
	return cmd
}

// openInput copies what cannot be read twice, such as a pipe, to a private file.
func (a *App) openInput(path string, stream io.Reader) (transfer.Input, error) {
	if path == "-" {
		path = "stdin"
	} else {
		file, err := os.Open(path)
		if err != nil {
			return transfer.Input{}, err
		}
		a.OnClose(file.Close)
		if info, err := file.Stat(); err != nil || info.Mode().IsRegular() {
			return transfer.Input{Name: path, Text: file}, err
		} else if info.IsDir() {
			return transfer.Input{}, fmt.Errorf("%s is a folder; name its files, such as %[1]s/*.json", path)
		}
		stream = file
	}
	spool, err := os.CreateTemp("", "joinery-import-")
	if err != nil {
		return transfer.Input{}, err
	}
	a.OnClose(func() error { return errors.Join(spool.Close(), os.Remove(spool.Name())) })
	_, err = io.Copy(spool, stream)
	return transfer.Input{Name: path, Text: spool}, err
}

func (a *App) load(ctx context.Context, inputs []transfer.Input, options transfer.Options) (transfer.Result, error) {
	resources, err := a.Config.Contracts.Resources()
	if err != nil {
		return transfer.Result{}, err
	}
	options.Known = resources
	db, err := a.Store(ctx)
	if err != nil {
		return transfer.Result{}, err
	}
	// A store in use keeps its indexes, which may follow newer schemas than this build's.
	found, err := db.Records().Find(ctx, query.Query{Limit: 1})
	if err == nil && len(found) == 0 {
		err = db.Records().Define(ctx, resources)
	}
	if err != nil {
		return transfer.Result{}, err
	}
	return transfer.Import(ctx, db, inputs, options)
}

func (a *App) exportCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Print every record, deleted ones included, as JSON Lines",
		Example: fmt.Sprintf("  %[1]s export > records.jsonl\n"+
			"  %[1]s export --all | %[1]s import --store mongodb://db.example.com/%[1]s -", a.Info.Name),
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			db, err := a.existingStore(cmd.Context())
			if err != nil {
				return err
			}
			meter := progress.Start(cmd.ErrOrStderr(), "exporting")
			defer meter.Stop()
			if all {
				return transfer.ExportAll(cmd.Context(), db, meter.Lines(cmd.OutOrStdout()))
			}
			return transfer.Export(cmd.Context(), db, meter.Lines(cmd.OutOrStdout()))
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "add history, tokens, grants and the audit trail, to move or back up a server")
	return cmd
}
