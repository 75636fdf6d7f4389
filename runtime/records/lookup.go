package records

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
)

// A lookup finds the records that the values of reference fields stand for. A value
// is an id, or else a label in any case. It asks the store about each only once.
type lookup struct {
	*Session
	ctx context.Context
	// forRule says that the values are a row rule's, whose author sees all that the
	// caller's tenant has.
	forRule bool
	// planned, in a draft, returns the id of the new record that an id or a "$label" names.
	planned func(text string) string
	byID    map[stores.Ref]stores.Record
	byLabel map[labelKey][]stores.Record
	// own holds the id of the caller's record, by itemtype.
	own map[string][]string
	// held holds the answers of holds, by question.
	held map[string]bool
}

type labelKey struct{ itemtype, label string }

func (s *Session) newLookup(ctx context.Context, forRule bool) *lookup {
	return &lookup{
		Session: s, ctx: ctx, forRule: forRule,
		byID: map[stores.Ref]stores.Record{}, byLabel: map[labelKey][]stores.Record{}, own: map[string][]string{}, held: map[string]bool{},
	}
}

// load reads, in one batch, the records that have not been read yet.
func (l *lookup) load(refs []stores.Ref) error {
	refs = slices.DeleteFunc(slices.Clone(refs), func(ref stores.Ref) bool {
		_, loaded := l.byID[ref]
		return loaded
	})
	found, err := l.read(l.ctx, refs)
	if err != nil {
		return err
	}
	for _, ref := range refs {
		l.byID[ref] = found[ref.ID]
	}
	return nil
}

// isID reports whether a loaded value is the id of a target, live or deleted.
func (l *lookup) isID(ref spec.Reference, value string) bool {
	r := l.byID[l.refTo(ref, value)]
	return r.Fields != nil && aims(ref, r.Itemtype()) && (l.forRule || l.readableView(r.Fields) != nil)
}

// rows holds for the records of an itemtype that the values' author sees.
func (l *lookup) rows(v *view) query.Expr {
	if l.forRule {
		return l.ofTenant(v)
	}
	return l.scope(v, spec.ActRead).where
}

// targets lists the itemtypes that a reference may name.
func (l *lookup) targets(ref spec.Reference) (views []*view) {
	for _, r := range l.catalog.resources {
		if aims(ref, r.Name) && (l.forRule || l.Can(r.Name, spec.ActRead)) {
			views = append(views, l.view(r.Name))
		}
	}
	return views
}

// labelFields lists those of the label's fields that the values' author sees.
func (l *lookup) labelFields(v *view) (fields []query.Field) {
	for _, path := range v.labelPaths() {
		if v.has(path) || l.forRule && v.declares(path) {
			fields = append(fields, v.field(path))
		}
	}
	return fields
}

// wholeLabel returns a target's label, or "", as the values' author sees it.
func (l *lookup) wholeLabel(target stores.Record) string {
	if v := l.view(target.Itemtype()); v != nil {
		for _, f := range l.labelFields(v) {
			if labels := textsAt(target.Fields, f.Path); len(labels) > 0 {
				return labels[0]
			}
		}
	}
	return ""
}

// onLabel holds for the records whose label passes a test.
func (l *lookup) onLabel(v *view, test func(query.Field) query.Expr) query.Expr {
	var either, earlierAbsent []query.Expr
	for _, f := range l.labelFields(v) {
		either = append(either, query.All(append(slices.Clip(earlierAbsent), test(f))...))
		earlierAbsent = append(earlierAbsent, query.Negate(f.Exists()))
	}
	return query.Any(either...)
}

func (l *lookup) withLabel(v *view, label string) query.Expr {
	return l.onLabel(v, func(f query.Field) query.Expr { return f.Same(label) })
}

func (l *lookup) find(v *view, where query.Expr, limit int) ([]stores.Record, error) {
	rows := l.rows(v)
	if never(where) || never(rows) {
		return nil, nil
	}
	found, err := l.records.Find(l.ctx, query.Query{Itemtype: v.Name, Where: query.All(where, rows), Limit: limit})
	return found, explain(err)
}

func mayBeLabel(value string) bool {
	return value != "" && len(value) <= maxPattern && uuid.Validate(value) != nil
}

