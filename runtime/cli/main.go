package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	goruntime "runtime"
	"syscall"

	"github.com/joinery-mcp/joinery/runtime"
)

// Main runs the command that the program's arguments name. If that fails, it prints why
// and exits with 1. It takes over the process: its signals, its default logger and the
// pace of its garbage collector. [New] does none of that.
func Main(config *runtime.Config, parts ...Part) {
	floor := heapFloor()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := run(ctx, config, parts); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	goruntime.KeepAlive(floor)
}

func run(ctx context.Context, config *runtime.Config, parts []Part) error {
	app, err := New(config, parts...)
	if err != nil {
		return err
	}
	app.ownsProcess = true
	app.nameAfter(os.Args[0])
	return app.Run(ctx, os.Args[1:]...)
}

// heapFloor makes the collector wait for 32 MiB of garbage: with a server's small
// heap it would otherwise run all the time. The memory is never touched, so it is
// not resident, and unlike a high GOGC it does not multiply a large heap. The
// user's own collector settings win.
func heapFloor() []byte {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return nil
	}
	return make([]byte, 32<<20)
}
