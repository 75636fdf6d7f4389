package mongo

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/description"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/topology"

	"github.com/joinery-mcp/joinery/runtime/stores"
)

// How long a write goes on trying. The driver's own WithTransaction tries for two
// minutes, and does not tell a failed commit from one that may have happened.
const (
	// outageTimeout is for a lost primary.
	outageTimeout = 3 * time.Second
	// commitTimeout is for the answer to a commit, asked for again if need be.
	commitTimeout = 10 * time.Second
	// contentionTimeout is for other transactions that hold the same documents.
	contentionTimeout = 30 * time.Second
)

// The server's error codes.
const (
	unauthorized   = 13
	writeConflict  = 112
	snapshotTooOld = 239
	// cachePressure is TemporarilyUnavailable: the server aborted the transaction
	// to free its cache, and says so without the transient label.
	cachePressure = 365
)

// outageCodes say that a node is unreachable, shutting down or no longer primary.
var outageCodes = []int{6, 7, 89, 91, 133, 134, 189, 262, 9001, 10107, 11600, 11602, 13435, 13436}

// tooLargeCodes are about a transaction, a command and an updated document.
var tooLargeCodes = []int{388, 10334, 17419}

// isFull knows a full disk and a used-up quota. Atlas, and the storage engine, say so
// only in words.
func isFull(err error) bool {
	const userWritesBlocked, quotaExceeded, outOfDiskSpace = 371, 12501, 14031
	server, ok := errors.AsType[mongo.ServerError](err)
	return ok && (hasCode(err, userWritesBlocked, quotaExceeded, outOfDiskSpace) ||
		server.HasErrorMessage("space quota") || server.HasErrorMessage("No space left on device"))
}

// Snapshot runs read with a context in which every read sees the same moment. The
// server keeps a moment for five minutes, unless it is set otherwise.
func (db *DB) Snapshot(ctx context.Context, read func(context.Context) error) error {
	if session := mongo.SessionFromContext(ctx); session != nil && session.Client() == db.client {
		return read(ctx)
	}
	session, err := db.client.StartSession(options.Session().SetSnapshot(true))
	if err != nil {
		return failure(ctx, err)
	}
	defer session.EndSession(ctx)
	return failure(ctx, read(mongo.NewSessionContext(ctx, session)))
}

// transact runs work in a transaction, again if the server says that it may.
func (db *DB) transact(ctx context.Context, work func(context.Context) error) error {
	session, err := db.client.StartSession()
	if err != nil {
		return failure(ctx, err)
	}
	defer session.EndSession(ctx)
	start := time.Now()
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		err := attempt(ctx, session, work)
		if errors.Is(err, stores.ErrOutcomeUnknown) {
			db.writable.Store(0)
			return err
		}
		if isFull(err) {
			db.writable.Store(0)
			return failure(ctx, err)
		}
		timeout := contentionTimeout
		if isOutage(err) {
			timeout = outageTimeout
		}
		if !isTransient(err) || time.Since(start) > timeout {
			return failure(ctx, err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(rand.N(pause)):
		}
	}
}

func attempt(ctx context.Context, session *mongo.Session, work func(context.Context) error) error {
	if err := session.StartTransaction(options.Transaction().SetReadConcern(readconcern.Snapshot())); err != nil {
		return err
	}
	err := work(mongo.NewSessionContext(ctx, session))
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		// The server ends a transaction that it is not told to.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = session.AbortTransaction(ctx)
		return err
	}
	// From here on, a cancellation would only hide the outcome.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTimeout)
	defer cancel()
	for start := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		if err := session.CommitTransaction(ctx); err == nil || isTransient(err) {
			return err
		} else if time.Since(start) > outageTimeout {
			return fmt.Errorf("%w: %s", stores.ErrOutcomeUnknown, err.Error())
		}
	}
}

// isTransient reports whether a transaction stored nothing, and may run again.
func isTransient(err error) bool {
	labeled, ok := errors.AsType[mongo.LabeledError](err)
	return ok && labeled.HasErrorLabel("TransientTransactionError") || hasCode(err, cachePressure)
}

func hasCode(err error, codes ...int) bool {
	server, ok := errors.AsType[mongo.ServerError](err)
	return ok && slices.ContainsFunc(codes, server.HasErrorCode)
}

func isOutage(err error) bool {
	_, noServer := errors.AsType[topology.ServerSelectionError](err)
	return noServer || mongo.IsNetworkError(err) || mongo.IsTimeout(err) || hasCode(err, outageCodes...) || errors.Is(err, mongo.ErrClientDisconnected)
}

// electing reports whether a replica set answers, but has no primary yet.
func electing(err error) bool {
	selection, ok := errors.AsType[topology.ServerSelectionError](err)
	return ok && slices.ContainsFunc(selection.Desc.Servers, func(s description.Server) bool { return s.Kind == description.ServerKindRSSecondary })
}

// failure turns the driver's error, after which nothing was stored, into a store's.
func failure(ctx context.Context, err error) error {
	switch {
	case err == nil, errors.Is(err, stores.ErrUnavailable):
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case isFull(err):
		return fmt.Errorf("%w: %w", stores.ErrFull, err)
	case errors.Is(err, driver.ErrDocumentTooLarge), hasCode(err, tooLargeCodes...):
		return fmt.Errorf("%w: %w", stores.ErrTooLarge, err)
	case mongo.IsDuplicateKeyError(err):
		return stores.ErrConflict
	case hasCode(err, snapshotTooOld):
		return errors.New("the read outlasted the history that MongoDB keeps; raise its minSnapshotHistoryWindowInSeconds")
	case isOutage(err) || isTransient(err) || hasCode(err, writeConflict):
		return unavailable{err}
	}
	return err
}

// unavailable is stores.ErrUnavailable with its cause. The driver's text for a
// missing primary describes every host, so it is left out.
type unavailable struct{ cause error }

func (e unavailable) Unwrap() []error { return []error{stores.ErrUnavailable, e.cause} }

func (e unavailable) Error() string {
	selection, ok := errors.AsType[topology.ServerSelectionError](e.cause)
	if !ok {
		return fmt.Sprintf("%v: %v", stores.ErrUnavailable, e.cause)
	}
	text := fmt.Sprintf("%v: no primary answers", stores.ErrUnavailable)
	if i := slices.IndexFunc(selection.Desc.Servers, func(s description.Server) bool { return s.LastError != nil }); i >= 0 {
		text += fmt.Sprintf(" (%v)", selection.Desc.Servers[i].LastError)
	}
	return text
}

// each visits the documents that match, until visit returns false.
func each[T any](ctx context.Context, collection *mongo.Collection, filter any, opts *options.FindOptionsBuilder, visit func(T) bool) error {
	cursor, err := collection.Find(ctx, filter, opts)
	if err != nil {
		return err
	}
	defer cursor.Close(ctx)
	for cursor.Next(ctx) {
		whole, err := joinPieces(ctx, collection.Database(), cursor.Current)
		if err != nil {
			return err
		}
		var document T
		if err := bson.Unmarshal(whole, &document); err != nil || !visit(document) {
			return err
		}
	}
	return cursor.Err()
}
