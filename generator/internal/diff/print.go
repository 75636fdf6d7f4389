package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/generator/internal/markdown"
)

// maxWitness is the longest witness that is printed for people, in bytes.
const maxWitness = 2000

const howToAccept = "To accept a change, add its id and a reason to review.accept in joinery.yaml."

// Summary counts the changes by class.
func (r *Report) Summary() string {
	counts, accepted := map[Class]int{}, 0
	for _, c := range r.Changes {
		if c.grave() && !c.Blocks() {
			accepted++
		} else {
			counts[c.Class]++
		}
	}
	var parts []string
	for _, class := range classes {
		if class == Additive && accepted > 0 {
			parts = append(parts, fmt.Sprint(accepted, " accepted"))
		}
		if counts[class] > 0 {
			parts = append(parts, fmt.Sprint(counts[class], " ", class))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no changes")
}

func (c Change) label() string {
	switch {
	case c.Accepted != "":
		return string(c.Class) + ", accepted"
	case c.Unproven:
		return string(c.Class) + ", unproven"
	}
	return string(c.Class)
}

// proof introduces the witness and returns it, if it is short enough to read.
func (c Change) proof() (claim, witness string) {
	switch {
	case c.Unproven:
		return "no example was found, and no proof that there is none", ""
	case c.Witness == nil:
		return "", ""
	case c.Side == Input:
		claim = "the old " + cmp.Or(c.Tool, "prompt") + " accepts, and the new one refuses"
	default:
		claim = "the new " + c.Tool + " may return, and the old contract refuses"
	}
	witness = encode(*c.Witness)
	if len(witness) > maxWitness {
		return fmt.Sprintf("%s, an example of %d bytes, which --format json prints", claim, len(witness)), ""
	}
	return claim + ":", witness
}

// Lines describes the change for people: a headline, then details.
func (c Change) Lines() []string {
	lines := []string{fmt.Sprintf("%s: %s: %s [%s]", c.label(), c.where, c.Message, c.Rule)}
	if len(c.Tools) > 0 {
		lines = append(lines, "reaches "+some(c.Tools))
	}
	if claim, witness := c.proof(); claim != "" {
		lines = append(lines, strings.TrimSpace(claim+" "+witness))
	}
	if c.Accepted != "" {
		lines = append(lines, "reason: "+c.Accepted)
	} else if c.Blocks() {
		lines = append(lines, "id: "+c.ID)
	}
	return lines
}

// Lines is the report as text. A line may hold control characters from a source.
func (r *Report) Lines() []string {
	var lines []string
	for _, c := range r.Changes {
		for i, line := range c.Lines() {
			lines = append(lines, strings.Repeat("    ", min(i, 1))+line)
		}
	}
	lines = append(lines, r.Summary())
	if r.Blocks() {
		lines = append(lines, howToAccept)
	}
	return lines
}

// Markdown is the report as a pull-request comment: what needs a decision comes
// first, and the rest is folded away.
func (r *Report) Markdown() string {
	of := func(keep func(Change) bool) []Change {
		return slices.DeleteFunc(slices.Clone(r.Changes), func(c Change) bool { return !keep(c) })
	}
	var b strings.Builder
	fmt.Fprintf(&b, "### Contracts: %s\n", r.Summary())
	// The shares add up to less than the 65,536 characters that GitHub takes.
	b.WriteString(table(of(Change.grave), 25_000))
	if blocking := of(Change.Blocks); len(blocking) > 0 {
		b.WriteString(folded("Examples and ids", fitted(blocking, 20_000, example)+"\n"+howToAccept+"\n"))
	}
	for _, class := range []Class{Additive, Docs} {
		if changes := of(func(c Change) bool { return c.Class == class }); len(changes) > 0 {
			b.WriteString(folded(fmt.Sprint(len(changes), " ", class), table(changes, 8000)))
		}
	}
	return b.String()
}

func folded(summary, body string) string {
	return "\n<details><summary>" + summary + "</summary>\n" + body + "\n</details>\n"
}

// fitted writes as many changes as fit in size bytes.
func fitted(changes []Change, size int, write func(Change) string) string {
	var b strings.Builder
	for i, c := range changes {
		text := write(c)
		if b.Len()+len(text) > size {
			return fmt.Sprintf("%s\n%d more do not fit here; `joinery diff` prints them all.\n", &b, len(changes)-i)
		}
		b.WriteString(text)
	}
	return b.String()
}

// prose keeps a comment from notifying someone whose name a source holds.
func prose(text string) string { return strings.ReplaceAll(markdown.Text(text), "@", "@&#8203;") }

func table(changes []Change, size int) string {
	if len(changes) == 0 {
		return ""
	}
	return "\n| Class | Where | Change | Rule |\n|---|---|---|---|\n" + fitted(changes, size, func(c Change) string {
		label, where, message := c.label(), markdown.Code(c.where), prose(c.Message)
		if c.Blocks() {
			label = "**" + label + "**"
		}
		if len(c.Tools) > 0 {
			where += "<br>reaches " + prose(some(c.Tools))
		}
		if c.Accepted != "" {
			message += "<br>Reason: " + prose(c.Accepted)
		}
		return fmt.Sprintf("| %s | %s | %s | %s |\n", label, where, message, c.Rule)
	})
}

func example(c Change) string {
	text := fmt.Sprintf("\n%s has the id `%s`", markdown.Code(c.where), c.ID)
	claim, witness := c.proof()
	if claim != "" {
		text += "; " + prose(claim)
	}
	if witness != "" {
		text += "\n\n" + strings.TrimSuffix(markdown.Fence("json", witness), "\n")
	}
	return text + "\n"
}
