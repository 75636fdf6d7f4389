// Package typed holds the types that generated structs are made of. With them a
// valid instance goes through encoding/json and back without loss.
//
// A handler meets [Nullable], for a member that may be absent or null, [Object],
// for open JSON, and the methods of [Union]. The rest is for generated code.
//
// The package may import spec and the module's internal packages.
package typed

import (
	"bytes"
	"encoding/json"
)

var null = []byte("null")

// An Object is open JSON: its numbers are json.Number, never float64.
type Object map[string]any

// UnmarshalJSON implements json.Unmarshaler.
func (o *Object) UnmarshalJSON(data []byte) error {
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	return d.Decode((*map[string]any)(o))
}

// A Nullable is absent, null or a value. The zero Nullable is absent; make the
// others with [Null] and [Value], and read one with [Nullable.Get].
type Nullable[T any] struct {
	// value is a pointer so that a type can hold a Nullable of itself.
	value   *T
	present bool
}

// Value returns a Nullable that holds v.
func Value[T any](v T) Nullable[T] { return Nullable[T]{&v, true} }

// Null returns a Nullable that is null.
func Null[T any]() Nullable[T] { return Nullable[T]{present: true} }

// Get returns the value, if there is one.
func (n Nullable[T]) Get() (v T, ok bool) {
	if n.value == nil {
		return v, false
	}
	return *n.value, true
}

// IsNull reports whether n is present and null.
func (n Nullable[T]) IsNull() bool { return n.present && n.value == nil }

// IsZero reports whether n is absent.
func (n Nullable[T]) IsZero() bool { return !n.present }

// MarshalJSON implements json.Marshaler.
func (n Nullable[T]) MarshalJSON() ([]byte, error) { return json.Marshal(n.value) }

// UnmarshalJSON implements json.Unmarshaler.
func (n *Nullable[T]) UnmarshalJSON(data []byte) error {
	*n = Nullable[T]{present: true}
	return json.Unmarshal(data, &n.value)
}
