// Package clip shortens text for people and models to read.
package clip

// Text returns text whole if it has at most limit characters, and otherwise the
// first limit of them and an ellipsis.
func Text(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for i := range text {
		if limit == 0 {
			return text[:i] + "…"
		}
		limit--
	}
	return text
}
