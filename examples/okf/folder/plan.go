package folder

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// A Plan is what a request would do to a folder at one revision.
type Plan struct {
	// Base and Result are the revisions before and after.
	Base, Result string
	// Digest names the request and both revisions, and so every byte written.
	Digest string
	// Paths lists the files that change.
	Paths []string
	// Refused says that the request cannot be met. Such a plan writes nothing.
	Refused bool

	before, after Files
}

// NewPlan returns the plan to write some files, or with refused the plan not to.
// The request is any value that encodes as JSON.
func NewPlan(request any, before, writes Files, refused bool) (*Plan, error) {
	asked, err := hashJSON(request)
	if err != nil {
		return nil, err
	}
	p := &Plan{Base: before.Revision(), Refused: refused, before: before, after: maps.Clone(before)}
	for _, name := range writes.Paths() {
		if old, exists := before[name]; !refused && (!exists || old != writes[name]) {
			p.Paths, p.after[name] = append(p.Paths, name), writes[name]
		}
	}
	size := 0
	for _, content := range p.after {
		size += len(content)
	}
	if size > maxBytes {
		return nil, errBundleSize
	}
	p.Result = p.after.Revision()
	p.Digest = hash("okf plan 1", asked, p.Base, p.Result)
	return p, nil
}

func hashJSON(v any) (string, error) {
	data, err := json.Marshal(v)
	return hash(string(data)), err
}

// Diff returns a unified diff, cut at 1 MiB.
func (p *Plan) Diff() (text string, truncated bool) {
	const most = 1 << 20
	var all strings.Builder
	for _, name := range p.Paths {
		all.Write(diff.Diff("a/"+name, []byte(p.before[name]), "b/"+name, []byte(p.after[name])))
		if all.Len() > most {
			return strings.ToValidUTF8(all.String()[:most], ""), true
		}
	}
	return all.String(), false
}

// Apply plans a request again and, if the revision and digest are those
// expected, commits the plan. The planner also gives the answer, which is kept
// as JSON: a repeated Apply returns it, and writes nothing.
func Apply[T any](ctx context.Context, r *Roots, dir string, request any, revision, digest string, planner func(Files) (*Plan, T, error)) (answer T, err error) {
	asked, err := hashJSON(request)
	if err != nil {
		return answer, err
	}
	err = r.writing(ctx, dir, func(l locked) error {
		files, err := l.load(ctx)
		if err != nil {
			return err
		}
		if files.Revision() != revision {
			return l.replay(asked, revision, digest, &answer)
		}
		var plan *Plan
		plan, answer, err = planner(files)
		switch {
		case err != nil || plan.Refused:
			return err
		case plan.Digest != digest:
			return ErrMismatch
		case plan.Paths == nil:
			return nil
		}
		data, err := json.Marshal(answer)
		if err != nil {
			return err
		}
		return l.commit(ctx, plan, receipt{Format: format, Request: asked, Base: revision, Digest: digest, Answer: data})
	})
	return answer, err
}

func (l locked) replay(request, revision, digest string, answer any) error {
	var kept receipt
	switch found, err := l.readRecord(receiptOf(digest), &kept); {
	case err != nil:
		return err
	case !found || kept.Base != revision:
		return fmt.Errorf("%w since that revision; preview again", ErrConflict)
	case kept.Request != request:
		return ErrMismatch
	}
	return json.Unmarshal(kept.Answer, answer)
}
