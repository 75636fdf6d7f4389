// Package templates holds the text that the generator fills in, as
// [text/template] source. It imports no other package of this module.
package templates

import _ "embed" // for the templates

// Skill is the body of a server's SKILL.md. To add to a server's skill, use the
// skill key of its joinery.yaml.
//
//go:embed skill/SKILL.md.tmpl
var Skill string
