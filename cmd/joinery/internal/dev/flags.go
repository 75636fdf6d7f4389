package dev

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/pflag"
)

// serveFlags are the flags of serve that matter to dev. Serve judges the others.
type serveFlags struct {
	listen, store, joe string
	noAuth             bool
	// files are those that the server reads when it starts.
	files []string
}

func parseServeFlags(args []string) (serveFlags, error) {
	set := pflag.NewFlagSet("serve", pflag.ContinueOnError)
	set.ParseErrorsAllowlist.UnknownFlags = true
	set.SetOutput(io.Discard)
	fromEnv := func(name string) string {
		return os.Getenv("JOINERY_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_")))
	}
	var f serveFlags
	var policy string
	var demo, stdio bool
	for name, value := range map[string]*string{"listen": &f.listen, "store": &f.store, "joe": &f.joe, "policy": &policy} {
		set.StringVar(value, name, fromEnv(name), "")
	}
	for name, value := range map[string]*bool{"no-auth": &f.noAuth, "demo": &demo, "stdio": &stdio} {
		set.BoolVar(value, name, false, "")
		_ = set.Set(name, fromEnv(name)) // unset is false, and serve reports a bad value
	}
	if err := set.Parse(args); err != nil {
		return f, fmt.Errorf("the flags for serve: %w", err)
	}
	f.listen = cmp.Or(f.listen, "127.0.0.1:8765")
	if policy != "" {
		f.files = []string{policy}
	}
	switch {
	case demo:
		return f, errors.New("--demo would lose the records and tokens at each restart; leave it out, since dev prints a token itself")
	case stdio:
		return f, errors.New("dev serves HTTP, so that clients stay connected across restarts; leave out --stdio")
	case !isLoopback(f.listen):
		return f, fmt.Errorf("dev serves on loopback only, and %s is not; give an address such as 127.0.0.1:8765", f.listen)
	}
	return f, nil
}

func isLoopback(address string) bool {
	host := (&url.URL{Host: address}).Hostname()
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}
