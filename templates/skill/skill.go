// Package skill holds the text of SKILL.md. It imports nothing of this module.
package skill

import _ "embed" // for the template

// Template is the body of SKILL.md, as a text/template that generator/internal/skill fills.
//
//go:embed SKILL.md.tmpl
var Template string
