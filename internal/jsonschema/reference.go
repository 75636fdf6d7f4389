package jsonschema

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// reference reads the $ref, $dynamicRef or $recursiveRef of the schema at p.
func (r *Reader) reference(p place, ref *source.Node) *schema.Schema {
	if scheme, name, ok := strings.Cut(ref.Str(), ":"); ok && r.Schemes[scheme] != nil {
		return r.Schemes[scheme](name, ref.Pos)
	}
	uri, fragment, err := resolveURI(p.doc.scopes[p.node].base, ref.Str())
	if err != nil || !ref.Is(source.String) {
		r.diags.Errorf(ref.Pos, "REF_INVALID", "the reference is not a URI; write one such as \"#/$defs/Name\" or \"other.json\"")
		return new(schema.Schema)
	}
	target, ok := r.resource(p.doc, uri, ref)
	if ok {
		target, ok = r.fragment(target, fragment, ref)
	}
	if !ok {
		return new(schema.Schema)
	}
	if anchor, ok := dynamicAnchor(target.node); ok && anchor == fragment && ref.Key != "$ref" {
		r.dynamic = append(r.dynamic, dynamicRef{p.at(ref), anchor})
	}
	return &schema.Schema{Ref: r.hoist(target)}
}

// resource finds the schema that a URI without a fragment names.
func (r *Reader) resource(doc *document, uri *url.URL, ref *source.Node) (place, bool) {
	if n := doc.ids[uri.String()]; n != nil {
		return place{doc, n}, true
	}
	target, shared := r.shared[uri.String()]
	if shared {
		other, ambiguous := target.doc.ambiguous[uri.String()]
		if !ambiguous {
			r.open(target.node.Pos.File, ref.Pos)
			return target, true
		}
		r.diags.Errorf(ref.Pos, "SCHEMA_ID_DUPLICATE", "both %s and %s have the id %s; make them differ", target.node.Pos.File, other.File, uri)
		return place{}, false
	}
	path, ok := localPath(doc, uri, ref.Text)
	if !ok {
		r.diags.Errorf(ref.Pos, "REF_REMOTE", "%s is not among the local files, and nothing is fetched; save it beside this file and refer to it by path", uri)
		return place{}, false
	}
	doc = r.open(path, ref.Pos)
	if doc == nil {
		return place{}, false
	}
	return place{doc, doc.root}, true
}

// localPath finds the file that a URI stands for. Files that give themselves
// an address on the web are still each other's neighbours on disk.
func localPath(doc *document, uri *url.URL, ref string) (string, bool) {
	dir := filepath.Dir(doc.root.Pos.File)
	if uri.Scheme == "file" {
		rel, err := filepath.Rel(filepath.FromSlash(fileURL(dir).Path), filepath.FromSlash(uri.Path))
		return filepath.Join(dir, rel), err == nil && uri.Host == ""
	}
	relative, _, _ := strings.Cut(ref, "#")
	if own := doc.scopes[doc.root].base; own.Scheme != "file" {
		relative = strings.TrimPrefix(relative, own.ResolveReference(&url.URL{Path: "."}).String())
	}
	parsed, err := url.Parse(relative)
	if err != nil || parsed.IsAbs() || parsed.Host != "" {
		return "", false
	}
	path := filepath.Join(dir, filepath.FromSlash(parsed.Path))
	_, err = os.Stat(path)
	return path, err == nil
}

// fragment follows a JSON pointer or an anchor.
func (r *Reader) fragment(p place, fragment string, ref *source.Node) (place, bool) {
	if fragment == "" {
		return p, true
	}
	in := p.doc.scopes[p.node]
	pointer, isPointer := strings.CutPrefix(fragment, "/")
	if !isPointer {
		n := p.doc.ids[in.base.String()+"#"+fragment]
		if n == nil {
			r.diags.Errorf(ref.Pos, "REF_UNRESOLVED", "no schema has the anchor %q; declare it with $anchor", fragment)
		}
		return p.at(n), n != nil
	}
	for step := range strings.SplitSeq(pointer, "/") {
		step = schema.UnescapeToken(step)
		next := p.node.Get(step)
		if next == nil {
			var keys []string
			for _, member := range p.node.Members() {
				keys = append(keys, member.Key)
			}
			r.diags.Errorf(ref.Pos, "REF_UNRESOLVED", "%q leads nowhere at %q; %s", ref.Text, step, suggest.Hint(step, keys))
			return p, false
		}
		p = p.at(next)
		if p.doc.scopes[next].base != nil {
			in = p.doc.scopes[next]
		}
	}
	if p.doc.scopes[p.node].base == nil {
		// The schema stands under a key that is no keyword, such as "components".
		r.scan(p, in)
	}
	return p, true
}

// A dynamicRef is a reference that was read as a plain one.
type dynamicRef struct {
	place
	anchor string
}

// checkDynamic refuses the dynamic references that could mean several schemas.
func (r *Reader) checkDynamic(current *document) {
	r.dynamic = slices.DeleteFunc(r.dynamic, func(ref dynamicRef) bool {
		candidates := current.dynamicAnchors[ref.anchor]
		for _, doc := range r.files {
			if doc != nil && doc != current {
				candidates += doc.dynamicAnchors[ref.anchor]
			}
		}
		if candidates > 1 {
			r.diags.Errorf(ref.node.Pos, "REF_DYNAMIC", "%s can mean several schemas, depending on the way here; use $ref to the one that you mean", ref.node.Key)
		}
		inline := r.files[fileURL(ref.node.Pos.File).String()] != ref.doc
		return candidates > 1 || inline
	})
}
