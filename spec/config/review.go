package config

import "github.com/joinery-mcp/joinery/internal/source"

// Review holds the settings of joinery diff and joinery lint.
type Review struct {
	Accept       []*Acceptance `json:"accept" doc:"Breaking and security changes that joinery diff lets pass."`
	Breaking     []string      `json:"breaking" doc:"Rules whose additive and docs changes count as breaking, such as OUTPUT_FIELD_ADDED."`
	MaxListBytes int           `json:"maxListBytes" doc:"The budget for one endpoint's tools/list; joinery lint fails past it. The default is 100000."`

	Node *source.Node `json:"-" source:"node"`
}

// An Acceptance lets one exact change pass.
type Acceptance struct {
	ID     string `json:"id" doc:"The change's id, as joinery diff prints it."`
	Reason string `json:"reason" doc:"Why the change is acceptable. Reviewers see it beside the change."`

	Node *source.Node `json:"-" source:"node"`
}
