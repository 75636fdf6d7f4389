package runtime

import (
	"encoding/json"
	"errors"

	"github.com/joinery-mcp/joinery/internal/text/clip"
	"github.com/joinery-mcp/joinery/runtime/internal/view"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// decode applies the limits to arguments before it spends anything on them.
func (c *call) decode(data json.RawMessage) (map[string]any, error) {
	switch extent := jsonvalue.Measure(data); {
	case len(data) > c.config.Limits.BodyBytes:
		return nil, Errorf(ResourceLimit, "the arguments pass the body size limit of %d bytes", c.config.Limits.BodyBytes)
	case extent.Depth > c.config.Limits.Nesting:
		return nil, Errorf(ResourceLimit, "the arguments pass the nesting limit of %d levels", c.config.Limits.Nesting)
	case extent.LongNumber:
		return nil, Errorf(ResourceLimit, "a number passes the number length limit of %d, in characters or exponent", jsonvalue.MaxNumber)
	case len(data) == 0 || string(data) == "null":
		return map[string]any{}, nil
	}
	v, _ := jsonvalue.Decode(data)
	args, ok := v.(map[string]any)
	if !ok {
		return nil, Errorf(InvalidArguments, "the arguments must be an object")
	}
	return args, nil
}

// checkInput tidies arguments, fills in their defaults and validates them. It returns
// the paths of the nulls that it took as absent.
func (c *call) checkInput(t *view.Tool, args map[string]any) (nulls [][]string, err error) {
	const reported = 20
	input, err := t.InputChecker()
	if err != nil {
		return nil, err
	}
	nulls = input.Tidy(args, c.config.Limits.Nesting)
	if t.Defaults != nil {
		t.Defaults.Fill(args)
	}
	faults := input.Check(args)
	if faults == nil {
		return nulls, nil
	}
	failure := Errorf(InvalidArguments, "the arguments do not fit the contract of %s", t.Name)
	if len(faults) == 1 && faults[0].Keyword == "required" && faults[0].Field() == spec.RevisionArgument {
		failure = Errorf(RevisionRequired, "read first, then send the revision that you read as %s", spec.RevisionArgument)
	}
	for _, fault := range faults[:min(len(faults), reported)] {
		failure = failure.At(clip.Text(fault.Field(), 200), "%s", clip.Text(fault.Message, 500))
	}
	return nil, failure
}

// decodeArguments can fail on valid arguments only where a contract admits an
// integer that its Go type cannot hold.
func decodeArguments(args map[string]any, in any) error {
	err := jsonvalue.Into(args, in)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return Errorf(InvalidArguments, "an argument is out of range").At(mismatch.Field, "does not fit in %s", mismatch.Type.Kind())
	}
	return err
}
