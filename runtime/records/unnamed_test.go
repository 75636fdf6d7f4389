package records_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// A trial is one write to one untidy job.
type trial struct {
	*fixture
	random *rand.Rand
	client client
	id     string
}

func (tr *trial) oneOf(choices ...string) string { return choices[tr.random.IntN(len(choices))] }

// some joins about so many in ten of the choices, in any order.
func (tr *trial) some(tenths int, choices ...string) string {
	tr.random.Shuffle(len(choices), func(i, j int) { choices[i], choices[j] = choices[j], choices[i] })
	return strings.Join(slices.DeleteFunc(choices, func(string) bool { return tr.random.IntN(10) >= tenths }), ",")
}

// document makes a job. Unless it is wild, a Go type can hold it.
func (tr *trial) document(wild bool) string {
	odd := func(value, tame string) string {
		if wild {
			return tr.oneOf(value, tame)
		}
		return tame
	}
	part := func(label string) string {
		rest := tr.some(3, `"size":`+odd(`"big"`, tr.oneOf(`"2"`, "2", "null")), `"note":"N"`, `"price":3`, `"grade":"A"`, `"old":1`, `"a.b":1`, `"password":"P"`,
			`"bolts":[{"label":"x","torque":9},`+odd("7", "null")+`]`)
		return strings.TrimSuffix(`{"label":"`+label+`",`+rest, ",") + "}"
	}
	return "{" + strings.TrimSuffix(fmt.Sprintf(`"sizes":[%s],"moods":[%s],"parts":[%s],"site":{%s},%s`,
		tr.some(7, "1", `"3"`, "5", odd(`"x"`, "6"), "null", "500", `""`),
		tr.some(7, `"calm"`, `"late"`, `"odd"`, "null"),
		tr.some(8, part("a"), part("b"), odd(`"junk"`, "null"), `{"size":4}`),
		tr.some(6, `"city":"Oslo"`, `"alarm":1234`, `"old":null`, `"x.y":1`),
		tr.some(6, `"name":7`, `"count":`+odd(`"lots"`, `"31"`), `"due":"01/02/2027"`, `"cost":"5"`, `"legacy":{"a":null}`, `"old.key":1`, `"parts.size":9`,
			`"v1.0":"x"`, `"hosts":{"a.org":"x","b":[1]}`, `"few":[1,2,3]`)), ",") + "}"
}

func encode(value any) string {
	data, _ := jsonvalue.Encode(value)
	return string(data)
}

// leaves lists all that a stored value holds, by "/key/key". A list's member goes by its
// label, or else by its text, and also has its position in order.
func leaves(value any, path string, into map[string]string, order *[]string) {
	switch value := value.(type) {
	case object:
		for name, member := range value {
			leaves(member, path+"/"+name, into, order)
		}
	case []any:
		for _, member := range value {
			fields, _ := member.(object)
			label, _ := fields["label"].(string)
			at := path + "/" + cmp.Or(label, strings.Trim(encode(member), `"`))
			if strings.Count(path, "/") == 1 {
				*order = append(*order, at)
			}
			leaves(member, at, into, order)
		}
	default:
		into[path] += encode(value)
	}
}

// An intent is what a write names: the leaves that it may change, and the one that it
// gives a value, if any.
type intent struct {
	named       []string
	leaf, value string
}

func sets(leaf, value string, others ...string) intent {
	return intent{append(others, leaf), leaf, value}
}

func (in intent) names(leaf string) bool {
	return slices.ContainsFunc(in.named, func(named string) bool { return strings.HasPrefix(leaf+"/", named+"/") })
}

// read returns the job as a tool's caller sees it, and its part "a", if it has one.
func (tr *trial) read(via string) (record, partA object) {
	if via == viaTyped {
		record = tr.client.must("get_job", `{"id":%q}`, tr.id)
	} else {
		record = tr.client.must("getObject", `{"_id":%q}`, tr.id)
	}
	parts, _ := record["parts"].([]any)
	for _, member := range parts {
		if fields, _ := member.(object); fields["label"] == "a" {
			partA = fields
		}
	}
	return record, partA
}

