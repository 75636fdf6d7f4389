package names

import (
	"regexp"
	"strconv"
	"strings"
)

// A Table hands out names, each once. The zero Table is ready to use.
type Table struct {
	// Files makes the names safe as file names everywhere: they differ by more
	// than case, and none is a Windows device.
	Files bool

	// next holds each taken name, with the number to try after it.
	next map[string]int
}

var device = regexp.MustCompile(`^(?i:con|prn|aux|nul|com[0-9]|lpt[0-9])$`)

// Taken reports whether Claim would have to change the name.
func (t *Table) Taken(name string) bool {
	return t.next[t.key(name)] > 0 || t.Files && device.MatchString(name)
}

// Claim takes the name, with a number after it if it is taken.
func (t *Table) Claim(name string) string {
	if t.next == nil {
		t.next = map[string]int{}
	}
	free := name
	for n := max(2, t.next[t.key(name)]); t.Taken(free); n++ {
		free = name + strconv.Itoa(n)
		t.next[t.key(name)] = n + 1
	}
	t.next[t.key(free)] = 2
	return free
}

// ClaimAll takes the names, and returns what each became. Those that are free
// go first, so that a number never displaces a name that is wanted as it is.
func (t *Table) ClaimAll(wanted []string) []string {
	given := make([]string, len(wanted))
	for i, name := range wanted {
		if !t.Taken(name) {
			given[i] = t.Claim(name)
		}
	}
	for i, name := range wanted {
		if given[i] == "" {
			given[i] = t.Claim(name)
		}
	}
	return given
}

func (t *Table) key(name string) string {
	if t.Files {
		return strings.ToLower(name)
	}
	return name
}
