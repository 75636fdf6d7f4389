package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/joinery-mcp/joinery/runtime/stores"
)

// A Driver opens what --store names.
type Driver func(ctx context.Context, location string) (stores.DB, error)

// Driver lets --store name URLs of a scheme; the scheme "" is for files. Call it from
// a store's [Part].
func (a *App) Driver(scheme string, open Driver) { a.drivers[scheme] = open }

func (a *App) defaultStore() string { return a.Info.Name + ".db" }

// HasStore reports whether the server keeps a store: because a part has opened it, the
// operator has named one, or only its tokens can let anyone in. It is settled from the
// phase [Pages] on.
func (a *App) HasStore() bool {
	return a.db != nil || a.location != "" || a.Config.Authenticate == nil || a.Demo && a.Task == ServeHTTP
}

// Store opens what --store names on first use, and closes it when the command ends.
// The demo's is a file that is then removed.
func (a *App) Store(ctx context.Context) (stores.DB, error) {
	if a.db != nil {
		return a.db, nil
	}
	location := cmp.Or(a.location, a.defaultStore())
	if a.Demo {
		if a.location != "" {
			return nil, errors.New("--demo uses a throwaway store, so that demo records never mix with yours; leave out --store")
		}
		dir, err := os.MkdirTemp("", "joinery-demo-")
		if err != nil {
			return nil, err
		}
		a.OnClose(func() error { return os.RemoveAll(dir) })
		location = filepath.Join(dir, a.defaultStore())
	}
	scheme, _, isURL := strings.Cut(location, "://")
	if !isURL {
		scheme = ""
	}
	open := a.drivers[scheme]
	if open == nil {
		return nil, fmt.Errorf("this server links no store for %s; add that store's Part to its main.go", cmp.Or(scheme, "files"))
	}
	db, err := open(ctx, location)
	if err != nil {
		return nil, err
	}
	a.db = db
	a.OnClose(db.Close)
	return db, nil
}

// existingStore keeps a misspelt path from giving an empty list or backup.
func (a *App) existingStore(ctx context.Context) (stores.DB, error) {
	location := cmp.Or(a.location, a.defaultStore())
	if _, err := os.Stat(location); errors.Is(err, os.ErrNotExist) && !strings.Contains(location, "://") {
		return nil, fmt.Errorf("there is no store at %s; check --store", location)
	}
	return a.Store(ctx)
}

var passwordInURL = regexp.MustCompile(`://[^/@]*:[^/@]+@`)

func refusePassword(location string) error {
	if passwordInURL.MatchString(location) {
		return errors.New("--store holds a password, which anyone can read in the list of processes; set JOINERY_STORE instead")
	}
	return nil
}
