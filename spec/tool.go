package spec

import "github.com/joinery-mcp/joinery/spec/schema"

// A Tool is one contract. Its JSON form is contracts/tools/<name>.json.
type Tool struct {
	Name        string      `json:"name"`
	Title       string      `json:"title,omitempty"`
	Description string      `json:"description"`
	Annotations Annotations `json:"annotations"`
	// Input and Output admit only objects.
	Input  *schema.Schema `json:"inputSchema"`
	Output *schema.Schema `json:"outputSchema"`
	Effect Effect         `json:"effect"`
	// Roles have the tool when no policy file says otherwise.
	Roles   []string `json:"roles"`
	Binding Binding  `json:"binding"`

	// Pos is where a source declares the tool.
	Pos Pos `json:"-"`
}

// RevisionArgument is the argument in which a tool that writes takes the revision
// that its caller read. In any contract that requires it, a call that lacks only
// this one fails with revision_required.
const RevisionArgument = "expected_revision"

// Annotations are the hints that hosts show and act on.
type Annotations struct {
	ReadOnly    bool `json:"readOnlyHint"`
	Destructive bool `json:"destructiveHint"`
	Idempotent  bool `json:"idempotentHint"`
	OpenWorld   bool `json:"openWorldHint"`
}

// Effect is the worst that a tool can do. It is also its OAuth scope.
type Effect string

// The effects, mildest first.
const (
	Read        Effect = "read"
	Write       Effect = "write"
	Destructive Effect = "destructive"
)

// The default roles.
const (
	Viewer = "viewer"
	Editor = "editor"
	Admin  = "admin"
	Super  = "super"
)

// Roles returns the sorted roles that have a tool of this effect by default.
func (e Effect) Roles() []string {
	switch e {
	case Read:
		return []string{Admin, Editor, Super, Viewer}
	case Write:
		return []string{Admin, Editor, Super}
	default:
		return []string{Admin, Super}
	}
}

// Annotations returns the default hints for a tool of this effect.
func (e Effect) Annotations() Annotations {
	return Annotations{ReadOnly: e == Read, Destructive: e == Destructive, Idempotent: e == Read, OpenWorld: true}
}

// BindingKind says who answers a tool's calls.
type BindingKind string

// The kinds of binding.
const (
	// BindHandler is a handler that the user writes.
	BindHandler BindingKind = "handler"
	// BindResource is a typed tool on the records service.
	BindResource BindingKind = "resource"
	// BindJOE is one of JOE's object, schema and app tools on the records service.
	BindJOE BindingKind = "joe"
	// BindForward is a tool that runs inside a JOE instance.
	BindForward BindingKind = "forwarded"
	// BindUpstream is an HTTP operation.
	BindUpstream BindingKind = "upstream"
)

// A Binding says what a tool reaches, so that review sees it.
type Binding struct {
	Kind BindingKind `json:"kind"`
	// Operation is what the built-in handler does: a resource operation such as
	// "list", or the tool's name in JOE.
	Operation string `json:"operation,omitempty"`
	// Itemtype and Action, when set, hide the tool from callers who may not do
	// that to such records.
	Itemtype    string `json:"itemtype,omitempty"`
	Action      Action `json:"action,omitempty"`
	TenantField string `json:"tenantField,omitempty"`
	Route       *Route `json:"route,omitempty"`
	// Arguments maps an argument that was renamed for hosts to its name in the
	// source. A built-in handler receives the source's name.
	Arguments map[string]string `json:"arguments,omitempty"`
	// Result names the property that wraps a built-in handler's result, where
	// the source's result is not an object.
	Result string `json:"result,omitempty"`
}

// Action is what a policy allows on records.
type Action string

// The actions.
const (
	ActRead   Action = "read"
	ActCreate Action = "create"
	ActUpdate Action = "update"
	ActDelete Action = "delete"
)
