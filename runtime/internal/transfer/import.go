package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec"
)

// Options adjusts Import.
type Options struct {
	// Replace lets a record replace one that the store has, unless that is newer.
	Replace bool
	// OverwriteNewer lets it replace a newer one too.
	OverwriteNewer bool
	// Itemtype is for records that lack one.
	Itemtype string
	// Known holds the build's itemtypes, which a file's name may give.
	Known []*spec.Resource
	// Unknown, unless nil, is told the itemtype of each record that Known lacks.
	Unknown func(itemtype string)
	// Progress, unless nil, is told of each n items that pass a step.
	Progress func(step string, n int)
}

// resource returns a known itemtype, or nil.
func (o Options) resource(name string) *spec.Resource {
	if i := slices.IndexFunc(o.Known, func(r *spec.Resource) bool { return r.Name == name }); i >= 0 {
		return o.Known[i]
	}
	return nil
}

// A Result tells what Import stored, and what it left out.
type Result struct {
	Counts
	// Present counts the records and entries that the store had already.
	Present int
	// Withheld counts the entries that give access, and that the store may have revoked.
	Withheld int
}

const (
	// maxFaults is how many faults one run reports.
	maxFaults = 20
	// batchBytes bounds the JSON in one commit, unless one record is larger.
	batchBytes = 16 << 20
)

func (c Counts) String() string {
	count := func(n int, one, many string) string {
		if n == 1 {
			return "1 " + one
		}
		return fmt.Sprint(n, " ", many)
	}
	text := count(c.Records, "record", "records")
	if c.Entries > 0 {
		text += " and " + count(c.Entries, "state entry", "state entries")
	}
	return text
}

// Import stores the inputs' records as they are, without validation. It checks all the
// input before it writes any, so bad input loads nothing. It never replaces an entry.
func Import(ctx context.Context, db stores.DB, inputs []Input, o Options) (Result, error) {
	kinds, err := db.State().Kinds(ctx)
	if err != nil {
		return Result{}, err
	}
	im := importer{db: db, options: o, kinds: kinds, seen: map[itemKey]position{}}
	if err := im.batches(ctx, inputs, "checking", im.check); err != nil || len(im.faults) > 0 {
		if errors.Is(err, errTooManyFaults) {
			err = errors.New("there may be more faults")
		}
		return Result{}, errors.Join(append(im.faults, err, errors.New("nothing was imported"))...)
	}
	im.seen = nil
	err = im.batches(ctx, inputs, "storing", im.store)
	if err == nil && im.archive {
		err = im.restoreAccess(ctx)
	}
	switch {
	case err == nil:
		return im.result, nil
	case errors.Is(err, stores.ErrTooLarge):
		return im.result, fmt.Errorf("%w\nstopped after %s; shorten the longest lists in those lines", err, im.result.Counts)
	case im.archive || o.Replace:
		return im.result, fmt.Errorf("%w\nstopped after %s; to finish, run the same command again", err, im.result.Counts)
	}
	return im.result, fmt.Errorf("%w\nstopped after %s; to finish, run it again with --replace, which leaves those as they are", err, im.result.Counts)
}

var errTooManyFaults = errors.New("enough faults")

// An itemKey names a record, which has no kind, or an entry.
type itemKey struct{ kind, key string }

func (id itemKey) String() string {
	if id.kind == "" {
		return fmt.Sprintf("record %q", id.key)
	}
	return fmt.Sprintf("the %s entry %q", id.kind, id.key)
}

func (it item) key() itemKey {
	if it.entry != nil {
		return itemKey{it.entry.Kind, it.entry.Key}
	}
	return itemKey{key: it.record.ID()}
}

type importer struct {
	db      stores.DB
	options Options
	// kinds are those of which the store had entries.
	kinds  []string
	seen   map[itemKey]position
	faults []error
	// archive says that some input is one, and overlaps that the store has some of the input.
	archive, overlaps bool
	// access holds the entries that give access, until all else is stored.
	access []stores.Entry
	result Result
}

