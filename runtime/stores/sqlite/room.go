package sqlite

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	codes "modernc.org/sqlite/lib"

	"github.com/joinery-mcp/joinery/runtime/stores"
)

const (
	// smallWrite is the room, in bytes, that an ordinary write needs with its indexes.
	smallWrite = 256 << 10
	// probeInterval is how long room that was found is taken to be there.
	probeInterval = time.Second
	// probeWait is how long a probe waits for this process's writes.
	probeWait = 250 * time.Millisecond
)

// room is what is known of the space on the disk.
type room struct {
	// wanted is the size of the last write that did not fit, until a probe of that size does.
	wanted atomic.Int64
	// found is when a probe last fitted, in Unix milliseconds.
	found atomic.Int64
}

func (r *room) lacks(bytes int) {
	r.wanted.Store(int64(smallWrite + min(bytes, stores.MaxRecordBytes)))
	r.found.Store(0)
}

// Ping fails when the file cannot be read, or has no room for a write. It finds out by
// itself when room has returned, and does not wait long for a writer.
func (db *DB) Ping(ctx context.Context) error {
	err := db.readOneStatement(ctx, func(c *conn) error { return c.exec("SELECT last_field FROM counters") })
	if err != nil || time.Since(time.UnixMilli(db.room.found.Load())) < probeInterval {
		return err
	}
	waiting, cancel := context.WithTimeout(ctx, probeWait)
	defer cancel()
	err = db.writer.use(waiting, func(c *conn) error {
		c.ctx = context.WithoutCancel(ctx)
		return db.room.probe(c)
	})
	if busy := errors.Is(err, context.DeadlineExceeded) || code(err) == codes.SQLITE_BUSY; !busy {
		return err
	}
	if db.room.wanted.Load() > 0 {
		return stores.ErrFull
	}
	return nil
}

// probe writes to the log, and takes that back. With next to no cache, SQLite puts the
// pages on the disk at once.
func (r *room) probe(c *conn) error {
	if err := c.exec("BEGIN IMMEDIATE"); err != nil {
		return err
	}
	size := max(smallWrite, r.wanted.Load())
	err := c.exec("PRAGMA cache_size = 1")
	if err == nil {
		err = c.exec("INSERT INTO entries VALUES ('', '', 0, NULL, zeroblob(?))", size)
	}
	_ = c.exec("ROLLBACK") // this fails only when SQLite has rolled back by itself
	if err != nil {
		r.wanted.Store(size)
	} else {
		r.wanted.Store(0)
		r.found.Store(time.Now().UnixMilli())
	}
	return errors.Join(err, c.setCache(false))
}
