// Package sqlite keeps records and state in one SQLite file, which several processes
// may share. It needs no cgo. Give [Part] to [cli.Main], or call [Open] in a program
// without the command line.
//
// It may import stores, query, index, table and cli.
package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	codes "modernc.org/sqlite/lib"

	"github.com/joinery-mcp/joinery/runtime/internal/table"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

const (
	// applicationID marks the file as Joinery's: "JNRY".
	applicationID = 0x4a4e5259
	// format is the version of the tables, and of the keys, tokens and history in them.
	format = 2
)

var tables = []string{
	`CREATE TABLE records (n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, itemtype TEXT NOT NULL,
		deleted INTEGER NOT NULL, version INTEGER NOT NULL, json BLOB NOT NULL) STRICT`,
	`CREATE INDEX records_by_itemtype ON records (itemtype, deleted, id)`,
	`CREATE TABLE itemtypes (name TEXT PRIMARY KEY, live INTEGER NOT NULL, layout TEXT NOT NULL) STRICT`,
	`CREATE TABLE counters (last_field INTEGER NOT NULL) STRICT`,
	`INSERT INTO counters VALUES (0)`,
	`CREATE TABLE keys (field INTEGER, key TEXT, id TEXT, n INTEGER NOT NULL, PRIMARY KEY (field, key, id)) STRICT, WITHOUT ROWID`,
	`CREATE VIRTUAL TABLE words USING fts5 (tokens, content='', contentless_delete=1, detail=none, tokenize=ascii)`,
	// Small pages let a search skip through the records of a common word.
	`INSERT INTO words (words, rank) VALUES ('pgsz', 500)`,
	`CREATE TABLE terms (term TEXT PRIMARY KEY) STRICT, WITHOUT ROWID`,
	`CREATE TABLE entries (kind TEXT NOT NULL, key TEXT NOT NULL, version INTEGER NOT NULL, expires INTEGER, value BLOB NOT NULL,
		UNIQUE (kind, key)) STRICT`,
	`CREATE INDEX entries_by_expiry ON entries (expires) WHERE expires IS NOT NULL`,
	fmt.Sprintf("PRAGMA application_id = %d", applicationID),
	fmt.Sprintf("PRAGMA user_version = %d", format),
}

// A DB is an open SQLite store, and a [stores.DB]. Get one from [Open]. It is safe for
// concurrent use.
type DB struct {
	readers, writer pool
	// layouts holds a *parsedLayout by itemtype.
	layouts sync.Map
	room    room
	// outdated says that the file has an older format. The writer's connection guards it.
	outdated bool

	mu     sync.Mutex
	closed bool
}

var _ stores.DB = (*DB)(nil)

// Open opens the store in a file, which it creates if need be, readable by its owner
// only. It upgrades an older format, and refuses ":memory:", and a database of another
// program or a newer format.
// Give [DB.Records] and [DB.State] to the parts that ask for them, and call [DB.Close]
// when the server has stopped.
func Open(ctx context.Context, path string) (*DB, error) {
	db, err := open(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("store %s: %w", path, err)
	}
	return db, nil
}

func open(ctx context.Context, path string) (*DB, error) {
	if path == "" || path == ":memory:" {
		return nil, errors.New("a store is a file; give its path")
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := create(path); err != nil {
		return nil, err
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	db := &DB{}
	db.readers = pool{
		db: db, slots: make(chan struct{}, max(16, 2*runtime.GOMAXPROCS(0))),
		dsn: uri.String() + "?mode=rw&_busy_timeout=10000&_query_only=1&_pragma=cache_size(-2000)&_pragma=temp_store(memory)",
	}
	db.writer = pool{
		db: db, slots: make(chan struct{}, 1),
		dsn: uri.String() + "?mode=rw&_busy_timeout=10000&_synchronous=FULL&_pragma=journal_size_limit(67108864)",
	}
	if err := db.writer.use(ctx, prepare); err != nil {
		_ = db.Close()
		if code(err) == codes.SQLITE_NOTADB {
			err = errors.New("the file is not a SQLite database; give another path")
		}
		return nil, err
	}
	return db, nil
}

// create makes the file private before SQLite, which would not, sees it. The
// -wal and -shm files take its mode. An existing file is not opened: closing it
// would drop the locks that this process holds on it.
func create(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		return file.Close()
	}
	if !errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("cannot create the file: %w", errors.Unwrap(err))
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("the path is not a file")
	case info.Size() == 0 && info.Mode().Perm()&0o007 != 0:
		return os.Chmod(path, 0o600)
	}
	return nil
}