// batches gives the inputs' items to handle, a commit's worth at a time.
func (im *importer) batches(ctx context.Context, inputs []Input, step string, handle func(context.Context, []item) error) error {
	var batch []item
	size := 0
	flush := func() error {
		full := batch
		batch, size = nil, 0
		if im.options.Progress != nil {
			defer im.options.Progress(step, len(full))
		}
		return handle(ctx, full)
	}
	for _, in := range inputs {
		err := in.each(im.options, func(it item) error {
			batch = append(batch, it)
			size += it.size
			if len(batch) < im.batchSize() && size < batchBytes {
				return nil
			}
			return flush()
		})
		if err != nil {
			return err
		}
	}
	return flush()
}

// batchSize grows with what is stored: a small import needs little memory, and a large
// one few commits.
func (im *importer) batchSize() int { return min(im.db.Batch(), 2000+im.result.Records/8) }

// loadStored tells each item what the store has in its place.
func (im *importer) loadStored(ctx context.Context, batch []item) error {
	var refs []stores.Ref
	for i, it := range batch {
		if it.entry == nil {
			refs = append(refs, stores.Ref{ID: it.record.ID()})
		} else if slices.Contains(im.kinds, it.entry.Kind) {
			_, err := im.db.State().Get(ctx, it.entry.Kind, it.entry.Key)
			if err != nil && !errors.Is(err, stores.ErrNotFound) {
				return err
			}
			batch[i].held = err == nil
		}
	}
	byID := map[string]stores.Record{}
	for some := range slices.Chunk(refs, pageSize) {
		found, err := im.db.Records().Get(ctx, some)
		if err != nil {
			return err
		}
		for _, r := range found {
			byID[r.ID()] = r
		}
	}
	for i, it := range batch {
		batch[i].old = byID[it.record.ID()]
	}
	return nil
}

func (im *importer) check(ctx context.Context, batch []item) error {
	if err := im.loadStored(ctx, batch); err != nil {
		return err
	}
	for _, it := range batch {
		id := it.key()
		if first, again := im.seen[id]; again && it.fault == nil {
			it.fault = fmt.Errorf("%s is also at %s; keep one", id, first)
		}
		if fault := cmp.Or(it.fault, im.checkReplace(it)); fault != nil {
			if len(im.faults) == maxFaults {
				return errTooManyFaults
			}
			im.faults = append(im.faults, it.at.errorf("%w", fault))
			continue
		}
		im.seen[id] = it.at
		im.overlaps = im.overlaps || it.held || it.old.Fields != nil
		im.archive = im.archive || it.archived
		if itemtype := it.record.Itemtype(); it.entry == nil && im.options.Unknown != nil && im.options.resource(itemtype) == nil {
			im.options.Unknown(itemtype)
		}
	}
	return nil
}

// store judges each record again, and commits against the version that it judged, so
// that no edit made since the check is lost.
func (im *importer) store(ctx context.Context, batch []item) error {
	if im.overlaps {
		if err := im.loadStored(ctx, batch); err != nil {
			return err
		}
	}
	var change stores.Change
	var replaced []item
	for _, it := range batch {
		switch err := im.checkReplace(it); {
		case it.fault != nil:
			return it.at.errorf("the file changed during the import")
		case err != nil:
			return it.at.errorf("%w", err)
		case it.held || it.identical():
			im.result.Present++
		case it.entry != nil && givesAccess(it.entry.Kind):
			im.access = append(im.access, *it.entry)
		case it.entry != nil:
			change.Entries = append(change.Entries, *it.entry)
		default:
			change.Writes = append(change.Writes, stores.Record{Fields: it.record.Fields, Version: it.old.Version})
			if it.old.Fields != nil {
				replaced = append(replaced, it)
			}
		}
	}
	entries := len(change.Entries)
	if entries+len(change.Writes) == 0 {
		return nil
	}
	trail, err := im.trail(replaced)
	if err == nil {
		change.Entries = append(change.Entries, trail...)
		_, err = im.db.Records().Commit(ctx, change)
	}
	if err != nil {
		return batch[0].at.errorf("storing the lines from here on: %w", err)
	}
	im.result.Records += len(change.Writes)
	im.result.Entries += entries
	return nil
}
