package generator

import (
	"maps"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/joinery-mcp/joinery/generator/internal/gocode"
	"github.com/joinery-mcp/joinery/generator/internal/lint"
	"github.com/joinery-mcp/joinery/generator/internal/reference"
	"github.com/joinery-mcp/joinery/generator/internal/skill"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
)

// Render turns a server that [Load] gave without errors into the files of its
// output folder, and writes nothing. If it adds no error to diags either, call
// [Files.Write] or [Files.Check].
func Render(cfg *config.Config, server *spec.Server, diags *spec.Diagnostics) Files {
	defer placeInConfig(diags, cfg)
	var code, contracts map[string][]byte
	var clashes []string
	var group errgroup.Group
	group.Go(func() (err error) {
		code, clashes, err = gocode.Render(cfg.Package, server)
		return err
	})
	group.Go(func() (err error) {
		contracts, err = server.ContractFiles()
		return err
	})
	lint.Refusals(cfg, server, diags)
	files := Files{"TOOLS.md": reference.Markdown(server)}
	path, text := skill.Render(server, ownSkill(cfg, diags), diags)
	files[path] = text
	if err := group.Wait(); err != nil {
		diags.Errorf(spec.Pos{}, "RENDER_FAILED", "%v; this is a fault in Joinery, please report it", err)
	}
	for _, clash := range clashes {
		diags.Notef(spec.Pos{}, "GO_NAME_TAKEN", "%s; check that your code means the one that it names", clash)
	}
	maps.Copy(files, code)
	for path, data := range contracts {
		files["contracts/"+path] = data
	}
	return files
}

// ownSkill returns the user's part of the skill, with its file read into its text.
func ownSkill(cfg *config.Config, diags *spec.Diagnostics) config.Skill {
	own := cfg.Skill
	if own.File != "" {
		text, _ := source.ReadText(cfg.Path(own.File), own.Node.PosOf("file"), diags)
		own.Text = strings.TrimSpace(own.Text) + "\n\n" + string(text)
	}
	return own
}
