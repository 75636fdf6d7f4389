package typed

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"sync"
)

// A layout says where a struct keeps an object's members. Beside json tags it
// reads three others, on fields that json skips: `required:"key"` and
// `optional:"key"` hold a key that a json tag cannot spell, and `members:"other"`
// marks the map of the members that no field names.
type layout struct {
	fields map[string]field
	// other is the index of that map, or -1.
	other int
}

type field struct {
	index    int
	optional bool
}

var layouts sync.Map

func layoutOf(t reflect.Type) layout {
	if l, ok := layouts.Load(t); ok {
		return l.(layout)
	}
	l := layout{map[string]field{}, -1}
	for f := range t.Fields() {
		if key, ok := f.Tag.Lookup("required"); ok {
			l.fields[key] = field{f.Index[0], false}
		} else if key, ok := f.Tag.Lookup("optional"); ok {
			l.fields[key] = field{f.Index[0], true}
		} else if f.Tag.Get("members") == "other" {
			l.other = f.Index[0]
		} else {
			key, _, optional := strings.Cut(f.Tag.Get("json"), ",")
			l.fields[key] = field{f.Index[0], optional}
		}
	}
	layouts.Store(t, l)
	return l
}

// Marshal writes a generated struct that json tags alone cannot describe.
func Marshal(object any) ([]byte, error) {
	v := reflect.ValueOf(object)
	l, members := layoutOf(v.Type()), map[string]any{}
	if l.other >= 0 {
		for key, member := range v.Field(l.other).Seq2() {
			members[key.String()] = member.Interface()
		}
	}
	for key, f := range l.fields {
		if member := v.Field(f.index); !f.optional || !member.IsZero() {
			members[key] = member.Interface()
		}
	}
	return json.Marshal(members)
}

// Unmarshal fills such a struct. Unlike encoding/json it matches keys by exact
// case, since "ID" may be another member beside "id".
func Unmarshal(data []byte, target any) error {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(data, &members); err != nil {
		return err
	}
	v := reflect.ValueOf(target).Elem()
	l := layoutOf(v.Type())
	for key, member := range members {
		var err error
		if f, ok := l.fields[key]; ok {
			err = json.Unmarshal(member, v.Field(f.index).Addr().Interface())
		} else if l.other >= 0 {
			err = setMember(v.Field(l.other), key, member)
		}
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			mismatch.Field = strings.TrimSuffix(key+"."+mismatch.Field, ".")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func setMember(m reflect.Value, key string, data []byte) error {
	if m.IsNil() {
		m.Set(reflect.MakeMap(m.Type()))
	}
	member := reflect.New(m.Type().Elem())
	err := json.Unmarshal(data, member.Interface())
	m.SetMapIndex(reflect.ValueOf(key), member.Elem())
	return err
}
