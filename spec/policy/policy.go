// Package policy says what each role may do: which tools, itemtypes, rows and fields. Read
// a file with [Load], and set it as a server's Config.Policy. [Policy.Grants] answers for a
// set of roles.
//
// Servers link it; it may import spec, and no reader.
package policy

import (
	"slices"
	"strconv"

	"strings"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/internal/text/glob"
	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// Every stands for all itemtypes in a role's records.
const Every = "*"

// A Policy is a policy file. The nil Policy is the default roles.
type Policy struct {
	Version int `json:"version"`
	// Extends is "defaults" to keep the default roles, which a file otherwise replaces.
	Extends string           `json:"extends" enum:"defaults"`
	Roles   map[string]*Role `json:"roles"`
}

// A Role is what its holders may do.
type Role struct {
	// Tools holds names and patterns such as "list_*". An entry that starts with
	// "!" takes tools away.
	Tools   []string         `json:"tools"`
	Records map[string]*Rule `json:"records"`
	// Approval lists what needs a person's approval.
	Approval []Approval `json:"approval" enum:"delete,plan"`

	Node *source.Node `json:"-" source:"node"`
}

// Approval is a kind of work that a policy can hold for a person to approve.
type Approval string

// The kinds of work.
const (
	ApproveDelete Approval = "delete"
	ApprovePlan   Approval = "plan"
)

// A Rule is what a role may do to one itemtype. Fields are dotted paths.
type Rule struct {
	// Allow defaults to what the role may do to other itemtypes, else to read.
	Allow []spec.Action `json:"allow" enum:"read,create,update,delete"`
	// Where is a filter on rows, in which "$user" and "$tenant" stand for the caller's.
	// It defaults to that of Every, which an empty filter lifts.
	Where *source.Node `json:"where"`
	Hide  []string     `json:"hide"`
	Lock  []string     `json:"lock"`
	// Show reveals fields that are named like credentials, that Every hides, or that
	// no schema declares. Under Every it reveals only the last kind.
	Show []string `json:"show"`
	// undeclared holds what a role shows of an itemtype, under its name or under Every.
	undeclared []string

	Node *source.Node `json:"-" source:"node"`
}

// Load reads a policy file. Its error is a spec.Diagnostics.
func Load(file string) (*Policy, error) {
	var diags spec.Diagnostics
	root := source.ReadFile(file, spec.Pos{File: file}, &diags)
	return decode(root, diags)
}

// Parse reads a policy from text; name is for messages.
func Parse(name string, text []byte) (*Policy, error) {
	var diags spec.Diagnostics
	root := source.Parse(name, text, &diags)
	return decode(root, diags)
}

func decode(root *source.Node, diags spec.Diagnostics) (*Policy, error) {
	if root == nil {
		return nil, diags.Err()
	}
	p := new(Policy)
	source.Decode(root, p, &diags)
	if p.Version != 1 {
		diags.Errorf(root.PosOf("version"), "POLICY_VERSION", "the version is not 1; write \"version: 1\"")
	}
	for _, role := range p.Roles {
		for i, entry := range role.Tools {
			// Such an entry would match nothing, and so take nothing away.
			if strings.ContainsAny(entry, `?[\`) {
				diags.Errorf(PosOf(role.Node, "tools", strconv.Itoa(i)), "POLICY_PATTERN", "%q is no pattern; only * stands for other text", entry)
			}
		}
	}
	if err := diags.Err(); err != nil {
		return nil, err
	}
	return p, nil
}

// CheckTools reports each entry that matches none of the tools. Where tools can
// appear at run time, live is true and only a near miss counts.
func (p *Policy) CheckTools(tools []string, live bool, diags *spec.Diagnostics) {
	if p == nil {
		return
	}
	for _, role := range p.Roles {
		for i, entry := range role.Tools {
			pattern, _ := cutNegation(entry)
			if slices.ContainsFunc(tools, func(name string) bool { return glob.Match(pattern, name) }) ||
				live && suggest.Nearest(pattern, tools) == "" {
				continue
			}
			diags.Errorf(PosOf(role.Node, "tools", strconv.Itoa(i)), "POLICY_UNKNOWN_TOOL", "no tool matches %q; %s", pattern, suggest.Hint(pattern, tools))
		}
	}
}

// PosOf returns a position inside a role or rule, which has no Node when it was
// built in Go.
func PosOf(owner *source.Node, path ...string) spec.Pos {
	if owner == nil {
		return spec.Pos{File: "policy"}
	}
	return owner.PosOf(path...)
}

// RoleNames lists, sorted, the roles that the policy gives anything.
func (p *Policy) RoleNames() []string {
	var names []string
	if p != nil {
		names = jsonvalue.Keys(p.Roles)
	}
	if p.keepsDefaults() {
		names = append(names, spec.Read.Roles()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (p *Policy) keepsDefaults() bool { return p == nil || p.Extends != "" }
