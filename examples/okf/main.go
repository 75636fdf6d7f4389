// Command okf serves bundles in the Open Knowledge Format. Its contracts are
// hand-written, and its handlers only carry values to the domain code and back.
package main

//go:generate go run github.com/joinery-mcp/joinery/cmd/joinery generate

import (
	"context"
	"errors"
	"time"

	"github.com/joinery-mcp/joinery/examples/okf/folder"
	"github.com/joinery-mcp/joinery/examples/okf/generated/okf"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
)

// server answers the tools.
type server struct{ roots *folder.Roots }

func (s *server) config() *runtime.Config {
	c := okf.New(s)
	// A concept may have 16 MiB, and a list or graph comes whole, without pages.
	c.Limits.BodyBytes, c.Limits.ResultBytes, c.Limits.CallTime = 32<<20, 128<<20, 5*time.Minute
	return c
}

// rootFlag adds --root to serve.
func (s *server) rootFlag(app *cli.App) {
	dirs := app.Serve.Flags().StringArray("root", nil, "a `folder` that is a bundle or holds bundles; may be repeated")
	app.Serve.Example = "  okf serve --root ./knowledge --demo\n  okf serve --root ./knowledge --stdio --user ann --role editor"
	app.OnSetup(func(context.Context) (err error) {
		if !app.Serve.Flags().Parsed() { // another command, which calls no tool
			return nil
		}
		if len(*dirs) == 0 {
			return errors.New("no folder is served; add --root DIR")
		}
		s.roots, err = folder.Open(*dirs...)
		if err == nil {
			app.OnClose(s.roots.Close)
		}
		return err
	})
}

func main() {
	s := new(server)
	cli.Main(s.config(), sqlite.Part, s.rootFlag)
}
