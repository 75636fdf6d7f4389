package typed_test

import (
	"encoding/json"
	"errors"
	"testing"
	"testing/fstest"

	"github.com/joinery-mcp/joinery/runtime/typed"
	"github.com/joinery-mcp/joinery/spec"
)

type open struct {
	ID    int64                      `json:"id"`
	Note  typed.Nullable[string]     `json:"note,omitzero"`
	Meta  typed.Object               `json:"meta,omitzero"`
	Any   typed.Union                `json:"any,omitzero"`
	Comma *bool                      `json:"-" optional:"a,b"`
	Extra map[string]json.RawMessage `json:"-" members:"other"`
}

func (v open) MarshalJSON() ([]byte, error)     { return typed.Marshal(v) }
func (v *open) UnmarshalJSON(data []byte) error { return typed.Unmarshal(data, v) }

func decode(t *testing.T, text string) (v open) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatal(err)
	}
	return v
}

func TestNothingIsLost(t *testing.T) {
	for _, text := range []string{
		`{"id":0}`,
		`{"any":null,"id":1,"meta":{},"note":null}`,
		`{"ID":"other","a,b":false,"any":[1.10],"id":9007199254740993,"meta":{"n":9007199254740993},"note":""}`,
	} {
		if got, err := json.Marshal(decode(t, text)); err != nil || string(got) != text {
			t.Errorf("%s came back as %s (%v)", text, got, err)
		}
	}
}

func TestAMismatchNamesItsMember(t *testing.T) {
	err := json.Unmarshal([]byte(`{"id":1e30}`), new(open))

	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); !ok || mismatch.Field != "id" {
		t.Errorf("got %v", err)
	}
}

func TestNullableKeepsThreeStatesApart(t *testing.T) {
	for text, want := range map[string][3]bool{`{}`: {true, false, false}, `{"note":null}`: {false, true, false}, `{"note":""}`: {false, false, true}} {
		note := decode(t, text).Note

		if _, ok := note.Get(); [3]bool{note.IsZero(), note.IsNull(), ok} != want {
			t.Errorf("%s: absent %v, null %v, value %v", text, note.IsZero(), note.IsNull(), ok)
		}
	}
	if got, _ := json.Marshal([]typed.Nullable[int]{typed.Null[int](), typed.Value(0)}); string(got) != `[null,0]` {
		t.Errorf("got %s", got)
	}
}

func TestAs(t *testing.T) {
	contracts := spec.OpenContracts(fstest.MapFS{"defs/U.json": {Data: []byte(`{"oneOf": [{"required": ["a"]}, {"required": ["b"]}]}`)}})
	a, b, missing := typed.InDef(contracts, "U", "/oneOf/0"), typed.InDef(contracts, "U", "/oneOf/1"), typed.InInput(contracts, "none", "")
	object, digits := decode(t, `{"any":{"b":1}}`).Any, decode(t, `{"any":"12"}`).Any

	_, isA := typed.As[typed.Object](object, a, missing)
	asB, isB := typed.As[typed.Object](object, a, b)
	_, isNumber := typed.As[json.Number](digits)
	_, isText := typed.As[string](digits)
	_, nullIsText := typed.As[string](decode(t, `{"any":null}`).Any)
	made, _ := typed.As[int64](typed.From(int64(7)))

	if isA || !isB || asB["b"] != json.Number("1") || isNumber || !isText || nullIsText || made != 7 {
		t.Error(isA, isB, asB, isNumber, isText, nullIsText, made)
	}
}

func TestMatchValidatesAValueOfTheRightGoType(t *testing.T) {
	contracts := spec.OpenContracts(fstest.MapFS{"defs/U.json": {Data: []byte(`{"oneOf": [{"required": ["a"]}, {"required": ["b"]}]}`)}})
	u := typed.From(typed.Object{"b": true})

	_, isA := typed.Match[typed.Object](u, typed.InDef(contracts, "U", "/oneOf/0"))
	_, isB := typed.Match[typed.Object](u, typed.InDef(contracts, "U", "/oneOf/1"))

	if isA || !isB {
		t.Error(isA, isB)
	}
}