// labelled returns the live targets that have a label.
func (l *lookup) labelled(ref spec.Reference, label string) (targets []stores.Record, err error) {
	const most = 200
	if !mayBeLabel(label) {
		return nil, nil
	}
	for _, v := range l.targets(ref) {
		key := labelKey{v.Name, label}
		if _, asked := l.byLabel[key]; !asked {
			if l.byLabel[key], err = l.find(v, l.withLabel(v, label), most); err != nil {
				return nil, err
			}
		}
		targets = append(targets, l.byLabel[key]...)
	}
	return targets, nil
}

// suiting splits targets into those that a record of t may newly refer to, and the rest.
func (l *lookup) suiting(t *itemtype, ref spec.Reference, targets []stores.Record) (suit, rest []stores.Record) {
	for _, target := range targets {
		if l.restriction.Suits(t.Resource, ref, target) {
			suit = append(suit, target)
		} else {
			rest = append(rest, target)
		}
	}
	return suit, rest
}

// holds reports whether some record of an itemtype, live or deleted as asked, passes a test.
func (l *lookup) holds(t *itemtype, test query.Expr, deleted bool) (bool, error) {
	question := fmt.Sprintf("%q %#v %t", t.Name, test, deleted)
	if held, asked := l.held[question]; asked {
		return held, nil
	}
	v := l.view(t.Name)
	rows := l.rows(v)
	if deleted {
		rows = query.All(rows, l.scope(v, spec.ActDelete).where)
	}
	found, err := l.records.Find(l.ctx, query.Query{Itemtype: t.Name, Where: query.All(test, rows), Deleted: deleted, Limit: 1})
	if err != nil {
		return false, explain(err)
	}
	l.held[question] = len(found) > 0
	return len(found) > 0, nil
}

// listed is how many records an error names.
const listed = 10

// ambiguous refuses a label that several targets have.
func (l *lookup) ambiguous(path, label string, targets []stores.Record) *runtime.Error {
	var named []string
	for _, r := range targets[:min(len(targets), listed)] {
		named = append(named, fmt.Sprintf("%s %s (%s)", r.Itemtype(), quote(r.ID()), quote(l.Label(r.Fields))))
	}
	if len(targets) > listed {
		named = append(named, "…")
	}
	return invalid(path, "has %s, which names several records; send the id of the one that is meant: %s", quote(label), strings.Join(named, ", "))
}

// unnamed says why a value names no target, with the nearest labels.
func (l *lookup) unnamed(t *itemtype, ref spec.Reference, value string) string {
	kind := "fitting record"
	if target := l.soleTarget(ref); l.Can(target, spec.ActRead) {
		kind = target
	}
	advice := labelHint(value)
	if advice == "" {
		advice = "; " + l.nearest(t, ref, value)
	}
	return fmt.Sprintf("has %s, but there is no %s with that id or name%s", quote(value), kind, advice)
}

// nearest suggests the labels that are close to a value, or all of them where they are
// few. A suggestion is a courtesy, so failing to find one is no error.
func (l *lookup) nearest(t *itemtype, ref spec.Reference, value string) string {
	const near = 5
	var scopes []stores.Scope
	targets := l.targets(ref)
	for _, v := range targets {
		if fields := l.labelFields(v); len(fields) > 0 {
			scopes = append(scopes, stores.Scope{Itemtype: v.Name, Where: l.rows(v), Fields: fields})
		}
	}
	if len(scopes) > 0 && mayBeLabel(value) {
		found, _ := l.records.Fuzzy(l.ctx, value, scopes, listed)
		found, _ = l.suiting(t, ref, found)
		var best []stores.Record
		for _, hit := range query.Rank(query.NewSearch(value), found, func(r stores.Record) (map[string]any, []query.Field) {
			return r.Fields, l.labelFields(l.view(r.Itemtype()))
		}) {
			best = append(best, hit.Record)
		}
		if labels := l.quotedLabels(best[:min(len(best), near)]); labels != nil {
			return "did you mean " + strings.Join(labels, " or ") + "?"
		}
	}
	if len(targets) == 1 {
		const few = 50
		found, _ := l.find(targets[0], query.All(), few)
		suit, _ := l.suiting(t, ref, found)
		if labels := l.quotedLabels(suit); labels != nil && len(found) < few && len(labels) <= listed {
			slices.Sort(labels)
			return "use one of " + strings.Join(labels, ", ")
		}
	}
	return "look the record up, and send its _id"
}

func (l *lookup) quotedLabels(records []stores.Record) (labels []string) {
	for _, r := range records {
		if label := l.Label(r.Fields); label != "" && !slices.Contains(labels, quote(label)) {
			labels = append(labels, quote(label))
		}
	}
	return labels
}
