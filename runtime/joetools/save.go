package joetools

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/records"
)

func (c *call) saveObject(ctx context.Context) (object, error) {
	step, err := records.SaveStep(c.Object)
	if err != nil {
		return nil, err
	}
	step.Unset, step.Add, step.Remove, step.Each = c.Unset, c.Add, c.Remove, c.Each
	saved, err := c.records.Write(ctx, step)
	if err != nil {
		return nil, err
	}
	return saved[0], nil
}

// saveObjects makes one write. Without stopOnError it leaves out each object that
// is refused and tries the rest, which are thus still approved and stored together.
func (c *call) saveObjects(ctx context.Context) (object, error) {
	steps, places := make([]records.Step, len(c.Objects)), make([]int, len(c.Objects))
	for i, o := range c.Objects {
		var err error
		if steps[i], err = records.SaveStep(o); err != nil {
			if failure, ok := errors.AsType[*runtime.Error](err); ok {
				failure.Message = fmt.Sprintf("objects[%d]: %s", i, failure.Message)
			}
			return nil, err
		}
		places[i] = i
	}
	refusals := map[int]*runtime.Error{}
	for len(steps) > 0 {
		saved, err := c.records.Write(ctx, steps...)
		if err == nil {
			return c.savedBut(saved, refusals), nil
		}
		failure, i := refusedStep(err, len(steps))
		if failure == nil || c.StopOnError == nil || *c.StopOnError {
			return nil, err
		}
		// The number of a step is no longer that of its object.
		failure.Message = strings.TrimPrefix(failure.Message, fmt.Sprintf("step %d of %d: ", i+1, len(steps)))
		refusals[places[i]] = failure
		steps, places = slices.Delete(steps, i, i+1), slices.Delete(places, i, i+1)
	}
	refusals[0].Message = "no object can be saved; the first: " + refusals[0].Message
	return nil, refusals[0]
}

func (c *call) savedBut(saved []records.Record, refusals map[int]*runtime.Error) object {
	if len(refusals) == 0 {
		return object{"items": list(saved)}
	}
	var errs []any
	for _, i := range slices.Sorted(maps.Keys(refusals)) {
		errs = append(errs, object{"index": integer(i), "code": string(refusals[i].Code), "message": refusals[i].Message})
	}
	c.caller.Warn("%d of the %d objects are not saved; see errors", len(refusals), len(c.Objects))
	return object{"items": list(saved), "errors": errs}
}

// refusedStep returns the fault of one step, if that alone stopped a write before
// anything was stored, and the step's index.
func refusedStep(err error, steps int) (*runtime.Error, int) {
	faults := []runtime.Code{runtime.InvalidArguments, runtime.NotFound, runtime.RevisionRequired, runtime.RevisionConflict}
	failure, ok := errors.AsType[*runtime.Error](err)
	if !ok || !slices.Contains(faults, failure.Code) || failure.Details["applied"] != nil {
		return nil, 0
	}
	if i, ok := failure.Details["index"].(int); ok || steps == 1 {
		return failure, i
	}
	return nil, 0
}
