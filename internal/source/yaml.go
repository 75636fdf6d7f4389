package source

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/joinery-mcp/joinery/spec"
)

func (p *parser) yaml(data []byte) *Node {
	var doc, next yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	err := decoder.Decode(&doc)
	if err == nil {
		err = decoder.Decode(&next)
	}
	pos := spec.Pos{File: p.name}
	switch load, isLoad := errors.AsType[*yaml.LoadError](err); {
	case isLoad:
		p.syntax(load, data)
	case err != nil && !errors.Is(err, io.EOF):
		p.diags.Errorf(pos, "SYNTAX", "%v; mend the YAML", err)
	case len(doc.Content) == 0:
		p.diags.Errorf(pos, "FILE_EMPTY", "the file holds only comments; add its content")
	case len(next.Content) > 0 && next.Content[0].ShortTag() != "!!null":
		pos.Line = next.Line
		p.diags.Errorf(pos, "SYNTAX", "a second YAML document starts here; keep one document in a file")
	default:
		return p.convert(doc.Content[0], 0, false)
	}
	return nil
}

// noBreakSpace matches one that stands where YAML needs a space, as in text copied from a web page.
var noBreakSpace = regexp.MustCompile(`(?m)(^[ -]*|:)\x{a0}`)

func (p *parser) syntax(err *yaml.LoadError, data []byte) {
	pos, fix := spec.Pos{File: p.name, Line: err.Mark.Line, Col: err.Mark.Column}, "mend the YAML, which is indented with spaces, not tabs"
	if strings.Contains(err.Message, pastDepth) {
		p.tooDeep(pos)
		return
	}
	if at := noBreakSpace.FindIndex(data); at != nil {
		fix = fmt.Sprintf("replace the no-break space on line %d with a plain one", bytes.Count(data[:at[0]], []byte("\n"))+1)
	}
	p.diags.Errorf(pos, "SYNTAX", "%s; %s", err.Message, fix)
}

func (p *parser) pos(y *yaml.Node) spec.Pos {
	return spec.Pos{File: p.name, Line: y.Line, Col: y.Column}
}

func (p *parser) convert(y *yaml.Node, depth int, aliased bool) *Node {
	n := &Node{Pos: p.pos(y)}
	if aliased {
		p.aliased += 1 + len(y.Value)/aliasedText
	}
	switch {
	case p.aliased > maxAliased:
		if len(p.diags) == 0 {
			p.diags.Errorf(n.Pos, "TOO_LARGE", "aliases expand to more than %d values; use $ref instead", maxAliased)
		}
	case depth > MaxDepth:
		p.tooDeep(n.Pos)
		p.aliased = maxAliased + 1 // ends the walk
	case y.Kind == yaml.AliasNode:
		return p.convert(y.Alias, depth+1, true)
	case y.Kind == yaml.SequenceNode:
		n.Kind = List
		for _, item := range y.Content {
			n.Children = append(n.Children, p.convert(item, depth+1, aliased))
		}
	case y.Kind == yaml.MappingNode:
		p.mapping(n, y, depth, aliased)
	default:
		p.scalar(n, y)
	}
	return n
}

func (p *parser) mapping(n *Node, y *yaml.Node, depth int, aliased bool) {
	n.Kind = Object
	var merged []*Node
	for i := 0; i < len(y.Content); i += 2 {
		key, value := y.Content[i], p.convert(y.Content[i+1], depth+1, aliased)
		if aliased || key.Alias != nil {
			key = cmp.Or(key.Alias, key)
			p.aliased += len(key.Value) / aliasedText
		}
		switch {
		case key.Kind != yaml.ScalarNode:
			p.diags.Errorf(p.pos(key), "SYNTAX", "a key must be text; put it in quotes")
		case key.ShortTag() == "!!merge":
			for _, from := range append(value.Items(), value) {
				merged = append(merged, from.Members()...)
			}
		default:
			value.Key, value.KeyPos = key.Value, p.pos(key)
			n.Children = append(n.Children, value)
		}
	}
	if merged != nil {
		has := map[string]bool{}
		for _, member := range n.Children {
			has[member.Key] = true
		}
		for _, member := range merged {
			if !has[member.Key] {
				has[member.Key], n.Children = true, append(n.Children, member)
			}
		}
	}
	p.sortMembers(n)
}

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)

// scalar keeps as text whatever JSON has no form for, such as a date, ".inf" or "010".
func (p *parser) scalar(n *Node, y *yaml.Node) {
	n.Kind, n.Text = String, y.Value
	switch y.ShortTag() {
	case "!!null":
		n.Kind, n.Text = Null, ""
	case "!!bool":
		n.Kind, n.Unquoted = Bool, true
	case "!!int", "!!float":
		n.Unquoted = true
		if jsonNumber.MatchString(y.Value) {
			p.number(n, y.Value)
		}
	}
}
