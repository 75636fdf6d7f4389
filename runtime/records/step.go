package records

import (
	"maps"
	"strings"
	"unicode"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
)

// An Action is what a step does.
type Action string

// The actions.
const (
	Create  Action = "create"
	Update  Action = "update"
	Delete  Action = "delete"
	Restore Action = "restore"
	// Save updates when it has a revision, and otherwise creates.
	Save Action = "save"
)

// permission is what a policy must allow. Whoever may delete may restore.
func (a Action) permission() spec.Action {
	if a == Restore {
		return spec.ActDelete
	}
	return spec.Action(a)
}

// A Step is one write, or an update of all that match a filter. Its values are
// open JSON.
type Step struct {
	Action Action `json:"action"`
	// Itemtype may be empty where ID names an existing record.
	Itemtype string `json:"itemtype,omitempty"`
	ID       string `json:"id,omitempty"`
	// Label names a created record. Other steps write "$label" for its id.
	Label  string         `json:"label,omitempty"`
	Filter map[string]any `json:"filter,omitzero"`
	// Revision is the "_rev" that the caller read. Only a plan may leave it out.
	Revision string           `json:"expected_revision,omitempty"`
	Set      map[string]any   `json:"set,omitempty"`
	Unset    []string         `json:"unset,omitempty"`
	Add      map[string][]any `json:"add,omitempty"`
	Remove   map[string][]any `json:"remove,omitempty"`
	// Each patches members of lists, by the lists' dotted paths.
	Each map[string]MemberPatch `json:"each,omitempty"`
}

func (step Step) ref() stores.Ref { return stores.Ref{Itemtype: step.Itemtype, ID: step.ID} }

// SaveStep returns the step that saves a whole object: a new record, or one as it was
// read, with some fields changed or left out.
func SaveStep(object map[string]any) (Step, error) {
	step := Step{Action: Save, Set: maps.Clone(object)}
	for name, field := range map[string]*string{resource.ID: &step.ID, resource.Itemtype: &step.Itemtype, resource.Rev: &step.Revision} {
		*field, _ = object[name].(string)
		delete(step.Set, name)
	}
	for _, name := range []string{resource.ID, resource.Itemtype, resource.Rev} {
		if _, ok := object[name].(string); !ok && object[name] != nil {
			return Step{}, invalid(name, "must be text")
		}
	}
	if step.Revision != "" {
		delete(step.Set, resource.Created)
	}
	delete(step.Set, "joeUpdated")
	if !query.Deleted(object) {
		delete(step.Set, resource.Deleted)
	}
	return step, nil
}

// maxID bounds an id that a caller chooses, in bytes.
const maxID = 200

// tidy accepts two spellings whose meaning is plain: an empty filter where none
// applies, and a new record's id among its fields, as the create tools take it.
func (step *Step) tidy() {
	if len(step.Filter) == 0 && (step.ID != "" || step.Action == Create) {
		step.Filter = nil
	}
	if id := text(step.Set, resource.ID); step.Action == Create && step.ID == "" {
		step.ID = id
	}
}

// check refuses a step whose parts do not go together.
func (step Step) check() error {
	patches := len(step.Set)+len(step.Unset)+len(step.Add)+len(step.Remove)+len(step.Each) > 0
	creates := step.Action == Create || step.Action == Save && step.Revision == ""
	switch {
	case step.Action != Save && step.Action != Create && step.Action != Update && step.Action != Delete && step.Action != Restore:
		return invalid("action", "must be create, update, delete or restore")
	case step.Filter != nil && (step.Action != Update || step.ID != "" || step.Revision != ""):
		return invalid("filter", "goes only with update, in place of id and expected_revision; to delete or restore, list the records and give each a step")
	case step.Itemtype == "" && (step.Filter != nil || step.Action == Create || creates && step.ID == ""):
		return invalid("itemtype", "is required")
	case step.ID == "" && step.Filter == nil && !creates:
		return invalid("id", "is required")
	case step.Label != "" && step.Action != Create:
		return invalid("label", "goes only with create")
	case step.Action == Create && step.Revision != "":
		return invalid("expected_revision", "does not go with create")
	case patches && (step.Action == Delete || step.Action == Restore):
		return invalid("action", "must be update to change fields")
	case creates && len(step.Each) > 0:
		return invalid("each", "changes a record that exists, and needs its id and revision; give a new record its members whole")
	}
	return checkEach("each", step.Each)
}

func checkNewID(id string) error {
	if len(id) > maxID || strings.HasPrefix(id, "$") || id != strings.TrimSpace(id) || strings.ContainsFunc(id, unicode.IsControl) {
		return invalid(resource.ID, `must be at most %d bytes long, with no "$" first, no space at either end and no control character`, maxID)
	}
	return nil
}
