package folder

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/joinery-mcp/joinery/examples/okf/parallel"
)

// The private state of a folder.
const (
	private     = ".okf"
	journalFile = private + "/journal.json"
	receipts    = private + "/receipts"
	staging     = private + "/staging"

	format = 1
)

// A receipt lets a commit be answered again.
type receipt struct {
	Format  int             `json:"format"`
	Request string          `json:"request"`
	Base    string          `json:"base"`
	Digest  string          `json:"digest"`
	Answer  json.RawMessage `json:"answer"`
}

func receiptOf(digest string) string { return receipts + "/" + hexOf(hash(digest)) + ".json" }

// A journal holds all that is needed to finish a commit, or to undo it.
type journal struct {
	Format  int      `json:"format"`
	Receipt receipt  `json:"receipt"`
	Changes []change `json:"changes"`
}

type change struct {
	Path   string `json:"path"`
	Before state  `json:"before"`
	After  state  `json:"after"`
}

// A state is a file's content, or its absence.
type state struct {
	Exists bool   `json:"exists"`
	Data   []byte `json:"data"`
	mode   fs.FileMode
}

func (s state) is(other state) bool {
	return s.Exists == other.Exists && bytes.Equal(s.Data, other.Data)
}

func (l locked) commit(ctx context.Context, plan *Plan, r receipt) error {
	j := journal{Format: format, Receipt: r}
	for _, name := range plan.Paths {
		old, exists := plan.before[name]
		j.Changes = append(j.Changes, change{name, state{Exists: exists, Data: []byte(old)}, state{Exists: true, Data: []byte(plan.after[name])}})
	}
	if err := l.prepare(); err != nil {
		return err
	}
	// A receipt marks its journal as done, so one from an earlier run of this plan must go.
	if err := l.RemoveAll(receiptOf(r.Digest)); err != nil {
		return err
	}
	l.reached("prepared")
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := l.writeRecord(journalFile, j); err != nil {
		return errors.Join(err, l.RemoveAll(journalFile))
	}
	l.reached("journalled")
	undone, err := l.settle(j)
	if err != nil {
		return err
	}
	return undone
}

func (l locked) unfinished() (bool, error) {
	if info, err := lstat(l.Root, private); info == nil || !info.IsDir() {
		return false, err
	}
	info, err := lstat(l.Root, journalFile)
	return info != nil, err
}

// resume settles the commit of a process that crashed.
func (l locked) resume() error {
	var j journal
	if found, err := l.readRecord(journalFile, &j); !found {
		return err
	}
	if err := l.prepare(); err != nil {
		return err
	}
	_, err := l.settle(j)
	return err
}

// settle finishes a commit. If a file cannot be written, or someone else has
// edited it, settle puts the others back, and says why in undone. After any
// other error the journal stays, for the next call. It cannot be cancelled.
func (l locked) settle(j journal) (undone, err error) {
	done, err := lstat(l.Root, receiptOf(j.Receipt.Digest))
	if err != nil {
		return nil, err
	}
	if done == nil {
		undone = l.forward(j)
		if undone != nil {
			err = l.back(j)
		} else {
			err = l.writeRecord(receiptOf(j.Receipt.Digest), j.Receipt)
		}
		if err != nil {
			return undone, errors.Join(undone, err)
		}
	}
	l.reached("settled")
	if err := l.Remove(journalFile); err != nil {
		return undone, err
	}
	l.reached("finished")
	l.prune()
	return undone, l.syncFolders(journalFile)
}

func (l locked) forward(j journal) error {
	// The top index comes last, since it speaks for the whole folder.
	const index = "index.md"
	for _, last := range []bool{false, true} {
		err := parallel.Each(context.Background(), j.Changes, func(c change) error {
			if (c.Path == index) != last {
				return nil
			}
			return l.swap(c.Path, c.Before, c.After)
		})
		if err != nil {
			return err
		}
	}
	return l.syncChanged(j)
}

func (l locked) back(j journal) error {
	err := parallel.Each(context.Background(), j.Changes, func(c change) error {
		if now, _ := l.state(c.Path); !now.is(c.After) { // what cannot be read was not written
			return nil
		}
		return l.swap(c.Path, c.After, c.Before)
	})
	return errors.Join(err, l.syncChanged(j))
}

// swap takes a file from one state to another, unless it is there already.
func (l locked) swap(name string, from, to state) error {
	now, err := l.state(name)
	switch {
	case err != nil || now.is(to):
		return err
	case !now.is(from):
		return fmt.Errorf("%w: %q was edited meanwhile; preview again", ErrConflict, name)
	case to.Exists:
		err = l.put(name, to.Data, now.mode)
	default:
		err = l.Remove(name)
	}
	l.reached("swapped " + name)
	return err
}

func (l locked) syncChanged(j journal) error {
	names := make([]string, len(j.Changes))
	for i, c := range j.Changes {
		names[i] = c.Path
	}
	return l.syncFolders(names...)
}

// prune keeps the receipts of the last day, and the newest thousand. What it
// cannot remove waits for the next commit.
func (l locked) prune() {
	const kept, age = 1000, 24 * time.Hour
	entries, _ := fs.ReadDir(l.FS(), receipts)
	var infos []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range infos[min(kept, len(infos)):] {
		if time.Since(info.ModTime()) > age {
			_ = l.Remove(receipts + "/" + info.Name())
		}
	}
}
