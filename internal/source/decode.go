package source

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// Decode fills the struct that target points to, strictly, reporting every
// unknown key and wrong type. Fields are named by their json tags. A *Node
// field keeps its value unread, and a field tagged `json:"-" source:"node"`
// receives the struct's own Node, for positions. A tag `enum:"a,b"` limits a
// string, or each string of a list. A lone string serves as a list of one.
func Decode[T any](n *Node, target *T, diags *spec.Diagnostics) {
	decoder{diags}.value(n, reflect.ValueOf(target).Elem(), "")
}

type decoder struct{ diags *spec.Diagnostics }

var kinds = map[reflect.Kind]Kind{
	reflect.String: String, reflect.Bool: Bool, reflect.Int: Number,
	reflect.Slice: List, reflect.Map: Object, reflect.Struct: Object,
}

func (d decoder) value(n *Node, v reflect.Value, enum string) {
	switch {
	case v.Type() == reflect.TypeFor[*Node]():
		v.Set(reflect.ValueOf(n))
		return
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.value(n, v.Elem(), enum)
		return
	case n.Kind == Null && kinds[v.Kind()] >= List:
		n = &Node{Kind: kinds[v.Kind()], Pos: n.Pos}
	case n.Kind == String && v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.String:
		n = &Node{Kind: List, Pos: n.Pos, Children: []*Node{n}}
	case n.Kind == Number && v.Kind() == reflect.String:
		n = &Node{Kind: String, Pos: n.Pos, Text: n.Text}
	case v.Kind() == reflect.Int:
		if number, ok := n.Number(); ok {
			n = &Node{Kind: Number, Pos: n.Pos, Text: string(number)}
		}
	}
	if want := kinds[v.Kind()]; n.Kind != want {
		d.diags.Errorf(n.Pos, "WRONG_TYPE", "found %s; write %s here", n.Kind, want)
		return
	}
	switch v.Kind() {
	case reflect.String:
		if allowed := strings.Split(enum, ","); enum != "" && !slices.Contains(allowed, n.Text) {
			d.diags.Errorf(n.Pos, "UNKNOWN_VALUE", "unknown value %q; %s", n.Text, suggest.Hint(n.Text, allowed))
			return
		}
		v.SetString(n.Text)
	case reflect.Bool:
		v.SetBool(n.True())
	case reflect.Int:
		i, err := strconv.ParseInt(n.Text, 10, 0)
		if err != nil {
			d.diags.Errorf(n.Pos, "WRONG_TYPE", "found %s; write a whole number here", n.Text)
		}
		v.SetInt(i)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), len(n.Children), len(n.Children)))
		for i, item := range n.Children {
			d.value(item, v.Index(i), enum)
		}
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for _, member := range n.Children {
			value := reflect.New(v.Type().Elem()).Elem()
			d.value(member, value, enum)
			v.SetMapIndex(reflect.ValueOf(member.Key).Convert(v.Type().Key()), value)
		}
	default:
		d.fields(n, v)
	}
}

func (d decoder) fields(n *Node, v reflect.Value) {
	fields := map[string]reflect.StructField{}
	for _, f := range reflect.VisibleFields(v.Type()) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); f.Tag.Get("source") == "node" {
			v.FieldByIndex(f.Index).Set(reflect.ValueOf(n))
		} else if name != "" && name != "-" {
			fields[name] = f
		}
	}
	for _, member := range n.Children {
		if f, ok := fields[member.Key]; ok {
			d.value(member, v.FieldByIndex(f.Index), f.Tag.Get("enum"))
		} else {
			d.diags.Errorf(member.KeyPos, "UNKNOWN_KEY", "unknown key %q; %s", member.Key, suggest.Hint(member.Key, jsonvalue.Keys(fields)))
		}
	}
}
