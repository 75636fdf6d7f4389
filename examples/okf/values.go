package main

import (
	"context"
	"errors"
	"io/fs"

	"github.com/joinery-mcp/joinery/examples/okf/bundle"
	"github.com/joinery-mcp/joinery/examples/okf/folder"
	"github.com/joinery-mcp/joinery/examples/okf/generated/okf"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// This server's own error codes.
const (
	invalidBundle     runtime.Code = "invalid_bundle"
	operationRejected runtime.Code = "operation_rejected"
)

var codes = []struct {
	err  error
	code runtime.Code
}{
	{folder.ErrOffLimits, runtime.Forbidden},
	{folder.ErrNotFound, runtime.NotFound},
	{folder.ErrTooLarge, runtime.ResourceLimit},
	{folder.ErrConflict, runtime.RevisionConflict},
	{folder.ErrMismatch, runtime.PlanMismatch},
	{folder.ErrUnusable, invalidBundle},
	{bundle.ErrUnreadable, invalidBundle},
	{bundle.ErrVersion, runtime.InvalidArguments},
}

// coded gives the domain's errors their codes. The runtime words the others.
func coded(err error) error {
	for _, c := range codes {
		if errors.Is(err, c.err) {
			return runtime.Errorf(c.code, "%v", err)
		}
	}
	if errors.Is(err, fs.ErrPermission) {
		return &runtime.Error{Code: runtime.Forbidden, Message: "the server's account may not read or write a file of the bundle", Cause: err}
	}
	return err
}

// setText makes v, as JSON, the result's text form.
func setText(ctx context.Context, v any) error {
	text, err := jsonvalue.Encode(v)
	runtime.CallerFrom(ctx).SetText(string(text))
	return err
}

// orZero and orNil go between the contracts' absent or null and the domain's zero.
func orZero[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}

func orNil[T ~string](v T) *T {
	if v == "" {
		return nil
	}
	return &v
}

func each[T, R any](items []T, f func(T) R) []R {
	results := make([]R, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

// capped cuts a list of findings to what the contracts allow, and says so.
func capped[T any](ctx context.Context, what string, items []T) []T {
	const most = 10_000
	if len(items) > most {
		runtime.CallerFrom(ctx).Warn("only the first %d of %d %s are listed", most, len(items), what)
	}
	return items[:min(len(items), most)]
}

func diagnostics(ctx context.Context, all bundle.Diagnostics) okf.Diagnostics {
	return each(capped(ctx, "diagnostics", all), func(d bundle.Diagnostic) okf.Diagnostic {
		return okf.Diagnostic{
			Code: d.Code, Severity: okf.Severity(d.Severity), File: d.File, Field: d.Field, Message: d.Message,
			SpecRef: d.Section, PolicyFailure: d.Section == "",
		}
	})
}

func versions(d bundle.Declaration, v bundle.Version) (okf.Version, okf.Declaration) {
	version := okf.Version{
		Declared: orNil(d.Version), Effective: orNil(okf.VersionEffective(v.Effective)),
		Resolution: orNil(okf.VersionResolution(v.Resolution)), Compatibility: orNil(okf.VersionCompatibility(v.Compatibility)),
	}
	return version, okf.Declaration{Present: d.Present, Valid: d.Version != "", Raw: orNil(d.Raw), Value: orNil(d.Version)}
}
