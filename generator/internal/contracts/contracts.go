// Package contracts reads a folder of hand-written schemas, two for each tool.
// It may import spec, schema, source and jsonschema.
package contracts

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/jsonschema"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

const (
	inputSuffix  = ".input.schema.json"
	outputSuffix = ".output.schema.json"
)

// Read returns the tools that keep accepts: one for each pair of files
// <tool>.input.schema.json and <tool>.output.schema.json in dir, and one for
// half a pair if the tool is declared. Every other JSON file in or below dir is
// there to be referred to, by path or by $id.
// The schemas reader must add its definitions to defs.
func Read(dir string, from spec.Pos, keep, declared func(name string) bool, schemas *jsonschema.Reader, defs schema.Defs, diags *spec.Diagnostics) []*spec.Tool {
	files, err := jsonFiles(dir)
	if err != nil {
		diags.Errorf(from, "FILE_UNREADABLE", "cannot read the folder %s: %v; check the path", dir, err)
		return nil
	}
	for _, file := range files {
		schemas.Share(filepath.Join(dir, file))
	}
	var tools []*spec.Tool
	paired := false
	for _, file := range files {
		name, isInput := strings.CutSuffix(file, inputSuffix)
		name, isOutput := strings.CutSuffix(name, outputSuffix)
		if !isInput && !isOutput || strings.Contains(name, "/") {
			continue
		}
		pos := spec.Pos{File: filepath.Join(dir, file)}
		_, hasInput := slices.BinarySearch(files, name+inputSuffix)
		_, hasOutput := slices.BinarySearch(files, name+outputSuffix)
		if (!hasInput || !hasOutput) && !declared(name) {
			diags.Notef(pos, "CONTRACT_UNPAIRED", "the file makes no tool alone; if it should, have both %s and %s, or name it under tools", name+inputSuffix, name+outputSuffix)
			continue
		}
		paired = true
		if isOutput && hasInput || !keep(name) {
			continue
		}
		input, output := new(schema.Schema), (*schema.Schema)(nil)
		if hasInput {
			input = defs[schemas.File(pos.File, from).Ref]
		}
		if hasOutput {
			output = defs[schemas.File(filepath.Join(dir, name+outputSuffix), from).Ref]
		}
		tools = append(tools, &spec.Tool{
			Name:        name,
			Description: input.Description,
			Input:       input,
			Output:      output,
			Effect:      spec.Destructive,
			Annotations: spec.Destructive.Annotations(),
			Binding:     spec.Binding{Kind: spec.BindHandler},
			Pos:         pos,
		})
	}
	if !paired {
		diags.Errorf(from, "TOOLS_MISSING", "%s holds no contract; add <tool>%s and <tool>%s", dir, inputSuffix, outputSuffix)
	}
	return tools
}

// jsonFiles lists the slashed paths below dir, sorted, without hidden ones.
func jsonFiles(dir string) ([]string, error) {
	var files []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch hidden := err == nil && path != "." && strings.HasPrefix(entry.Name(), "."); {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case err == nil && !hidden && !entry.IsDir() && strings.HasSuffix(path, ".json"):
			files = append(files, path)
		}
		return err
	})
	slices.Sort(files)
	return files, err
}
