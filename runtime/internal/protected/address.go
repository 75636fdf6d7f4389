package protected

import (
	"errors"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/cli"
)

// CheckAddress fails unless the server knows the URL that its tokens are for.
func CheckAddress(app *cli.App) error {
	switch {
	case app.Task == cli.ServeStdio:
		return errors.New("OAuth works over HTTP only; leave out --stdio")
	case app.Config.PublicURL == "" && !runtime.IsLoopback(app.Listen):
		return errors.New("beyond loopback, OAuth needs the server's HTTPS address; add --public-url")
	}
	return nil
}
