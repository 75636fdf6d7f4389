// Package project holds the files that a new project starts with, as text
// templates. It imports no other package of this module.
package project

import "embed"

// Templates holds one <file>.tmpl for each file.
//
//go:embed *.tmpl
var Templates embed.FS
