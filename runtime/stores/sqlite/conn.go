package sqlite

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	engine "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// A conn is one connection and its prepared statements. It uses the driver
// directly, since database/sql would start a goroutine for each query.
type conn struct {
	driver.Conn
	// ctx is that of the call which holds the connection.
	ctx        context.Context
	db         *DB
	statements map[string]statement
	// bulk says that the page cache has the size for a bulk load.
	bulk bool
	// written adds up the bytes of the values that statements have been given.
	written int
}

type statement interface {
	driver.Stmt
	driver.StmtQueryContext
	driver.StmtExecContext
}

// maxStatements bounds a connection's cache, since filters shape statements.
const maxStatements = 200

// A row holds int64, string and []byte values, and is valid until the next one.
type row []driver.Value

func (r row) int(i int) int64    { n, _ := r[i].(int64); return n }
func (r row) text(i int) string  { s, _ := r[i].(string); return s }
func (r row) bytes(i int) []byte { b, _ := r[i].([]byte); return b }

func (c *conn) bind(sql string, args []any) (statement, []driver.NamedValue, error) {
	stmt, ok := c.statements[sql]
	if !ok {
		prepared, err := c.Prepare(sql)
		if err != nil {
			return nil, nil, failure(err)
		}
		stmt = prepared.(statement)
		c.statements[sql] = stmt
	}
	values := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		values[i] = driver.NamedValue{Ordinal: i + 1, Value: arg}
		if data, ok := arg.([]byte); ok {
			c.written += len(data)
		}
	}
	return stmt, values, c.ctx.Err()
}

// each runs a statement, and visits its rows until visit returns false.
func (c *conn) each(sql string, args []any, visit func(row) bool) error {
	stmt, values, err := c.bind(sql, args)
	if err != nil {
		return err
	}
	rows, err := stmt.QueryContext(context.Background(), values)
	if err != nil {
		return failure(err)
	}
	defer rows.Close()
	for r := make(row, len(rows.Columns())); ; {
		if err := rows.Next(r); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil || !visit(r) {
			return failure(err)
		}
		if err := c.ctx.Err(); err != nil {
			return err
		}
	}
}

// change runs a statement, and reports whether it changed a row, and the last rowid.
func (c *conn) change(sql string, args ...any) (changed bool, rowid int64, err error) {
	stmt, values, err := c.bind(sql, args)
	if err != nil {
		return false, 0, err
	}
	result, err := stmt.ExecContext(context.Background(), values)
	if err != nil {
		return false, 0, failure(err)
	}
	rows, _ := result.RowsAffected()
	rowid, _ = result.LastInsertId()
	return rows > 0, rowid, nil
}

func (c *conn) exec(sql string, args ...any) error {
	_, _, err := c.change(sql, args...)
	return err
}

// queryRow returns a statement's first row, or nil.
func (c *conn) queryRow(sql string, args ...any) (first row, err error) {
	err = c.each(sql, args, func(r row) bool {
		first = r
		return false
	})
	return first, err
}

// queryInt returns the first value of a statement's first row, or zero.
func (c *conn) queryInt(sql string, args ...any) (int64, error) {
	r, err := c.queryRow(sql, args...)
	if r == nil {
		return 0, err
	}
	return r.int(0), err
}

// transact runs work in a transaction, and commits unless the call was cancelled.
func (c *conn) transact(begin string, work func(*conn) error) error {
	if err := c.execRetrying(begin); err != nil {
		return err
	}
	committed := false
	defer func() {
		if !committed {
			// This fails only when SQLite has rolled back by itself.
			c.ctx = context.WithoutCancel(c.ctx)
			_ = c.exec("ROLLBACK")
		}
	}()
	if err := work(c); err != nil {
		return err
	}
	err := c.exec("COMMIT")
	committed = err == nil
	// A commit that fails later than in writing is in the log, where a restart may find it.
	if code(err) == codes.SQLITE_IOERR && !hasCode(err, codes.SQLITE_IOERR_WRITE) {
		return fmt.Errorf("%w: %s", stores.ErrOutcomeUnknown, err.Error())
	}
	return err
}

// lockTimeout is how long a write waits for another process.
const lockTimeout = 30 * time.Second

// execRetrying repeats a statement while another process holds the lock. SQLite's
// own waiting cannot be cancelled, and backs off until a busy writer starves it.
func (c *conn) execRetrying(sql string) error {
	for deadline := time.Now().Add(lockTimeout); ; time.Sleep(time.Millisecond) {
		if err := c.exec(sql); code(err) != codes.SQLITE_BUSY || time.Now().After(deadline) {
			return err
		}
	}
}

func (c *conn) forgetStatements() {
	for _, stmt := range c.statements {
		_ = stmt.Close()
	}
	clear(c.statements)
}

func code(err error) int {
	if e, ok := errors.AsType[*engine.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}

// hasCode tests an error's extended code.
func hasCode(err error, extended ...int) bool {
	e, ok := errors.AsType[*engine.Error](err)
	return ok && slices.Contains(extended, e.Code())
}

func failure(err error) error {
	switch code(err) {
	case codes.SQLITE_FULL:
		return fmt.Errorf("%w: %w", stores.ErrFull, err)
	case codes.SQLITE_IOERR:
		if hasCode(err, codes.SQLITE_IOERR_WRITE, codes.SQLITE_IOERR_FSYNC, codes.SQLITE_IOERR_TRUNCATE, codes.SQLITE_IOERR_SHMSIZE) {
			return fmt.Errorf("%w: %w", stores.ErrFull, err)
		}
		return fmt.Errorf("%w: %w", stores.ErrUnavailable, err)
	case codes.SQLITE_BUSY, codes.SQLITE_CANTOPEN:
		return fmt.Errorf("%w: %w", stores.ErrUnavailable, err)
	}
	return err
}

// jsonArray encodes texts as the argument of json_each.
func jsonArray(texts []string) string {
	data, _ := jsonvalue.Encode(append([]string{}, texts...))
	return string(data)
}

// A pool lends connections, the one used last first, since its cache is warm.
type pool struct {
	db  *DB
	dsn string
	// slots holds a value for each connection that is lent.
	slots chan struct{}
	idle  []*conn
}

func (p *pool) use(ctx context.Context, work func(*conn) error) error {
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-p.slots }()
	c, err := p.acquire()
	if err != nil {
		return err
	}
	defer p.release(c)
	c.ctx = ctx
	return work(c)
}

func (p *pool) acquire() (*conn, error) {
	p.db.mu.Lock()
	defer p.db.mu.Unlock()
	if p.db.closed {
		return nil, fmt.Errorf("%w: it is closed", stores.ErrUnavailable)
	}
	if n := len(p.idle); n > 0 {
		c := p.idle[n-1]
		p.idle = p.idle[:n-1]
		return c, nil
	}
	opened, err := new(engine.Driver).Open(p.dsn)
	if err != nil {
		return nil, failure(err)
	}
	return &conn{Conn: opened, db: p.db, statements: map[string]statement{}}, nil
}

func (p *pool) release(c *conn) {
	c.ctx = nil
	if len(c.statements) > maxStatements {
		c.forgetStatements()
	}
	p.db.mu.Lock()
	defer p.db.mu.Unlock()
	if p.db.closed {
		_ = c.close()
	} else {
		p.idle = append(p.idle, c)
	}
}

func (c *conn) close() error {
	c.forgetStatements()
	return c.Close()
}
