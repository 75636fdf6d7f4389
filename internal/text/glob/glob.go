// Package glob matches names against the patterns of configs and policies.
package glob

import "strings"

// Match reports whether a name fits a pattern, in which "*" stands for any text.
func Match(pattern, name string) bool {
	literal, pattern, wild := strings.Cut(pattern, "*")
	name, ok := strings.CutPrefix(name, literal)
	if !wild {
		return ok && name == ""
	}
	for ok {
		literal, pattern, wild = strings.Cut(pattern, "*")
		if !wild {
			return strings.HasSuffix(name, literal)
		}
		_, name, ok = strings.Cut(name, literal)
	}
	return false
}
