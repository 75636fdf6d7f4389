// Package diff says what changed between two versions of a server's contracts,
// and whether that breaks a caller. It may import spec, markdown and the
// module's internal packages.
//
// A walk over both versions of a schema names each difference. Package sample
// then finds a value that the difference decides, or proves that there is none,
// and the validator confirms the value before it is shown.
package diff

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/text/clip"
	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/policy"
)

// Class says how much a change matters.
type Class string

// The classes. Breaking and Security stop a merge.
const (
	Breaking Class = "breaking"
	Security Class = "security"
	Additive Class = "additive"
	Docs     Class = "docs"
)

var classes = []Class{Breaking, Security, Additive, Docs}

// Side is one of a tool's two schemas.
type Side string

// The sides. An input may widen, and an output may narrow.
const (
	Input  Side = "input"
	Output Side = "output"
)

// A Change is one difference between the versions.
type Change struct {
	// Tool is the tool that changed. For a shared definition it is the one that
	// Path and Witness belong to, and Tools lists all that the definition reaches.
	Tool string `json:"tool"`
	Side Side   `json:"side"`
	// Path leads to a place in the arguments or the result, such as "items[].id".
	// Without a Side it names a part of the contracts.
	Path    string `json:"path"`
	Rule    Rule   `json:"rule"`
	Class   Class  `json:"class"`
	Message string `json:"message"`
	// Witness is a whole input that only the old version accepts, or a whole
	// output that only the new one does.
	Witness *any `json:"witness,omitempty"`
	// Unproven marks a change that is called breaking for want of a proof either way.
	Unproven   bool     `json:"unproven,omitempty"`
	Definition string   `json:"definition,omitempty"`
	Tools      []string `json:"tools,omitempty"`
	Role       string   `json:"role,omitempty"`
	// ID names this exact change, for the config to accept.
	ID string `json:"id"`
	// Accepted is the config's reason for letting the change pass.
	Accepted string `json:"accepted,omitempty"`
	// File is the slashed path of a file in the contracts folder, and Keys lead
	// to the change in it.
	File string   `json:"file"`
	Keys []string `json:"-"`

	// where is the place as people read it, and detail what the message leaves out.
	where, detail string
}

// Blocks reports whether the change stops a merge.
func (c Change) Blocks() bool { return c.grave() && c.Accepted == "" }

func (c Change) grave() bool { return c.Class == Breaking || c.Class == Security }

// A Report holds the changes, gravest first.
type Report struct {
	Changes []Change `json:"changes"`
	// Diagnostics are about the settings, or whatever else is no change of the contracts.
	Diagnostics spec.Diagnostics `json:"diagnostics,omitempty"`
}

// Blocks reports whether some change stops a merge.
func (r *Report) Blocks() bool { return slices.ContainsFunc(r.Changes, Change.Blocks) }

// Options are the settings of a comparison.
type Options struct {
	config.Review
	// Policy, when set, adds what each of its roles gains.
	Policy *policy.Policy
}

type comparison struct {
	Options
	before, after *spec.Server
	changes       []Change
}

// Compare reports the changes from one version to the next.
func Compare(before, after *spec.Server, options Options) (*Report, error) {
	c := &comparison{Options: options, before: before, after: after, changes: []Change{}}
	if err := c.schemas(); err != nil {
		return nil, err
	}
	c.server()
	c.tools()
	c.resources()
	c.gains()
	slices.SortStableFunc(c.changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(slices.Index(classes, a.Class), slices.Index(classes, b.Class)),
			cmp.Compare(a.where, b.where), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message), cmp.Compare(a.ID, b.ID))
	})
	report := &Report{Changes: slices.CompactFunc(c.changes, func(a, b Change) bool { return a.ID == b.ID })}
	report.accept(options.Review)
	return report, nil
}

func (c *comparison) add(change Change) {
	change.Class = cmp.Or(change.Class, classOf[change.Rule])
	if !change.grave() && c.raised(change.Rule) {
		change.Class = Breaking
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{change.where, string(change.Class), change.Message, change.detail}))
	change.ID = fmt.Sprintf("%s-%x", change.Rule, sum[:6])
	c.changes = append(c.changes, change)
}

func (c *comparison) raised(rule Rule) bool { return slices.Contains(c.Breaking, string(rule)) }

func (r *Report) accept(review config.Review) {
	var rules []string
	for rule := range classOf {
		rules = append(rules, string(rule))
	}
	slices.Sort(rules)
	for i, rule := range review.Breaking {
		if !slices.Contains(rules, rule) {
			r.Diagnostics.Errorf(review.Node.PosOf("breaking", fmt.Sprint(i)), "UNKNOWN_RULE", "there is no rule %q; %s", rule, suggest.Hint(rule, rules))
		}
	}
	byID := map[string]*Change{}
	for i := range r.Changes {
		byID[r.Changes[i].ID] = &r.Changes[i]
	}
	for _, a := range review.Accept {
		switch {
		case a == nil:
		case a.ID == "" || strings.TrimSpace(a.Reason) == "":
			r.Diagnostics.Errorf(a.Node.PosOf(), "ACCEPT_INCOMPLETE", "an accepted change needs an id and a reason; give both")
		case byID[a.ID] == nil:
			r.Diagnostics.Warnf(a.Node.PosOf("id"), "ACCEPT_UNUSED", "no change has the id %q; remove the entry once its change is merged", a.ID)
		default:
			byID[a.ID].Accepted = a.Reason
		}
	}
}

// pairs visits, in order, each name that either map holds.
func pairs[T any](before, after map[string]T, visit func(name string, before, after T)) {
	names := slices.Concat(jsonvalue.Keys(before), jsonvalue.Keys(after))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		visit(name, before[name], after[name])
	}
}

func byName[T any](list []T, name func(T) string) map[string]T {
	m := make(map[string]T, len(list))
	for _, item := range list {
		m[name(item)] = item
	}
	return m
}

// without returns the members of list that other lacks.
func without[T comparable](list, other []T) []T {
	skip := make(map[T]bool, len(other))
	for _, item := range other {
		skip[item] = true
	}
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return skip[item] })
}

func encode(v any) string {
	data, _ := jsonvalue.Encode(v) // all that is encoded here was read from JSON
	return string(data)
}

// shown writes a value for a message.
func shown(v any) string {
	const most = 80
	return clip.Text(encode(v), most)
}

// some lists the first few of many.
func some(items []string) string {
	const most = 5
	if len(items) > most+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

// describeSetting describes a change of one setting, where nil is unset.
func describeSetting(name string, before, after any) string {
	switch {
	case before == nil:
		return fmt.Sprintf("%s is now %s", name, shown(after))
	case after == nil:
		return fmt.Sprintf("%s is no longer %s", name, shown(before))
	}
	return fmt.Sprintf("%s went from %s to %s", name, shown(before), shown(after))
}

// settings describes each difference between the JSON forms of two values, but
// for the top-level keys to skip.
func settings(before, after any, skip ...string) []string {
	var out []string
	var compare func(path string, before, after any)
	compare = func(path string, before, after any) {
		x, wasObject := before.(map[string]any)
		y, isObject := after.(map[string]any)
		switch {
		case slices.Contains(skip, path):
		case wasObject && isObject:
			pairs(x, y, func(key string, before, after any) { compare(strings.TrimPrefix(path+"."+key, "."), before, after) })
		case !jsonvalue.Equal(before, after):
			out = append(out, describeSetting(path, before, after))
		}
	}
	x, _ := jsonvalue.From(before)
	y, _ := jsonvalue.From(after)
	compare("", x, y)
	return out
}
