package bundle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	fm "github.com/joinery-mcp/joinery/examples/okf/frontmatter"
	"github.com/joinery-mcp/joinery/examples/okf/outline"
	"github.com/joinery-mcp/joinery/examples/okf/parallel"
)

// A Migration takes a bundle from 0.1 to 0.2. It invents nothing: who generated
// the concepts, and the ids of their sources, must be given before Run.
type Migration struct {
	// Author becomes generated.by.
	Author string
	// DropTimestamps removes each timestamp once it is copied.
	DropTimestamps bool
	// Winner settles a timestamp that differs from generated.at: use_generated or use_timestamp.
	Winner string

	bundle Bundle
	given  map[string]*given
}

// given is what the caller has said about one concept.
type given struct {
	names     []sourceName
	times     []string
	contracts []Contract
	// assets holds each contract's file, if it has one.
	assets []Bundle
}

// Migration starts a migration.
func (b Bundle) Migration() *Migration { return &Migration{bundle: b, given: map[string]*given{}} }

func (m *Migration) about(file string) *given {
	if m.given[file] == nil {
		m.given[file] = new(given)
	}
	return m.given[file]
}

// Expect blocks the migration unless a file is one of the bundle's concepts.
func (m *Migration) Expect(file string) { m.about(file) }

// NameSource says which source the citation with this number, this text or both becomes.
func (m *Migration) NameSource(file string, number int, text string, source Source) {
	g := m.about(file)
	g.names = append(g.names, sourceName{number, text, source})
}

// Date says when a concept was generated.
func (m *Migration) Date(id, at string) {
	g := m.about(PathOf(id))
	g.times = append(g.times, at)
}

// Attest makes a concept an Attested Computation, and adds the file that holds its code, if any.
func (m *Migration) Attest(id string, contract Contract, asset Bundle) {
	g := m.about(PathOf(id))
	g.contracts, g.assets = append(g.contracts, contract), append(g.assets, asset)
}

// An Outcome is a migration's writes, or the blockers that stand in their way.
type Outcome struct {
	// From is the version that the bundle has, and Basis how that was decided.
	From, Basis string
	// Transition is v0.1-to-v0.2, target-noop or blocked.
	Transition string
	Evidence   []Evidence
	Blockers   []Blocker
	Writes     Bundle
	Diagnostics
}

// Evidence is a timestamp or a Citations section.
type Evidence struct {
	Kind, Path string
	outline.Span
}

// A Blocker stops a migration. Action, if any, names what the caller can do about it.
type Blocker struct {
	Code, Action, Path, Message string
	outline.Span
	// Number and Entry are those of the citation concerned.
	Number int
	Entry  string
}

// Run plans the migration from a version: 0.1, 0.2, or else auto or none.
func (m *Migration) Run(ctx context.Context, selector string) (*Outcome, error) {
	o := &Outcome{Transition: "v0.1-to-v0.2", Writes: Bundle{}}
	declared := m.bundle.Declaration()
	version, err := declared.Select(selector)
	o.From, o.Basis = version.Effective, cmp.Or(version.Resolution, "declared")
	switch {
	case err != nil:
		o.Basis = "explicit"
		return o.unsupported(err.Error()), nil
	case declared.malformed():
		return o.unsupported(versionKey + " is malformed"), nil
	case version.Compatibility == "best-effort":
		o.From, o.Basis = declared.Version, "future"
		return o.unsupported("there is no migration from " + declared.Version), nil
	case o.From == v02 && o.Basis != "default":
		return m.needless(o), nil
	}

	steps, err := parallel.Map(ctx, m.bundle.files(isConcept), func(file string) (*Outcome, error) { return m.migrate(file), nil })
	if err != nil {
		return nil, err
	}
	for _, s := range steps {
		o.Evidence = append(o.Evidence, s.Evidence...)
	}
	if o.Basis == "default" {
		if o.Evidence == nil {
			return m.needless(o), nil
		}
		o.From, o.Basis = v01, "legacy-probe"
	}
	for _, s := range steps {
		o.Blockers, o.Diagnostics = append(o.Blockers, s.Blockers...), append(o.Diagnostics, s.Diagnostics...)
		for _, file := range slices.Sorted(maps.Keys(s.Writes)) {
			if o.Writes.has(file) && o.Writes[file] != s.Writes[file] {
				o.block("asset_conflict", file, "two computations give the file different contents")
			}
			o.Writes[file] = s.Writes[file]
		}
	}
	for _, file := range slices.Sorted(maps.Keys(m.given)) {
		if !isConcept(file) || !m.bundle.has(file) {
			o.block("migration_document_missing", file, errNoConcept.Error())
		}
	}
	return o, m.finish(ctx, o)
}

// finish declares the new version, and checks the whole bundle as it would be.
func (m *Migration) finish(ctx context.Context, o *Outcome) error {
	draft := m.bundle.Draft()
	draft.SetVersion(v02)
	if index := draft.editors[Index].doc; index.Err != nil {
		o.block("edit_refused", Index, index.Err.Error())
	} else {
		o.Writes[Index] = index.String()
	}
	if o.Blockers == nil {
		staged := maps.Clone(m.bundle)
		maps.Copy(staged, o.Writes)
		v, err := staged.Validate(ctx)
		if err != nil {
			return err
		}
		for _, d := range v.Diagnostics() {
			o.block(d.Code, d.File, d.Message)
		}
	}
	o.report()
	return nil
}

