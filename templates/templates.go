// Package templates holds the text that the generator fills in, as
// [text/template] source. It imports no other package of this module.
package templates

import "embed"

// Skill is the body of a server's SKILL.md. To add to a server's skill, use the
// skill key of its joinery.yaml.
//
//go:embed skill/SKILL.md.tmpl
var Skill string

// Project holds what "joinery init" writes, as project/<file>.tmpl, and
// project/wiring.tmpl, which it prints in place of writing a main. Copy one into a
// project that you set up by hand.
//
//go:embed project/*.tmpl
var Project embed.FS
