// Package validate checks open JSON against a schema. It is the only package
// that imports the validator: formats are asserted, and nothing is loaded from
// files or the network. Servers link it.
package validate

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/joinery-mcp/joinery/spec/schema"
)

const location = "contract:///schema.json"

// A Validator is a compiled schema, safe for concurrent use.
type Validator struct {
	compiled *jsonschema.Schema
	root     *schema.Schema
	defs     schema.Lookup
}

// Compile checks s and the definitions that it reaches against the 2020-12
// metaschema, and prepares them for use.
func Compile(s *schema.Schema, defs schema.Lookup) (*Validator, error) {
	data, err := s.Bundle(defs)
	if err != nil {
		return nil, err
	}
	c := jsonschema.NewCompiler()
	c.Draft = jsonschema.Draft2020
	c.AssertFormat = true
	c.LoadURL = func(url string) (io.ReadCloser, error) {
		return nil, fmt.Errorf("%s is outside the contract", url)
	}
	if err := c.AddResource(location, bytes.NewReader(data)); err != nil {
		return nil, err
	}
	compiled, err := c.Compile(location)
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		for len(invalid.Causes) > 0 {
			invalid = invalid.Causes[0]
		}
		return nil, fmt.Errorf("%s: %s", invalid.InstanceLocation, invalid.Message)
	}
	if _, ok := errors.AsType[jsonschema.InfiniteLoopError](err); ok {
		return nil, errors.New("the schema refers to itself without going into the value")
	}
	if err != nil {
		return nil, err
	}
	compiled = skipReferences(compiled, s, defs, map[*jsonschema.Schema]bool{})
	testTagsFirst(compiled, map[*jsonschema.Schema]bool{})
	return &Validator{compiled, s, defs}, nil
}

// Asserts reports whether a string format is checked. Others only document.
func Asserts(format string) bool { return jsonschema.Formats[format] != nil }

// Valid reports whether the schema admits v.
func (v *Validator) Valid(value any) bool {
	_, long := longNumber(value)
	return !long && v.compiled.Validate(value) == nil
}

// Check returns what is wrong with v, sorted by place, or nil.
func (v *Validator) Check(value any) []Fault {
	if path, long := longNumber(value); long {
		return []Fault{{Path: path, Keyword: "number", Message: "is a number too long to check"}}
	}
	err := v.compiled.Validate(value)
	if err == nil {
		return nil
	}
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		return v.faults(invalid, value)
	}
	return []Fault{{Message: "cannot be checked"}}
}
