// Package typo measures how far one word is from another.
package typo

// Count returns the fewest typos that turn a into b, or limit+1 if that takes more
// than limit. A typo adds, drops or changes a letter, or swaps two neighbours.
func Count(a, b []rune, limit int) int {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	tooMany := limit + 1
	if max(len(a)-len(b), len(b)-len(a)) > limit {
		return tooMany
	}
	// row[j] counts the typos between the letters of a so far and b[:j]. The rows of
	// most words fit on the stack.
	width := len(b) + 1
	rows := append(make([]int, 0, 64), make([]int, 3*width)...)
	older, previous, row := rows[:width], rows[width:2*width], rows[2*width:]
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, previous, row = previous, row, older
		row[0] = i + 1
		least := row[0]
		for j := range b {
			changed := previous[j]
			if a[i] != b[j] {
				changed++
			}
			row[j+1] = min(changed, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
			least = min(least, row[j+1])
		}
		if least > limit {
			return tooMany
		}
	}
	return min(row[len(b)], tooMany)
}
