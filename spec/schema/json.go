package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

const refPrefix, refSuffix, localPrefix = "../defs/", ".json", "#/$defs/"

// FromValue reads a contract's schema from open JSON, as [jsonvalue.Decode] returns
// it. Each reference must have the form "../defs/Name.json". Unknown keywords are ignored.
func FromValue(v any) (*Schema, error) {
	switch v := v.(type) {
	case bool:
		return &Schema{Never: !v}, nil
	case map[string]any:
		s := new(Schema)
		for name, member := range v {
			if err := s.Set(name, member); err != nil {
				return nil, err
			}
		}
		return s, nil
	}
	return nil, errors.New("a schema must be an object or a boolean")
}

func refName(ref string) (string, error) {
	if name, ok := strings.CutPrefix(ref, refPrefix); ok && strings.HasSuffix(name, refSuffix) {
		return url.PathUnescape(strings.TrimSuffix(name, refSuffix))
	}
	return "", fmt.Errorf("%q is not of the form %sName%s", ref, refPrefix, refSuffix)
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *Schema) UnmarshalJSON(data []byte) error {
	v, err := jsonvalue.Decode(data)
	if err != nil {
		return err
	}
	parsed, err := FromValue(v)
	if err == nil {
		*s = *parsed
	}
	return err
}

// MarshalJSON writes s as contracts hold it, keywords in a fixed order.
func (s *Schema) MarshalJSON() ([]byte, error) {
	w := writer{refPrefix: refPrefix, refSuffix: refSuffix}
	w.schema(s)
	return w.out, w.err
}

// Bundle writes s so that it stands alone, with the definitions that it
// reaches under "$defs". It fails if defs lacks one of them.
func (s *Schema) Bundle(defs Lookup) ([]byte, error) {
	w := writer{refPrefix: localPrefix}
	w.schema(s)
	reached := Defs{}
	for _, name := range s.Reaches(defs) {
		reached[name] = defs(name)
		if reached[name] == nil {
			return nil, fmt.Errorf("there is no definition %q", name)
		}
	}
	if len(reached) > 0 {
		w.out = w.out[:len(w.out)-1]
		w.key("$defs")
		w.schemas(reached)
		w.out = append(w.out, '}')
	}
	return w.out, w.err
}

// IsTrue reports whether s holds no keyword at all.
func (s *Schema) IsTrue() bool {
	keywords := s.keywords()
	return !s.Never && !slices.ContainsFunc(keywords[:], keyword.present)
}

func (k keyword) present() bool {
	switch f := k.field.(type) {
	case *string:
		return *f != ""
	case *bool:
		return *f
	case *json.Number:
		return *f != ""
	case *[]any:
		return *f != nil
	case **any:
		return *f != nil
	case **int:
		return *f != nil
	case *Types:
		return *f != 0
	case *[]string:
		return len(*f) > 0
	case *map[string][]string:
		return len(*f) > 0
	case **Schema:
		return *f != nil
	case *[]*Schema:
		return len(*f) > 0
	case *map[string]*Schema:
		return *f != nil
	}
	return false
}

type writer struct {
	refPrefix, refSuffix string
	out                  []byte
	err                  error
}

func (w *writer) schema(s *Schema) {
	if s.Never {
		w.value(false)
		return
	}
	w.out = append(w.out, '{')
	for _, k := range s.keywords() {
		if k.present() {
			w.key(k.name)
			w.keyword(k)
		}
	}
	w.out = append(w.out, '}')
}

func (w *writer) keyword(k keyword) {
	switch f := k.field.(type) {
	case **Schema:
		if strings.HasSuffix(k.name, "Properties") && (*f).IsTrue() {
			w.value(true)
		} else {
			w.schema(*f)
		}
	case *[]*Schema:
		w.out = append(w.out, '[')
		for _, s := range *f {
			w.comma()
			w.schema(s)
		}
		w.out = append(w.out, ']')
	case *map[string]*Schema:
		w.schemas(*f)
	case *Types:
		if names := f.Names(); len(names) == 1 {
			w.value(names[0])
		} else {
			w.value(names)
		}
	case *[]string:
		w.value(slices.Compact(slices.Sorted(slices.Values(*f))))
	case *string:
		if k.name == "$ref" {
			w.value(w.refPrefix + url.PathEscape(*f) + w.refSuffix)
		} else {
			w.value(*f)
		}
	case **any:
		w.value(**f)
	default:
		w.value(f)
	}
}

func (w *writer) schemas(m map[string]*Schema) {
	w.out = append(w.out, '{')
	for _, name := range jsonvalue.Keys(m) {
		w.key(name)
		w.schema(m[name])
	}
	w.out = append(w.out, '}')
}

func (w *writer) comma() {
	if last := w.out[len(w.out)-1]; last != '{' && last != '[' {
		w.out = append(w.out, ',')
	}
}

func (w *writer) key(name string) {
	w.comma()
	w.value(name)
	w.out = append(w.out, ':')
}

func (w *writer) value(v any) {
	data, err := jsonvalue.Encode(v)
	w.out, w.err = append(w.out, data...), errors.Join(w.err, err)
}
