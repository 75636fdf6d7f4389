package transfer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/joinery-mcp/joinery/runtime/stores"
)

// Options adjusts Import.
type Options struct {
	// Replace lets a record or entry replace one that the store has.
	Replace bool
	// Itemtype is for records that lack one.
	Itemtype string
	// Known lists the itemtypes that a file's name may give.
	Known []string
	// Unknown, unless nil, is told the itemtype of each record that Known lacks.
	Unknown func(itemtype string)
	// Progress, unless nil, is told of each n items that pass a step.
	Progress func(step string, n int)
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

// Import stores the inputs' records as they are, without validation or history.
// It checks all the input before it writes any, so bad input loads nothing.
func Import(ctx context.Context, db stores.DB, inputs []Input, o Options) (Counts, error) {
	kinds, err := db.State().Kinds(ctx)
	if err != nil {
		return Counts{}, err
	}
	im := importer{db: db, options: o, kinds: kinds, seen: map[itemKey]position{}}
	if err := im.batches(ctx, inputs, "checking", im.check); err != nil || len(im.faults) > 0 {
		if errors.Is(err, errTooManyFaults) {
			err = errors.New("there may be more faults")
		}
		return Counts{}, errors.Join(append(im.faults, err, errors.New("nothing was imported"))...)
	}
	im.seen = nil
	if err := im.batches(ctx, inputs, "storing", im.store); err != nil {
		return im.stored, fmt.Errorf("%w\nstopped after %s; run it again with --replace", err, im.stored)
	}
	return im.stored, nil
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
	stored Counts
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
func (im *importer) batchSize() int { return min(im.db.Batch(), 2000+im.stored.Records/8) }

// loadVersions gives each item the version that the store has of it, if any.
func (im *importer) loadVersions(ctx context.Context, batch []item) error {
	var refs []stores.Ref
	for _, it := range batch {
		if it.entry == nil {
			refs = append(refs, stores.Ref{ID: it.record.ID()})
		} else if slices.Contains(im.kinds, it.entry.Kind) {
			found, err := im.db.State().Get(ctx, it.entry.Kind, it.entry.Key)
			if err != nil && !errors.Is(err, stores.ErrNotFound) {
				return err
			}
			it.entry.Version = found.Version
		}
	}
	versions := map[string]string{}
	for some := range slices.Chunk(refs, pageSize) {
		found, err := im.db.Records().Get(ctx, some)
		if err != nil {
			return err
		}
		for _, r := range found {
			versions[r.ID()] = r.Version
		}
	}
	for i, it := range batch {
		batch[i].record.Version = versions[it.record.ID()]
	}
	return nil
}

func (im *importer) check(ctx context.Context, batch []item) error {
	if !im.options.Replace {
		if err := im.loadVersions(ctx, batch); err != nil {
			return err
		}
	}
	for _, it := range batch {
		id := it.key()
		first, again := im.seen[id]
		switch {
		case it.fault != nil:
		case again:
			it.fault = fmt.Errorf("%s is also at %s; keep one", id, first)
		case it.record.Version != "" || it.entry != nil && it.entry.Version != 0:
			it.fault = fmt.Errorf("%s is already in the store; use --replace to replace it", id)
		default:
			im.seen[id] = it.at
			if itemtype := it.record.Itemtype(); it.entry == nil && im.options.Unknown != nil && !slices.Contains(im.options.Known, itemtype) {
				im.options.Unknown(itemtype)
			}
			continue
		}
		if len(im.faults) == maxFaults {
			return errTooManyFaults
		}
		im.faults = append(im.faults, it.at.errorf("%w", it.fault))
	}
	return nil
}

func (im *importer) store(ctx context.Context, batch []item) error {
	if im.options.Replace {
		if err := im.loadVersions(ctx, batch); err != nil {
			return err
		}
	}
	var change stores.Change
	for _, it := range batch {
		switch {
		case it.fault != nil:
			return it.at.errorf("the file changed during the import")
		case it.entry != nil:
			change.Entries = append(change.Entries, *it.entry)
		default:
			change.Writes = append(change.Writes, it.record)
		}
	}
	if len(batch) == 0 {
		return nil
	}
	if _, err := im.db.Records().Commit(ctx, change); err != nil {
		return batch[0].at.errorf("storing the lines from here on: %w", err)
	}
	im.stored.Records += len(change.Writes)
	im.stored.Entries += len(change.Entries)
	return nil
}
