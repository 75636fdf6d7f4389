package joeclient

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"github.com/joinery-mcp/joinery/internal/joe"
	"github.com/joinery-mcp/joinery/spec"
)

// ErrOpen says that an instance checks no credential, so that a sign-in proves nothing.
var ErrOpen = errors.New("this JOE accepts a wrong credential, so anyone could act as any of its users; turn on its authentication")

// CheckGuarded returns ErrOpen if JOE accepts a wrong credential of the client's
// kind. Call it once the right one has worked: then any refusal will do.
func (c Client) CheckGuarded(ctx context.Context) error {
	wrong := Credential{User: c.User, Password: rand.Text()}
	if c.Token != "" {
		wrong = Credential{Token: rand.Text()}
	}
	_, err := c.instance.As(wrong).Call(ctx, "listSchemas", nil)
	switch {
	case err == nil:
		return ErrOpen
	case slices.Contains([]Problem{Rejected, Refused, Redirected, NotJSONRPC}, ProblemIn(err)):
		return nil
	}
	return err
}

// TakesTokens reports whether the instance has /mcp/v2.
func (in *Instance) TakesTokens(ctx context.Context) (bool, error) {
	_, err := in.As(Credential{Token: rand.Text()}).Call(ctx, "listSchemas", nil)
	if problem := ProblemIn(err); err == nil || problem == Rejected || problem == Refused || problem == NoRoute {
		return problem != NoRoute, nil
	}
	return false, err
}

// SearchesBySchema reports whether search calls its parameter "itemtype" "schema".
// JOE ignores a parameter that it lacks, and would count every itemtype's records.
func (c Client) SearchesBySchema(ctx context.Context) (bool, error) {
	if known := c.instance.searchesBySchema.Load(); known != nil || c.Token != "" {
		return c.Token == "" && *known, nil
	}
	manifest, err := c.Manifest(ctx, new(spec.Diagnostics))
	if slices.Contains([]Problem{Rejected, NotJSONRPC, Redirected, ServerError}, ProblemIn(err)) {
		return false, nil // the search itself shows whether more than the manifest is amiss
	}
	if err != nil && ProblemIn(err) != NoRoute && ProblemIn(err) != Malformed {
		return false, err
	}
	older := err == nil && slices.ContainsFunc(manifest.Tools, func(tool joe.Declared) bool {
		return tool.Name == "search" && tool.Params.Get("properties", "schema") != nil && tool.Params.Get("properties", "itemtype") == nil
	})
	c.instance.searchesBySchema.Store(&older)
	return older, nil
}
