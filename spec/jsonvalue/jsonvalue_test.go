package jsonvalue_test

import (
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

func TestValuesSurviveARoundTrip(t *testing.T) {
	const text = `{"<a>":[9007199254740993,1.10,1e400,-0,"é\u0000",null,true,{}],"b":[]}`

	value, err := jsonvalue.Decode([]byte(text))
	data, _ := jsonvalue.Encode(jsonvalue.Clone(value))

	if err != nil || string(data) != text {
		t.Errorf("got %s, %v", data, err)
	}
}

func TestDecodeTakesExactlyOneValue(t *testing.T) {
	for _, text := range []string{"", "1 2", "{}x", `{"a":1,}`, "01", "[1", "nul"} {
		if v, err := jsonvalue.Decode([]byte(text)); err == nil {
			t.Errorf("Decode(%q) = %v", text, v)
		}
	}
}

func TestEqualComparesNumbersByValue(t *testing.T) {
	for pair, want := range map[string]bool{
		`[1, 1.0]`: true, `[{"a":[100]}, {"a":[1e2]}]`: true, `[9007199254740993, 9007199254740992]`: false,
		`[1, "1"]`: false, `[null, {}]`: false, `["a", ["a"]]`: false,
	} {
		v, _ := jsonvalue.Decode([]byte(pair))

		if got := jsonvalue.Equal(v.([]any)[0], v.([]any)[1]); got != want {
			t.Errorf("Equal%s = %v", pair, got)
		}
	}
}

func TestMeasure(t *testing.T) {
	for text, want := range map[string]jsonvalue.Extent{
		`"[[[1e9999"`:            {},
		`{"a":[{}],"b":[1e400]}`: {Depth: 3},
		`[[],[],1e-401]`:         {Depth: 2, LongNumber: true},
		strings.Repeat("1", 401): {LongNumber: true},
	} {
		if got := jsonvalue.Measure([]byte(text)); got != want {
			t.Errorf("Measure(%s) = %+v", text, got)
		}
	}
}
