// Package project holds the files that "joinery init" writes, as text
// templates. Read them to see what a new project starts with, or copy one into
// a project that you set up by hand. It imports no other package of this module.
package project

import "embed"

// Templates holds one <file>.tmpl for each file, in the syntax of
// [text/template], and wiring.tmpl, which init prints in place of writing a main.
//
//go:embed *.tmpl
var Templates embed.FS