// restated is the intent of sending part "a" again with a new size: it names what it
// sends, and a null that stood for no value.
func restated(part object) intent {
	in := sets("/parts/a/size", "8")
	for name := range part {
		if name != "bolts" {
			in.named = append(in.named, "/parts/a/"+name)
		}
	}
	return in
}

// toolWrite makes a patch from what its caller read.
func (tr *trial) toolWrite(via string) (kind, patch string, in intent) {
	read, partA := tr.read(via)
	list := func(name string) []any { members, _ := read[name].([]any); return members }
	isOne := func(member any) bool { return encode(member) == "1" }
	kind = tr.oneOf("field", "nested", "path", "unset", "whole", "append", "drop", "change", "mood", "add", "remove", "new part", "edit part", "swap part", "each", "inner each")
	switch {
	case kind == "nested":
		return kind, `"set":{"site":{"city":"Rome"}}`, sets("/site/city", `"Rome"`)
	case kind == "path":
		return kind, `"set":{"site.city":"Rome"}`, sets("/site/city", `"Rome"`)
	case kind == "unset":
		return kind, `"unset":["site.city","due"]`, sets("/site/city", "", "/due")
	case kind == "whole":
		maps.DeleteFunc(read, func(name string, _ any) bool {
			return slices.Contains([]string{"_id", "_rev", "itemtype", "created"}, name)
		})
		read["name"] = "New"
		return kind, `"set":` + encode(read), sets("/name", `"New"`)
	case kind == "append":
		return kind, `"set":{"sizes":` + encode(append(list("sizes"), 8)) + `}`, sets("/sizes/8", "8")
	case kind == "drop" && list("sizes") != nil:
		return kind, `"set":{"sizes":` + encode(slices.DeleteFunc(list("sizes"), isOne)) + `}`, sets("/sizes/1", "")
	case kind == "change":
		return kind, `"set":{"sizes":` + encode(append(slices.DeleteFunc(list("sizes"), isOne), 8)) + `}`, sets("/sizes/8", "8", "/sizes/1")
	case kind == "mood":
		return kind, `"set":{"moods":` + encode(append(list("moods"), "busy")) + `}`, sets("/moods/busy", `"busy"`)
	case kind == "add":
		return kind, `"add":{"parts":[{"label":"c"}]}`, sets("/parts/c/label", `"c"`)
	case kind == "remove":
		return kind, `"remove":{"sizes":[3]}`, sets("/sizes/3", "")
	case kind == "new part":
		return kind, `"set":{"parts":` + encode(append(list("parts"), object{"label": "c"})) + `}`, sets("/parts/c/label", `"c"`)
	case kind == "edit part" && partA != nil:
		partA["size"] = 8
		return kind, `"set":{"parts":` + encode(list("parts")) + `}`, restated(partA)
	case kind == "swap part" && partA != nil:
		was := encode(partA)
		partA["size"] = 8
		return kind, `"remove":{"parts":[` + was + `]},"add":{"parts":[` + encode(partA) + `]}`, restated(partA)
	case kind == "each":
		return kind, `"each":{"parts":{"where":{"label":"a"},"set":{"size":8},"unset":["note"]}}`, sets("/parts/a/size", "8", "/parts/a/note")
	case kind == "inner each":
		return kind, `"each":{"parts":{"where":{"label":"a"},"each":{"bolts":{"set":{"size":8}}}}}`, sets("/parts/a/bolts/x/size", "8")
	}
	return "field", `"set":{"count":8,"due":null}`, sets("/count", "8")
}

