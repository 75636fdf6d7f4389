package joestore

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/joinery-mcp/joinery/internal/joe/joeclient"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

const (
	// DefaultBudget is how many records one query may read from JOE.
	DefaultBudget = 25_000
	// safeLimit is a limit that every instance is assumed to honour.
	safeLimit = 20
	// maxParallel bounds the calls that one query has under way.
	maxParallel = 8
)

var byID = query.Order{Field: query.ID}

// A scan reads records from storage for one query, as one person and within a budget.
type scan struct {
	translator
	store  *Records
	client Client
	spent  atomic.Int64
}

func (s *scan) budgetLeft() int { return s.store.Budget - int(s.spent.Load()) }

func (s *scan) overBudget() error {
	err := runtime.Errorf(runtime.ResourceLimit, "an exact answer would take more than %d records from JOE; narrow the call: "+
		"name an itemtype, add a filter that a text or reference field equals a value, or sort by joeUpdated", s.store.Budget)
	err.Cause = stores.ErrBudget
	return err
}

// page makes one search, and reports whether it reached the last match.
func (s *scan) page(ctx context.Context, one search) (records []object, total int, last bool, err error) {
	if records, total, err = s.client.search(ctx, one); err != nil {
		return nil, 0, false, err
	}
	s.spent.Add(int64(len(records)))
	// JOE may cap the limit, so a short page is the last only if the count says
	// so, or if JOE has given a longer one.
	longest := s.store.longestPage.Load()
	s.store.longestPage.CompareAndSwap(longest, max(longest, int64(len(records))))
	last = one.offset+len(records) >= total
	if total == uncounted {
		last = int64(len(records)) < max(longest, safeLimit)
	}
	return records, total, last && len(records) < one.limit, nil
}

// sample returns some matches, and how many there are at least. Unless they are
// all, that is more than it returns.
func (s *scan) sample(ctx context.Context, wide search) (found []object, atLeast int, err error) {
	if wide.limit > s.budgetLeft() {
		return nil, 0, s.overBudget()
	}
	return s.acrossItemtypes(ctx, wide, func(ctx context.Context, one search) ([]object, int, error) {
		records, total, last, err := s.page(ctx, one)
		if last {
			return records, len(records), err
		}
		return records, max(total, len(records)+1), err
	})
}

func (s *scan) count(ctx context.Context, wide search) (int, error) {
	_, total, err := s.acrossItemtypes(ctx, wide, func(ctx context.Context, one search) ([]object, int, error) {
		n, err := s.client.count(ctx, one)
		return nil, n, err
	})
	return total, err
}

// all returns every match. It counts them first, so that a refusal is quick.
func (s *scan) all(ctx context.Context, wide search) ([]object, error) {
	total, err := s.count(ctx, wide)
	switch {
	case err != nil || total == 0:
		return nil, err
	case total > s.budgetLeft():
		return nil, s.overBudget()
	}
	wide.limit = total + safeLimit
	found, _, err := s.acrossItemtypes(ctx, wide, s.readToEnd)
	return found, err
}

// readToEnd reads to the last match, in one reply where JOE allows it. Otherwise each
// page begins with the last record of the one before, which shows that no write
// has shifted the rest.
func (s *scan) readToEnd(ctx context.Context, one search) ([]object, int, error) {
	one.by = byID
	found, _, last, err := s.page(ctx, one)
	for err == nil && !last && len(found) > 0 && len(found) != one.maxMatches {
		if s.budgetLeft() < 0 {
			return nil, 0, s.overBudget()
		}
		var more []object
		one.offset = len(found) - 1
		if more, _, last, err = s.page(ctx, one); err != nil {
			break
		}
		if len(more) == 0 || idOf(more[0]) != idOf(found[one.offset]) {
			shifted := runtime.Errorf(runtime.UpstreamError, "JOE's pages did not join up, as when records change while they are read; try again, or narrow the call")
			shifted.Retryable = true
			return nil, 0, shifted
		}
		found, last = append(found, more[1:]...), last || len(more) == 1
	}
	return found, len(found), err
}

// acrossItemtypes runs read on the search or, where JOE's storage answers for only one
// itemtype at a time, on one search for each.
func (s *scan) acrossItemtypes(ctx context.Context, wide search, read func(context.Context, search) ([]object, int, error)) ([]object, int, error) {
	if wide.itemtype != "" || wide.cached || wide.filter.never {
		return read(ctx, wide)
	}
	if spans, err := s.spansItemtypes(ctx); err != nil {
		return nil, 0, err
	} else if spans {
		return read(ctx, wide)
	}
	itemtypes, err := s.client.SchemaNames(ctx)
	if err != nil {
		return nil, 0, err
	}
	searches := slices.Repeat([]search{wide}, len(itemtypes))
	for i, itemtype := range itemtypes {
		searches[i].itemtype = itemtype
	}
	return inParallel(ctx, searches, read)
}

func inParallel(ctx context.Context, searches []search, read func(context.Context, search) ([]object, int, error)) (found []object, total int, err error) {
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxParallel)
	for _, one := range searches {
		group.Go(func() error {
			records, n, err := read(ctx, one)
			mu.Lock()
			defer mu.Unlock()
			found, total = append(found, records...), total+n
			return err
		})
	}
	err = group.Wait()
	return found, total, err
}

// spansItemtypes reports whether one search of storage reaches every itemtype. An instance
// that cannot do so is assumed to refuse, or to find nothing.
func (s *scan) spansItemtypes(ctx context.Context) (bool, error) {
	if known := s.store.spansItemtypes.Load(); known != nil {
		return *known, nil
	}
	stored, _, err := s.client.search(ctx, search{limit: 1})
	if err != nil && joeclient.ProblemIn(err) != joeclient.Refused {
		return false, err
	}
	spans := len(stored) > 0
	if err == nil && !spans {
		if cached, _, err := s.client.search(ctx, search{limit: 1, cached: true}); err != nil || len(cached) == 0 {
			return true, err
		}
	}
	s.store.spansItemtypes.Store(&spans)
	return spans, nil
}
