package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"
)

// underDev is the Part through which "joinery dev" runs a server. Dev holds the
// address that clients know, and the server's standard input: when that closes,
// the server stops, so it cannot outlive dev however that ends.
func underDev(a *App) {
	url := a.Serve.Flags().String("dev-url", "", "the `URL` of the joinery dev that started this server")
	_ = a.Serve.Flags().MarkHidden("dev-url")
	a.Serve.PreRun = func(cmd *cobra.Command, _ []string) {
		if *url == "" {
			return
		}
		ctx, stop := context.WithCancel(cmd.Context())
		cmd.SetContext(ctx)
		go func() {
			_, _ = io.Copy(io.Discard, cmd.InOrStdin())
			stop()
		}()
	}
	a.OnSetup(func(context.Context) error {
		if *url != "" && a.Config.PublicURL == "" {
			a.url = *url
		}
		return nil
	})
}
