package frontmatter

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Set gives the member at a path a value, or removes it if the value is absent.
// A step into a list is an index. Mappings merge, so members that v does not
// name stay. A list's mappings are told apart by the first member of v's.
func (d *Document) Set(v Value, path ...string) {
	parent, i := d.find(path)
	if d.Err != nil {
		return
	}
	var old Value
	if i >= 0 {
		old = Value{parent.Content[i]}
	}
	switch key := path[len(path)-1]; {
	case !old.Present() && !v.Present():
	case !old.Present():
		d.add(parent, String(key).node, v.written())
	case !v.Present() && parent.Kind == yaml.SequenceNode && len(parent.Content) == 1:
		d.Set(v, path[:len(path)-1]...)
	case !v.Present() && shared(old.node):
		d.Refuse("%s holds an anchor or an alias", name(path))
	case !v.Present():
		d.remove(parent, i)
	case old.IsMap() && v.IsMap():
		for member := range slices.Chunk(v.node.Content, 2) {
			d.Set(Value{member[1]}, step(path, member[0].Value)...)
		}
	case old.IsList() && v.IsList():
		d.setList(v, path)
	case old.IsMap() || old.IsList():
		d.Refuse("%s has another shape, and replacing it would lose what it holds", name(path))
	case !old.sameAs(v):
		d.replace(parent, i, v.written())
	}
}

// Append adds an item to the list at key. A lone mapping there becomes its first item.
func (d *Document) Append(item Value, key string) {
	parent, i := d.find([]string{key})
	switch old := d.Get(key); {
	case d.Err != nil:
	case old.IsMap():
		d.wrapInList(parent, i)
		d.Append(item, key)
	case old.IsList():
		d.add(old.node, item.written())
	case old.Present() && !old.IsNull():
		d.Refuse("%s is not a list", key)
	default:
		d.Set(List(item), key)
	}
}

func (d *Document) setList(v Value, path []string) {
	list := func() Value {
		if parent, i := d.find(path); d.Err == nil {
			return Value{parent.Content[i]}
		}
		return List()
	}
	wanted := v.Items()
	if len(wanted) == 0 && len(list().node.Content) > 0 {
		d.Set(Value{}, path...)
		d.Set(v, path...)
		return
	}
	for i := 0; d.Err == nil && i < max(len(wanted), len(list().node.Content)); {
		items, at := list().Items(), step(path, strconv.Itoa(i))
		switch moved := slices.IndexFunc(wanted, func(w Value) bool { return i < len(items) && w.identifies(items[i]) }); {
		case i < len(items) && i < len(wanted) && wanted[i].identifies(items[i]):
			d.Set(wanted[i], at...)
			i++
		case i == len(items) || len(items) == 1: // a block list cannot be empty, even for a moment
			d.add(list().node, wanted[i].written())
		case moved >= 0 && slices.ContainsFunc(items[i].Fields(), func(f Field) bool { return indexOf(wanted[moved].node, f.Key) < 0 }):
			d.Refuse("moving %s would lose its other keys", name(at))
		default:
			d.Set(Value{}, at...)
		}
	}
}

func (v Value) identifies(item Value) bool {
	if v.IsMap() {
		return item.Get(v.node.Content[0].Value).Text() == v.node.Content[1].Value
	}
	return item.Text() == v.Text()
}

func step(path []string, key string) []string { return append(slices.Clip(path), key) }

func name(path []string) string { return strings.Join(path, ".") }

// indexOf returns where in a collection's Content a member is, or -1.
func indexOf(parent *yaml.Node, key string) int {
	if i, err := strconv.Atoi(key); err == nil && parent.Kind == yaml.SequenceNode && i < len(parent.Content) {
		return i
	}
	for i := 0; parent.Kind == yaml.MappingNode && i < len(parent.Content); i += 2 {
		if valueOf(parent.Content[i]).node.Value == key {
			return i + 1
		}
	}
	return -1
}

// find returns a path's place in its collection. It refuses a place that cannot change alone.
func (d *Document) find(path []string) (parent *yaml.Node, i int) {
	next := d.root
	for n, key := range path {
		parent = next
		if parent == nil || parent.Kind == yaml.ScalarNode {
			d.Refuse("%s is not a mapping", name(path[:n]))
			return nil, -1
		}
		i, next = indexOf(parent, key), nil
		if i >= 0 {
			next = parent.Content[i]
		}
		switch here := (Value{parent}); {
		case here.Get(key) == duplicate:
			d.Refuse("%s is given twice", name(path[:n+1]))
		case here.merged(key).Present():
			d.Refuse("%s comes from a merge key", name(path[:n+1]))
		case next != nil && (next.Anchor != "" || next.Kind == yaml.AliasNode):
			d.Refuse("%s is an anchor or an alias", name(path[:n+1]))
		}
	}
	return parent, i
}

func shared(n *yaml.Node) bool {
	return n.Anchor != "" || n.Kind == yaml.AliasNode || slices.ContainsFunc(n.Content, shared)
}
