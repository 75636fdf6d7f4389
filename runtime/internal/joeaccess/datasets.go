package joeaccess

import (
	"regexp"
	"slices"

	"github.com/joinery-mcp/joinery/runtime/internal/partapi"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
)

const statusItemtype, tagItemtype = "status", "tag"

// datasets lists the itemtypes that a status or a tag is for.
var datasets = query.Field{Path: "datasets", Kind: query.Text}

// id matches a UUID or an ObjectId.
var id = regexp.MustCompile(`^[0-9a-f-]{24,36}$`)

// serves is false only for a status or a tag whose datasets all name other itemtypes. A
// dataset may also be an id, which could mean any of them.
func serves(classifier map[string]any, itemtype string) bool {
	names := datasets.Values(classifier)
	return len(names) == 0 || slices.ContainsFunc(names, func(value any) bool {
		name, _ := value.(string)
		return name == itemtype || id.MatchString(name)
	})
}

// Suits implements [partapi.Restriction]. Only the fields "status" and "tags" classify a
// record: a workflow refers to the statuses of other itemtypes.
func (Access) Suits(r *spec.Resource, ref spec.Reference, target stores.Record) bool {
	classifies := ref.Field == "status" && target.Itemtype() == statusItemtype || ref.Field == "tags" && target.Itemtype() == tagItemtype
	return !r.JOE || !classifies || serves(target.Fields, r.Name)
}

// Initial implements [partapi.Restriction]: a new record has its itemtype's default status,
// if there is exactly one. A status that names the itemtype goes before one for all.
func (Access) Initial(r *spec.Resource, ref spec.Reference, find partapi.Find) (string, error) {
	if !r.JOE || ref.Field != "status" || ref.Many || !slices.Contains(ref.Targets, statusItemtype) {
		return "", nil
	}
	defaults, err := find(statusItemtype, query.Field{Path: "default", Kind: query.Bool}.Is(true))
	for _, test := range []query.Expr{datasets.Is(r.Name), query.Negate(datasets.Exists())} {
		found := query.Run(query.Query{Where: test}, defaults, func(status stores.Record) map[string]any { return status.Fields })
		if len(found) == 1 {
			return found[0].ID(), nil
		}
		if len(found) > 1 {
			break
		}
	}
	return "", err
}
