package runtime

import "context"

// An Approver returns nil once a person has approved the request, and until
// then an [ApprovalRequired] error that says where to do so.
type Approver func(context.Context, ApprovalRequest) error

// An ApprovalRequest is work that waits for a person.
type ApprovalRequest struct {
	// Digest names exactly this work, for this caller.
	Digest  string
	Summary string
	Changes []Change
}

// A Change is one line of the diff that a person approves.
type Change struct {
	Action   string `json:"action"`
	Itemtype string `json:"itemtype,omitempty"`
	ID       string `json:"id"`
	Label    string `json:"label,omitempty"`
	// Before and After hold the fields that change, as open JSON.
	Before map[string]any `json:"before,omitempty"`
	After  map[string]any `json:"after,omitempty"`
}
