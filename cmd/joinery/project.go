package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/internal/progress"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
)

// A project is the config that --config names.
type project struct {
	*reporter
	file string
}

// newProject gives cmd the flags --config and --format.
func newProject(cmd *cobra.Command, formats ...string) *project {
	p := &project{reporter: newReporter(cmd, formats...)}
	cmd.Flags().StringVarP(&p.file, "config", "c", config.FileName, "the project's config `file`")
	_ = cmd.MarkFlagFilename("config", "yaml", "yml", "json")
	return p
}

// load reads the config and its sources. They are fit for use only if no
// finding is an error; an error means that there was no config to read.
func (p *project) load() (*config.Config, *spec.Server, spec.Diagnostics, error) {
	if _, err := os.Stat(p.file); errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil, fmt.Errorf("there is no %s; name the config with -c, or start a project with joinery init", p.file)
	} else if err != nil {
		return nil, nil, nil, err
	}
	defer progress.Start(p.cmd.ErrOrStderr(), "reading the sources").Stop()
	var diags spec.Diagnostics
	cfg := config.Load(p.file, &diags)
	if cfg == nil {
		return nil, nil, diags, nil
	}
	server := generator.Load(cfg, &diags)
	return cfg, server, diags, nil
}

// output renders the project and, if nothing is wrong with it, hands the files
// to use. It prints every finding.
func (p *project) output(use func(files generator.Files, dir string, diags *spec.Diagnostics) error) error {
	unlock, err := generator.Lock(p.file)
	if err != nil {
		return err
	}
	defer unlock()
	cfg, server, diags, err := p.load()
	if err != nil {
		return err
	}
	var files generator.Files
	if diags.Err() == nil {
		meter := progress.Start(p.cmd.ErrOrStderr(), "rendering")
		files = generator.Render(cfg, server, &diags)
		meter.Stop()
	}
	if diags.Err() == nil {
		if err := use(files, cfg.Path(cfg.Output), &diags); err != nil {
			return err
		}
	}
	return p.diagnostics(diags)
}
