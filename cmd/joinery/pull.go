package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/joinery-mcp/joinery/internal/joe/joeclient"
	"github.com/joinery-mcp/joinery/spec"
)

func newPullCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pull --joe URL",
		Short: "Save a live JOE instance's manifest and schema summaries",
		Long: "Save a live JOE instance's manifest and schema summaries as manifest.json and schemas.json.\n\n" +
			"It calls JOE with " + joeclient.TokenVariable + " or, before JOE 0.11, " + joeclient.UserVariable + " and " + joeclient.PasswordVariable + ".",
		Example: "  joinery pull --joe https://joe.example.com --out export",
		Args:    cobra.NoArgs,
	}
	address := cmd.Flags().String("joe", "", "the instance's `URL` (default $JOINERY_JOE)")
	dir := cmd.Flags().StringP("out", "o", "export", "the `folder` to save into")
	r := newReporter(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		*address = cmp.Or(*address, os.Getenv("JOINERY_JOE"))
		if *address == "" {
			return errors.New("name the instance to read; add --joe URL")
		}
		instance, openErr := joeclient.Open(*address)
		credential, envErr := joeclient.FromEnvironment()
		if err := errors.Join(openErr, envErr); err != nil {
			return err
		}
		defer instance.Close()
		var diags spec.Diagnostics
		export, err := instance.As(credential).Export(cmd.Context(), &diags)
		if err != nil {
			return errors.New(joeclient.Advice(err))
		}
		for i := range diags {
			diags[i].Pos = spec.Pos{File: instance.URL(), Line: 1, Col: 1} // a place in a reply tells nobody anything
		}
		if err := r.diagnostics(diags); err != nil {
			return err
		}
		manifest, schemas := filepath.Join(*dir, "manifest.json"), filepath.Join(*dir, "schemas.json")
		if err := replaceFiles(*dir, map[string][]byte{manifest: export.Manifest, schemas: export.Schemas}); err != nil {
			return err
		}
		r.sayf("saved %d tools in %s, and %d itemtypes in %s", export.Tools, manifest, export.Itemtypes, schemas)
		return nil
	}
	return cmd
}

// replaceFiles writes every file in full before it replaces the first.
func replaceFiles(dir string, files map[string][]byte) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(dir, ".pull-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	for path, data := range files {
		if err := os.WriteFile(filepath.Join(staging, filepath.Base(path)), data, 0o666); err != nil {
			return err
		}
	}
	for path := range files {
		if err := os.Rename(filepath.Join(staging, filepath.Base(path)), path); err != nil {
			return err
		}
	}
	return nil
}
