package generator

import (
	"maps"

	"golang.org/x/sync/errgroup"

	"github.com/joinery-mcp/joinery/generator/gocode"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
)

// Render turns a server that loaded without errors into the files of its
// output folder. They are fit for use only if it reports no error either.
func Render(cfg *config.Config, server *spec.Server, diags *spec.Diagnostics) Files {
	defer placeInConfig(diags, cfg)
	var code, contracts map[string][]byte
	var group errgroup.Group
	group.Go(func() (err error) {
		code, err = gocode.Render(cfg.Package, server)
		return err
	})
	group.Go(func() (err error) {
		contracts, err = server.ContractFiles()
		return err
	})
	files := Files{}
	files["skills/"+cfg.Package+"/SKILL.md"] = []byte(cfg.Skill.Text)
	if err := group.Wait(); err != nil {
		diags.Errorf(spec.Pos{}, "RENDER_FAILED", "%v; this is a fault in Joinery, please report it", err)
	}
	maps.Copy(files, code)
	for path, data := range contracts {
		files["contracts/"+path] = data
	}
	return files
}
