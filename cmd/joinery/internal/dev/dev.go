// Package dev keeps a project's server running while the project is edited: on
// each change it generates, builds, and puts the new server in the old one's
// place. It may import generator, spec and baseline, and runs the go command.
package dev

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/joinery-mcp/joinery/cmd/joinery/internal/baseline"
	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/internal/progress"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
)

// Options say what Run serves, and how it reports.
type Options struct {
	// Config is the path of joinery.yaml.
	Config string
	// Main is the folder of the server's main package. The default is the config's.
	Main string
	// Serve holds flags for the server's serve command.
	Serve []string
	// Print shows lines that may hold a source's text.
	Print func(lines []string)
	// Log takes progress, the compiler's errors and the server's log.
	Log io.Writer
	// Report shows findings.
	Report func(spec.Diagnostics)
}

type session struct {
	Options
	flags   serveFlags
	watch   *watcher
	proxy   *proxy
	scratch string
	// contracts are the last that were generated.
	contracts *spec.Server
	// running identifies the program and the files of the server that is running.
	running          string
	welcomed, failed bool
}

// Run serves until ctx ends, and leaves no process behind. A fault in the
// project is reported, and waits for its fix; an error means that dev cannot run.
func Run(ctx context.Context, o Options) error {
	flags, err := parseServeFlags(o.Serve)
	if err != nil {
		return err
	}
	o.Main = cmp.Or(o.Main, filepath.Dir(o.Config))
	root, err := moduleRoot(ctx, o.Main)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", flags.listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	scratch, err := os.MkdirTemp("", "joinery-dev-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	s := &session{Options: o, flags: flags, scratch: scratch, proxy: newProxy(listener), watch: newWatcher(root, o.Config)}
	defer s.proxy.close()
	s.watch.add(flags.files...)
	for ctx.Err() == nil {
		err := s.reload(ctx)
		if errors.Is(err, errNoCommandLine) && !s.welcomed {
			return err
		}
		if ctx.Err() == nil && err != nil {
			s.fail(err)
		}
		for !s.watch.wait(ctx, s.proxy.ended()) && ctx.Err() == nil {
			s.fail(fmt.Errorf("the server stopped: %s", s.proxy.dropStopped()))
		}
	}
	return nil
}

func (s *session) fail(err error) {
	next := "waiting for a change"
	if s.proxy.serving() {
		next = "the last good server keeps running"
	}
	s.failed = true
	s.Print([]string{fmt.Sprintf("%v; %s", err, next)})
}

// reload brings the server up to date with the files.
func (s *session) reload(ctx context.Context) error {
	began := time.Now()
	cfg, server, err := s.generate()
	if err != nil {
		return err
	}
	program, sum, err := s.build(ctx)
	if err != nil {
		return err
	}
	sum += s.watch.stamps(s.flags.files)
	if sum == s.running && s.proxy.serving() {
		if s.failed {
			s.Print([]string{"no errors; the server is up to date"})
		}
		s.failed = false
		return nil
	}
	// A server's default store follows its name; the tokens must outlast a renaming.
	s.flags.store = cmp.Or(s.flags.store, cfg.Path(server.Name+".db"))
	next, err := s.start(ctx, program)
	if err != nil {
		return err
	}
	s.proxy.switchTo(next)
	s.running, s.failed = sum, false
	if s.welcomed {
		s.Print([]string{fmt.Sprintf("restarted in %.1fs", time.Since(began).Seconds())})
	} else {
		s.welcomed = true
		s.welcome(ctx, next, server)
	}
	return nil
}

var errFindings = errors.New("nothing was generated")

// generate writes the output, and prints how the contracts changed.
func (s *session) generate() (*config.Config, *spec.Server, error) {
	var diags spec.Diagnostics
	cfg, server, err := s.write(&diags)
	s.Report(diags)
	if err != nil {
		return nil, nil, err
	}
	before := s.contracts
	s.contracts, err = baseline.Read(baseline.Folder(cfg.Path(cfg.Output)))
	if err != nil || before == nil {
		return cfg, server, err
	}
	report, err := generator.Diff(before, s.contracts, cfg.Review, nil)
	if err == nil && len(report.Changes) > 0 {
		s.Print(report.Lines())
	}
	return cfg, server, err
}

func (s *session) write(diags *spec.Diagnostics) (*config.Config, *spec.Server, error) {
	defer progress.Start(s.Log, "generating").Stop()
	unlock, err := generator.Lock(s.Config)
	if err != nil {
		return nil, nil, err
	}
	defer unlock()
	cfg := config.Load(s.Config, diags)
	if cfg == nil {
		return nil, nil, errFindings
	}
	s.watch.follow(cfg)
	server := generator.Load(cfg, diags)
	var files generator.Files
	if diags.Err() == nil {
		files = generator.Render(cfg, server, diags)
	}
	if diags.Err() == nil {
		if _, err := files.Write(cfg.Path(cfg.Output), diags); err != nil {
			return nil, nil, err
		}
	}
	if diags.Err() != nil {
		return nil, nil, errFindings
	}
	return cfg, server, nil
}

// welcome says how to connect.
func (s *session) welcome(ctx context.Context, p *process, server *spec.Server) {
	url := s.proxy.url + server.Endpoints[0].Path
	lines := []string{"URL:   " + url}
	if !s.flags.noAuth {
		token, err := s.token(ctx, p)
		if err != nil {
			lines = append(lines, fmt.Sprintf("There is no token: %v", err))
		} else {
			lines = append(lines, "Token: "+token, "", "Paste this to connect Claude Code as an admin, for "+tokenDays+" days:", "",
				fmt.Sprintf(`  claude mcp add --transport http %s %s --header "Authorization: Bearer %s"`, server.Name, url, token))
		}
	}
	s.Print(append(lines, "", "Watching for changes; Ctrl-C stops."))
}