func (tr *trial) tableWrite() (kind string, in intent, err error) {
	kind = tr.oneOf("field", "nested", "append", "drop", "new part", "edit part")
	_, err = jobs.Update(tr.As(tr.t.Context(), tr.client.Identity), tr.id, func(j *job) error {
		switch i := slices.IndexFunc(j.Parts, func(p part) bool { return p.Label == "a" }); {
		case kind == "nested":
			j.Site, in = &jobSite{"Rome"}, sets("/site/city", `"Rome"`)
		case kind == "append":
			j.Sizes, in = append(j.Sizes, 8), sets("/sizes/8", "8")
		case kind == "drop":
			j.Moods, in = slices.DeleteFunc(j.Moods, func(mood string) bool { return mood == "odd" }), sets("/moods/odd", "")
		case kind == "new part":
			j.Parts, in = append(j.Parts, part{"c", 8}), sets("/parts/c/size", "8", "/parts/c")
		case kind == "edit part" && i >= 0:
			j.Parts[i].Size, in = 8, sets("/parts/a/size", "8")
		default:
			j.Count, in = new(8), sets("/count", "8")
		}
		return nil
	})
	return kind, in, err
}

// fault compares two states of a record with what the write between them named.
func (in intent) fault(before, after object) string {
	was, is := map[string]string{}, map[string]string{}
	var wasOrder, isOrder []string
	for _, name := range jsonvalue.Keys(before) {
		leaves(before[name], "/"+name, was, &wasOrder)
	}
	for _, name := range jsonvalue.Keys(after) {
		leaves(after[name], "/"+name, is, &isOrder)
	}
	if is[in.leaf] != in.value {
		return fmt.Sprintf("%s is %s, want %s", in.leaf, is[in.leaf], in.value)
	}
	for _, leaf := range slices.Concat(jsonvalue.Keys(was), jsonvalue.Keys(is)) {
		if was[leaf] != is[leaf] && leaf != "/updated" && !in.names(leaf) {
			return fmt.Sprintf("%s went from %q to %q", leaf, was[leaf], is[leaf])
		}
	}
	// A member that the write names may move, and so may the others around an unread one.
	moves := func(member string) bool {
		return !slices.Contains([]string{"/parts/b", "/sizes/3", "/sizes/5", "/moods/calm", "/moods/late"}, member) || in.names(member)
	}
	if len(wasOrder) != len(isOrder) || in.names("/parts/a/label") || in.names("/sizes/1") {
		wasOrder, isOrder = slices.DeleteFunc(wasOrder, moves), slices.DeleteFunc(isOrder, moves)
	}
	if !slices.Equal(wasOrder, isOrder) {
		return fmt.Sprintf("the order went from %q to %q", wasOrder, isOrder)
	}
	return ""
}

func TestNoWriteChangesWhatItDoesNotName(t *testing.T) {
	f := startUntidy(t)
	succeeded := map[string]int{}
	for seed := range uint64(scaled(4000)) {
		tr := &trial{fixture: f, random: rand.New(rand.NewPCG(seed, 0)), id: fmt.Sprint("j", seed)}
		role, via := tr.oneOf("admin", "admin", "fitter", "checker"), tr.oneOf(viaTyped, viaTyped, viaSave, viaPlan, "Table")
		tr.client = f.as(role)
		before := f.seed("job/" + tr.id + " " + tr.document(tr.random.IntN(3) > 0)).stored(tr.id)

		var kind, patch string
		var in intent
		var err error
		if via == "Table" {
			kind, in, err = tr.tableWrite()
		} else {
			kind, patch, in = tr.toolWrite(via)
			if result := tr.client.send(via, tr.id, parse(t, "{"+patch+"}").(object)); result.Err != nil {
				err = result.Err
			}
		}

		if err != nil {
			in = intent{}
		} else {
			succeeded[via]++
			succeeded[kind]++
		}
		if fault := in.fault(before, f.stored(tr.id)); fault != "" {
			t.Fatalf("seed %d: %s, as %s through %s: %s (%v)\n%s\n%s", seed, kind, role, via, fault, err, encode(before), patch)
		}
	}
	// Refusing everything would keep every value too.
	const waysAndKinds = 4 + 16
	if len(succeeded) != waysAndKinds {
		t.Errorf("only these succeeded: %v", succeeded)
	}
}

func TestWritesOnMongoDB(t *testing.T) {
	testenv.Var(t, "JOINERY_TEST_MONGO")
	t.Run("unnamed", TestNoWriteChangesWhatItDoesNotName)
}
