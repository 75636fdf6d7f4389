package jsonvalue

import (
	"encoding/json"
	"strconv"
	"strings"

	fast "github.com/segmentio/encoding/json"
)

// MaxNumber bounds a number's literal, in characters, and its exponent. Exact
// arithmetic on 1e9999999 would take minutes; every float64 fits in the bound.
const MaxNumber = 400

// IsNumber reports whether text is a JSON number within [MaxNumber].
func IsNumber(text string) bool {
	if text == "" || !short(text) {
		return false
	}
	first, last := text[0], text[len(text)-1]
	return (first == '-' || isDigit(first)) && isDigit(last) && json.Valid([]byte(text))
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func short(number string) bool {
	if len(number) > MaxNumber {
		return false
	}
	i := strings.IndexAny(number, "eE")
	if i < 0 {
		return true
	}
	exponent, err := strconv.Atoi(number[i+1:])
	return err == nil && -MaxNumber <= exponent && exponent <= MaxNumber
}

// Extent is what a text would cost to decode and validate.
type Extent struct {
	// Depth is the deepest nesting of objects and lists.
	Depth int
	// LongNumber says that some number passes [MaxNumber].
	LongNumber bool
}

// Measure scans JSON text without decoding it.
func Measure(data []byte) Extent {
	var e Extent
	for t := fast.NewTokenizer(data); t.Next(); {
		if t.Delim == '{' || t.Delim == '[' {
			e.Depth = max(e.Depth, t.Depth+1)
		} else if t.Kind().Class() == fast.Num && !short(string(t.Value)) {
			e.LongNumber = true
		}
	}
	return e
}

// Short reports whether n is within [MaxNumber].
func Short(n json.Number) bool { return short(string(n)) }