// prepare makes an empty file a store. It changes nothing in a file that it refuses.
func prepare(c *conn) error {
	empty, err := inspect(c)
	if err != nil {
		return err
	}
	if err := c.execRetrying("PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	if empty {
		err = c.transact("BEGIN IMMEDIATE", func(c *conn) error {
			empty, err := inspect(c)
			for i := 0; empty && err == nil && i < len(tables); i++ {
				err = c.exec(tables[i])
			}
			return err
		})
	}
	if err == nil {
		err = upgrade(c)
		// A file that takes no writes can still be read. Its first write upgrades it.
		if errors.Is(err, stores.ErrFull) || code(err) == codes.SQLITE_READONLY {
			err = nil
		}
	}
	return errors.Join(err, c.exec("PRAGMA busy_timeout = 5"))
}

// upgrade keeps older programs out of a file that is about to hold what they would misread.
func upgrade(c *conn) error {
	if !c.db.outdated {
		return nil
	}
	err := c.transact("BEGIN IMMEDIATE", func(c *conn) error {
		// The first format kept no trace of what it revoked.
		if err := c.put([]stores.Entry{table.Seal()}); err != nil && !errors.Is(err, stores.ErrConflict) {
			return err
		}
		return c.exec(fmt.Sprintf("PRAGMA user_version = %d", format))
	})
	c.db.outdated = err != nil
	return err
}

func inspect(c *conn) (empty bool, err error) {
	r, err := c.queryRow(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version`)
	switch {
	case err != nil:
		return false, err
	case r.int(0) == 0 && r.int(2) == 0:
		return true, nil
	case r.int(0) != applicationID:
		return false, errors.New("the database belongs to another program; give a path of its own to the store")
	case r.int(1) > format:
		return false, fmt.Errorf("its format %d is newer than this program's, %d; upgrade the program", r.int(1), format)
	}
	c.db.outdated = r.int(1) < format
	return false, nil
}

// Records returns the store's records.
func (db *DB) Records() stores.Records { return records{db} }

// State returns the store's entries.
func (db *DB) State() stores.State { return state{db} }

// Batch is how many writes a bulk load should put in one commit. It is large, since
// each commit rewrites pages all over the indexes.
func (*DB) Batch() int { return 25_000 }

// Close closes the file. Calls that have begun finish first.
func (db *DB) Close() error {
	db.writer.slots <- struct{}{}
	defer func() { <-db.writer.slots }()
	db.mu.Lock()
	defer db.mu.Unlock()
	var err error
	for _, c := range slices.Concat(db.readers.idle, db.writer.idle) {
		err = errors.Join(err, c.close())
	}
	db.closed, db.readers.idle, db.writer.idle = true, nil, nil
	return err
}

type snapshotKey struct{ db *DB }

// Snapshot runs read with a context in which every read sees the same moment.
func (db *DB) Snapshot(ctx context.Context, read func(context.Context) error) error {
	return db.read(ctx, func(c *conn) error { return read(context.WithValue(ctx, snapshotKey{db}, c)) })
}

// readOneStatement runs work that needs only one statement.
func (db *DB) readOneStatement(ctx context.Context, work func(*conn) error) error {
	if c, ok := ctx.Value(snapshotKey{db}).(*conn); ok {
		return work(c)
	}
	return db.readers.use(ctx, work)
}

func (db *DB) read(ctx context.Context, work func(*conn) error) error {
	if c, ok := ctx.Value(snapshotKey{db}).(*conn); ok {
		return work(c)
	}
	return db.readers.use(ctx, func(c *conn) error { return c.transact("BEGIN", work) })
}

func (db *DB) write(ctx context.Context, work func(*conn) error) error {
	return db.writer.use(ctx, func(c *conn) error {
		c.written = 0
		err := upgrade(c)
		if err == nil {
			err = c.transact("BEGIN IMMEDIATE", work)
		}
		if errors.Is(err, stores.ErrFull) || errors.Is(err, stores.ErrOutcomeUnknown) {
			db.room.lacks(c.written)
		}
		return err
	})
}
