// Package jsonvalue handles open JSON: nil, bool, string, [json.Number], []any
// and map[string]any. No number passes through float64.
//
// [Decode] and [Encode] go between text and open JSON, and [From] and [Into] between
// that and your own types. Compare with [Equal]. The package imports no other of
// this module.
package jsonvalue

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"math/big"
	"slices"
	"sync"

	fast "github.com/segmentio/encoding/json"
)

// Decode parses exactly one JSON value into open JSON. For text from outside,
// [Measure] tells first what that would cost.
func Decode(data []byte) (any, error) {
	var v any
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	if err := d.Decode(&v); err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(data[d.InputOffset():])) > 0 {
		return nil, errors.New("text follows the JSON value")
	}
	return v, nil
}

// Encode writes open JSON compactly, with sorted keys and no HTML escapes.
func Encode(v any) ([]byte, error) {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	var err error
	*buffer, err = fast.Append((*buffer)[:0], v, fast.SortMapKeys)
	return bytes.Clone(*buffer), err
}

// buffers spare Encode from growing its output step by step.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Indent writes v as a file that people read and diff.
func Indent(v any) ([]byte, error) {
	var b bytes.Buffer
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	e.SetIndent("", "  ")
	err := e.Encode(v)
	return b.Bytes(), err
}

// From turns any Go value into open JSON, as encoding/json would write it.
func From(v any) (any, error) {
	data, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	return Decode(data)
}

// Into fills the Go value that target points to from open JSON.
func Into(v, target any) error {
	data, err := Encode(v)
	if err != nil {
		return err
	}
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	return d.Decode(target)
}

// Clone copies v deeply.
func Clone(v any) any {
	switch v := v.(type) {
	case map[string]any:
		out := make(map[string]any, len(v))
		for k, member := range v {
			out[k] = Clone(member)
		}
		return out
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = Clone(item)
		}
		return out
	}
	return v
}

// Equal compares as JSON Schema does, so 1 equals 1.0.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, Equal)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, Equal)
	case json.Number:
		b, ok := b.(json.Number)
		if !ok || a == b {
			return ok
		}
		x, y := Rat(a), Rat(b)
		return x != nil && y != nil && x.Cmp(y) == 0
	}
	return a == b
}

// Rat returns the exact value of n, or nil when n is no number or passes [MaxNumber].
func Rat(n json.Number) *big.Rat {
	if !IsNumber(string(n)) {
		return nil
	}
	r, _ := new(big.Rat).SetString(string(n))
	return r
}

// Keys returns the keys of m in order, or nil if it has none.
func Keys[V any](m map[string]V) []string {
	if len(m) == 0 {
		return nil
	}
	keys := slices.AppendSeq(make([]string, 0, len(m)), maps.Keys(m))
	slices.Sort(keys)
	return keys
}
