package runtime

import "github.com/joinery-mcp/joinery/spec"

// A Question asks [Config.Decide] about a tool, or about an action on an itemtype.
type Question struct {
	Identity Identity
	// Tool is empty when Itemtype and Action are set.
	Tool     string
	Itemtype string
	Action   spec.Action
}

// A Decision answers a Question. The zero Decision leaves it to the policy.
type Decision struct {
	// Grant allows what the policy does not.
	Grant bool
	// Deny, unless empty, refuses, and is the reason that the caller reads.
	Deny string
	// Where is a filter, as in a policy file, that rows must also match.
	Where map[string]any
}
