package history

import "slices"

// A hunk is a stretch in which two sequences differ, from an index up to an end in each.
type hunk struct{ before, beforeEnd, after, afterEnd int }

// Past these bounds, align takes all between the first and last difference as changed.
const (
	maxEdits = 1000
	// maxPasses bounds the comparisons, as a multiple of the sequences' length.
	maxPasses = 16
)

// align returns, in order, the stretches in which sequences of n and m members differ.
func align(n, m int, same func(i, j int) bool) []hunk {
	start := 0
	for start < min(n, m) && same(start, start) {
		start++
	}
	for start < min(n, m) && same(n-1, m-1) {
		n, m = n-1, m-1
	}
	if start == max(n, m) {
		return nil
	}
	all := hunk{start, n, start, m}
	if start < min(n, m) {
		if hunks := fewestEdits(all, same); hunks != nil {
			return hunks
		}
	}
	return []hunk{all}
}

// fewestEdits is Myers's search for the fewest additions and removals. It returns
// nil when they are too many.
func fewestEdits(in hunk, same func(i, j int) bool) []hunk {
	// reached[d][r] is how far into the first sequence d edits get, r of them removals.
	var reached [][]int
	budget := maxEdits*maxEdits/2 + maxPasses*(in.beforeEnd+in.afterEnd)
	for d := 0; d <= maxEdits && budget > 0; d++ {
		reached = append(reached, make([]int, d+1))
		for r := 0; r <= d && budget > 0; r++ {
			i := in.before
			if d > 0 {
				i, _ = lastEdit(reached[d-1], r)
			}
			j := i + d - 2*r
			for budget--; i < in.beforeEnd && j < in.afterEnd && same(i, j); budget-- {
				i, j = i+1, j+1
			}
			reached[d][r] = i
			if i == in.beforeEnd && j == in.afterEnd {
				return retrace(reached, r)
			}
		}
	}
	return nil
}

// lastEdit chooses the edit that gets further with r removals in all, and returns the
// index in the first sequence that follows it.
func lastEdit(earlier []int, r int) (i int, removal bool) {
	if r == 0 || r < len(earlier) && earlier[r] > earlier[r-1] {
		return earlier[r], false
	}
	return earlier[r-1] + 1, true
}

// retrace follows the edits back from the end, and joins those that touch.
func retrace(reached [][]int, r int) (hunks []hunk) {
	for d := len(reached) - 1; d > 0; d-- {
		i, removal := lastEdit(reached[d-1], r)
		j := i + d - 2*r
		h := hunk{i, i, j - 1, j}
		if removal {
			h, r = hunk{i - 1, i, j, j}, r-1
		}
		if last := len(hunks) - 1; last >= 0 && hunks[last].before == i {
			hunks[last].before, hunks[last].after = h.before, h.after
		} else {
			hunks = append(hunks, h)
		}
	}
	slices.Reverse(hunks)
	return hunks
}
