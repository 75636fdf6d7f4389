package main

// This file is copied into a generated project, beside a file that declares
// config and sides. There it tests the compiled types and the server. The
// project's module path lies below Joinery's, which opens internal/sample to it.

import (
	"encoding/json"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/internal/sample"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// The runtime writes 1.0 as 1 before a handler's type sees it.
var wholeNumber = regexp.MustCompile(`(\d)\.0([]},])`)

func TestRoundTrip(t *testing.T) {
	const perSchema = 12
	contracts := config.Contracts
	finder, tried := sample.New(contracts.Def, 1), 0
	for _, name := range contracts.ToolNames() {
		tool, err := contracts.Tool(name)
		if err != nil {
			t.Fatal(err)
		}
		for i, s := range []*schema.Schema{tool.Input, tool.Output} {
			for range perSchema {
				want, ok := finder.Value(s)
				if !ok {
					break
				}
				tried++
				data, _ := jsonvalue.Encode(want)
				data = wholeNumber.ReplaceAll(data, []byte("$1$2"))
				typed := reflect.New(sides[name][i])

				err := json.Unmarshal(data, typed.Interface())

				if !holds(typed.Interface(), want) || err != nil {
					got, _ := json.Marshal(typed.Interface())
					t.Errorf("%s: %s came back as %s (%v)", sides[name][i], data, got, err)
					break
				}
				checkUnions(t, typed)
			}
		}
	}
	if tried < len(sides)*perSchema {
		t.Errorf("only %d instances were tried", tried)
	}
	t.Logf("%d instances of %d tools came back unchanged", tried, len(sides))
}

func holds(typed, want any) bool {
	got, err := jsonvalue.From(typed)
	return err == nil && jsonvalue.Equal(got, want)
}

// checkUnions requires that some accessor of each union inside v answers, and
// that every one that answers gives the whole value.
func checkUnions(t *testing.T, v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			checkUnions(t, v.Elem())
		}
	case reflect.Slice, reflect.Map:
		if v.Type() != reflect.TypeFor[json.RawMessage]() {
			for _, item := range v.Seq2() {
				checkUnions(t, item)
			}
		}
	case reflect.Struct:
		if get := v.MethodByName("Get"); get.IsValid() {
			if out := get.Call(nil); out[1].Bool() {
				checkUnions(t, out[0])
			}
		} else if v.MethodByName("IsNull").IsValid() {
			checkAccessors(t, v)
		} else {
			for _, field := range v.Fields() {
				checkUnions(t, field)
			}
		}
	default:
	}
}

func checkAccessors(t *testing.T, union reflect.Value) {
	want, _ := jsonvalue.From(union.Interface())
	answered, accessors := false, ""
	for method, accessor := range union.Methods() {
		if !strings.HasPrefix(method.Name, "As") {
			continue
		}
		accessors += method.Name + " "
		if out := accessor.Call(nil); out[1].Bool() {
			answered = true
			if !holds(out[0].Interface(), want) {
				t.Errorf("%s.%s changed %v", union.Type(), method.Name, want)
			}
			checkUnions(t, out[0])
		}
	}
	if want != nil && !answered {
		t.Errorf("%s: none of %sgives %v", union.Type(), accessors, want)
	}
}

// TestCalls makes the calls in calls.json. Every handler answers "unsupported",
// so that code shows that a call was admitted.
func TestCalls(t *testing.T) {
	data, err := os.ReadFile("calls.json")
	if err != nil {
		t.Skip(err)
	}
	var calls []struct {
		Tool, About string
		Arguments   json.RawMessage
		Refuse      bool
		// Admit is not set for a valid call that closing may refuse.
		Admit bool
	}
	if err := json.Unmarshal(data, &calls); err != nil {
		t.Fatal(err)
	}
	client := servertest.New(t, config).User("ada", "admin")
	admitted, refused, narrowed := 0, 0, 0
	for _, call := range calls {
		result := client.Call(call.Tool, string(call.Arguments))

		switch code := result.Code(); {
		case code == runtime.Unsupported && !call.Refuse:
			admitted++
		case code == runtime.InvalidArguments && call.Refuse:
			refused++
		case code == runtime.InvalidArguments && !call.Admit:
			narrowed++
			t.Logf("narrowed %s: %q", call.About, result.Err.Diagnostics)
		default:
			t.Errorf("%s: %s gave %v", call.About, call.Arguments, result.Texts)
		}
	}
	t.Logf("%d invalid calls were refused; of the valid ones %d were admitted and %d refused", refused, admitted, narrowed)
}
