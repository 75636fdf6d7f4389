package bundle

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/examples/okf/parallel"
)

// A Node is a JSON-LD object.
type Node = map[string]any

// A Graph is a JSON-LD document. OKF has no vocabulary, so the terms are this server's.
type Graph struct {
	Context Node   `json:"@context"`
	Nodes   []Node `json:"@graph"`
}

const vocabulary = "urn:okf:vocabulary:"

// Graphs returns the whole graph, sorted by id, and a brief one of concepts and links alone.
func (b Bundle) Graphs(ctx context.Context, asOf string) (whole, brief Graph, err error) {
	type nodes struct {
		whole []Node
		brief Node
	}
	each, err := parallel.Map(ctx, b.files(isConcept), func(file string) (nodes, error) {
		c, err := b.Concept(file)
		if err != nil {
			return nodes{}, err
		}
		references := c.references()
		return nodes{b.nodes(c, references, asOf), b.briefNode(c, references)}, nil
	})
	if err != nil {
		return whole, brief, err
	}
	declared := b.Declaration()
	version, link := declared.Auto(), Node{"@type": "@id"}
	whole = Graph{
		Node{"@vocab": vocabulary, "references": link, "concept": link, "contract": link, "source": link, "target": link},
		[]Node{node("local:projection", "Projection", Node{
			"declaredVersion": declared.Version, "effectiveVersion": version.Effective, "resolution": version.Resolution,
			"compatibility": version.Compatibility, "asOf": asOf,
		})},
	}
	brief = Graph{Node{"@vocab": vocabulary, "okf": vocabulary, "target": link}, []Node{}}
	for _, n := range each {
		whole.Nodes, brief.Nodes = append(whole.Nodes, n.whole...), append(brief.Nodes, n.brief)
	}
	slices.SortFunc(whole.Nodes, func(a, b Node) int { return strings.Compare(a["@id"].(string), b["@id"].(string)) })
	return whole, brief, nil
}

// node leaves out the members that have no value.
func node(id, class string, members Node) Node {
	for key, value := range members {
		if list, isList := value.([]string); value == "" || value == (*bool)(nil) || isList && list == nil {
			delete(members, key)
		}
	}
	members["@id"], members["@type"] = id, class
	return members
}

func nodeID(concept string) string { return "local:bundle:" + url.PathEscape(concept) }

func (b Bundle) briefNode(c *Concept, references []string) Node {
	links := []Node{}
	for _, file := range references {
		links = append(links, Node{"target": "bundle:" + idOf(file), "exists": b.has(file)})
	}
	return node("bundle:"+c.ID, "okf:Concept", Node{
		"type": c.Type, "title": c.Title, "description": c.Description, "resource": c.Resource, "tags": c.Tags,
		"timestamp": c.timestamp, "references": links,
	})
}

func (b Bundle) nodes(c *Concept, references []string, asOf string) []Node {
	id := nodeID(c.ID)
	var targets []string
	for _, file := range references {
		targets = append(targets, nodeID(idOf(file)))
	}
	nodes := []Node{node(id, "Concept", Node{
		"conceptId": c.ID, "conceptType": c.Type, "title": c.Title, "description": c.Description, "resource": c.Resource, "tag": c.Tags,
		"references": targets, "trustTier": c.Trust(), "effectiveStatus": c.Status.Effective, "staleAfter": c.StaleAfter, "stale": c.Stale(asOf),
	})}
	counts := map[string]int{}
	add := func(class string, members Node) string {
		counts[class]++
		members["concept"] = id
		child := fmt.Sprintf("%s#%s-%d", id, class, counts[class])
		nodes = append(nodes, node(child, class, members))
		return child
	}
	if c.Generated != nil {
		add("Generation", Node{"by": c.Generated.By, "at": c.Generated.At, "legacyDerived": c.FromTimestamp})
	}
	for _, e := range c.Verified {
		add("Verification", Node{"by": e.By, "at": e.At})
	}
	sourceNodes := map[Source]string{}
	for _, s := range c.Sources {
		members := Node{
			"sourceId": s.ID, "resource": s.Resource, "title": s.Title, "author": s.Author, "usageCount": s.UsageCount,
			"lastModified": s.LastModified, "legacyDerived": c.FromCitations,
		}
		for _, w := range []*Window{c.Window, s.Window} {
			if w != nil {
				members["usageFrom"], members["usageTo"] = w.From, w.To
			}
		}
		if file := b.locate(c.Path, s.Resource); isConcept(file) && b.has(file) {
			members["target"] = nodeID(idOf(file))
		}
		sourceNodes[s] = add("ProvenanceSource", members)
	}
	for _, a := range c.Attributions() {
		var sources []string
		for _, s := range a.Sources {
			sources = append(sources, sourceNodes[s])
		}
		add("ClaimAttribution", Node{"label": a.ID, "source": sources, "referenceCount": len(a.References)})
	}
	if k := c.Contract; k != nil {
		contract := add("AttestedComputationContract", Node{"runtime": k.Runtime, "receiptField": k.Receipt})
		for _, p := range k.Parameters {
			add("ComputationParameter", Node{"contract": contract, "name": p.Name, "parameterType": p.Type, "required": p.Required})
		}
		for _, asset := range [][2]string{{"computation", k.File}, {"executor", k.Executor}, {"attester", k.Attester}} {
			if role, resource := asset[0], asset[1]; resource != "" {
				add("ReferencedAsset", Node{"contract": contract, "role": role, "resource": resource, "exists": b.has(b.locate(c.Path, resource))})
			}
		}
	}
	for _, r := range c.relations {
		target, fragment, _ := strings.Cut(r.target, "#")
		add("ToolkitExtensionRelation", Node{"relationType": r.kind, "target": nodeID(target), "fragment": fragment, "exists": b.has(PathOf(target))})
	}
	return nodes
}