// report makes each blocker a diagnostic too.
func (o *Outcome) report() {
	for _, b := range o.Blockers {
		o.Diagnostics = append(o.Diagnostics, Diagnostic{Severity: Error, Code: b.Code, File: b.Path, Message: b.Message})
	}
	o.Diagnostics = o.sorted()
}

func (o *Outcome) block(code, file, message string) {
	o.Blockers = append(o.Blockers, Blocker{Code: code, Path: file, Message: message})
}

func (o *Outcome) unsupported(why string) *Outcome {
	o.Transition = "blocked"
	o.block("unsupported_migration_source", Index, why)
	o.report()
	return o
}

func (m *Migration) needless(o *Outcome) *Outcome {
	o.Transition = "target-noop"
	if len(m.given) > 0 {
		o.Diagnostics = Diagnostics{{Severity: Warn, Code: "migration_needless", Message: "the bundle is 0.2 already, so no mapping, time or computation is used"}}
	}
	return o
}

// A step migrates one concept.
type step struct {
	*Migration
	*given
	Editor
	out     *Outcome
	concept *Concept
	// offset is where the body starts in the file as it was.
	offset int
}

func (m *Migration) migrate(file string) *Outcome {
	out := &Outcome{Writes: Bundle{}}
	doc, err := parseConcept(m.bundle[file])
	if err != nil {
		out.block("frontmatter_invalid", file, err.Error())
		if errors.Is(err, fm.ErrEncoding) {
			out.Blockers[0].Code, out.Blockers[0].Action = "invalid_utf8", "repair_invalid_utf8"
		}
		return out
	}
	s := &step{m, cmp.Or(m.given[file], new(given)), Editor{doc}, out, project(file, doc), doc.BodyOffset()}
	s.timestamp()
	s.citations()
	s.computation()
	if doc.Err != nil {
		out.block("edit_refused", file, doc.Err.Error())
	}
	out.Writes[file] = doc.String()
	return out
}

func (s *step) ask(code, action string, at outline.Span, format string, args ...any) *Blocker {
	s.out.Blockers = append(s.out.Blockers, Blocker{Code: code, Action: action, Path: s.concept.Path, Span: at, Message: fmt.Sprintf(format, args...)})
	return &s.out.Blockers[len(s.out.Blockers)-1]
}

func (s *step) timestamp() {
	var at outline.Span
	stamp, generated := s.doc.Get("timestamp"), s.doc.Get("generated")
	if stamp.Present() {
		at.Start, at.End = s.doc.Span("timestamp")
		s.out.Evidence = append(s.out.Evidence, Evidence{"timestamp", s.concept.Path, at})
	} else if s.times == nil {
		return
	}
	// The caller's times count as generated.at, so they must agree with one that is there.
	has, by := generated.Get("at").Text(), generated.Get("by").Text()
	times := slices.DeleteFunc(append([]string{has}, s.times...), func(t string) bool { return !aTime.fits(t) })
	when, usable := cmp.Or(times...), aTime.fits(stamp.Text())
	differs := usable && when != "" && !sameTime(when, stamp.Text())
	switch {
	case stamp.Present() && stamp.Text() == "" && !stamp.IsNull():
		s.doc.Refuse("timestamp is given twice, or is no single value")
	case slices.ContainsFunc(times, func(t string) bool { return !sameTime(t, when) }):
		s.ask("generated_at_conflict", "provide_generated_at", at, "generated_at differs from generated.at, or from itself")
	case differs && s.Winner == "use_timestamp", when == "" && usable:
		when = stamp.Text()
	case differs && s.Winner != "use_generated":
		s.ask("timestamp_conflict", "", at, "timestamp and generated.at differ; choose one with timestamp_conflict_policy")
	case when == "":
		s.ask("generated_at_missing", "provide_generated_at", at, "timestamp is not %s; give one in generated_at", aTime.name)
	}
	by = cmp.Or(by, s.Author)
	if by == "" {
		s.ask("generated_by_missing", "provide_generated_by", at, "say who generated the concept, in generated_by")
	}
	if s.out.Blockers == nil {
		s.SetGenerated(Event{by, when})
		if s.DropTimestamps {
			s.doc.Set(fm.Value{}, "timestamp")
		}
	}
}

func (s *step) computation() {
	if len(s.contracts) > 1 {
		s.doc.Refuse("the concept is given several computations")
	}
	for i, contract := range s.contracts {
		s.PutContract(contract)
		for file, content := range s.assets[i] {
			switch {
			case s.assets[i].locate(s.concept.Path, contract.File) != file:
				s.out.block("asset_conflict", file, "computation_path does not lead to this asset")
			case s.bundle.has(file) && s.bundle[file] != content:
				s.out.block("asset_conflict", file, "the file exists, with other contents")
			default:
				s.out.Writes[file] = content
			}
		}
	}
}
