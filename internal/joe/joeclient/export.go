package joeclient

import (
	"context"
	"slices"

	"github.com/joinery-mcp/joinery/internal/joe"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/policy"
)

// An Export is what an instance says about itself, as files to check in. Only
// what the readers use is kept, sorted, so that it holds no secret and no source
// text, and changes only when the instance does.
type Export struct {
	Manifest, Schemas []byte
	Tools, Itemtypes  int
}

// Export reads the manifest, the summaries and the apps. It is not whole if diags
// gains an error.
func (c Client) Export(ctx context.Context, diags *spec.Diagnostics) (Export, error) {
	summaries, err := c.Summaries(ctx, diags)
	if err != nil {
		return Export{}, err
	}
	manifest, err := c.Manifest(ctx, diags)
	if err != nil {
		return Export{}, err
	}
	apps, err := c.Apps(ctx)
	if err != nil && ProblemIn(err) != Refused {
		return Export{}, err
	}
	for _, summary := range summaries {
		for i := 0; summary != nil && i < len(summary.Fields); i++ {
			if field := &summary.Fields[i]; policy.IsCredential(field.Name) {
				field.Const, field.EnumValues = nil, nil
			}
		}
	}
	schemas := object{"schemas": summaries}
	if len(apps) > 0 {
		for name, app := range apps {
			members, _ := app.(object)
			apps[name] = withoutNulls(object{"title": members["title"], "description": members["description"], "collections": members["collections"]})
		}
		schemas["apps"] = apps
	}
	export := Export{Tools: len(manifest.Tools), Itemtypes: len(summaries)}
	if export.Manifest, err = c.file(exported(manifest)); err == nil {
		export.Schemas, err = c.file(schemas)
	}
	return export, err
}

// file masks only a token: a password may well be a word that a schema uses, and
// JOE is not known to repeat one.
func (c Client) file(v any) ([]byte, error) {
	open, err := jsonvalue.From(v)
	if err != nil {
		return nil, err
	}
	data, err := jsonvalue.Indent(open)
	return []byte(Credential{Token: c.Token}.Mask(string(data))), err
}

func exported(manifest *joe.Manifest) object {
	tools := make([]any, len(manifest.Tools))
	for i, tool := range manifest.Tools {
		entry := object{"name": tool.Name, "description": tool.Description}
		if tool.Title != "" {
			entry["title"] = tool.Title
		}
		for key, node := range map[string]*source.Node{"params": tool.Params, "returns": tool.Returns, "annotations": tool.Annotations} {
			entry[key] = withoutSecrets(node.Value(), false)
		}
		tools[i] = withoutNulls(entry)
	}
	return object{"tools": tools, "toolsets": manifest.Toolsets}
}

func withoutNulls(members object) object {
	for key, member := range members {
		if member == nil {
			delete(members, key)
		}
	}
	return members
}

// withoutSecrets drops the values that a schema gives for anything that is named
// like a credential, such as the default of "apiKey".
func withoutSecrets(v any, secret bool) any {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			withoutSecrets(item, secret)
		}
	case object:
		for key, member := range v {
			if secret && slices.Contains([]string{"default", "const", "enum", "example", "examples"}, key) || policy.IsCredential(key) && text(member) != "" {
				delete(v, key)
			} else {
				withoutSecrets(member, secret || policy.IsCredential(key))
			}
		}
	}
	return v
}
