package upstream

import (
	"bytes"
	"context"
	"encoding/base64"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/spec"
)

// Credentials returns a caller's credential for one of the API's security schemes, or
// "" when there is none. A *[runtime.Error] reaches the caller. Set it as
// [API.Credentials]; it must be safe for concurrent use.
//
// Every call also asks for a scheme named "Authorization". Its credential is the whole
// Authorization header, whatever the description says.
type Credentials func(ctx context.Context, id runtime.Identity, scheme spec.Scheme) (string, error)

// authorization is the scheme that every call asks for.
var authorization = spec.Scheme{Name: "Authorization", In: spec.InHeader, Key: "Authorization"}

// fromEnvironment is the default for [API.Credentials].
func fromEnvironment(name string) Credentials {
	return func(_ context.Context, _ runtime.Identity, scheme spec.Scheme) (string, error) {
		return os.Getenv(scheme.Variable(name)), nil
	}
}

// authorize adds the caller's credentials to a request. Nothing that the caller
// sent to this server is passed on.
func (c *call) authorize(ctx context.Context, r *request) error {
	var err error
	known := map[spec.Scheme]string{}
	secret := func(scheme spec.Scheme) string {
		if _, asked := known[scheme]; !asked && err == nil {
			known[scheme], err = c.Credentials(ctx, c.caller.Identity, scheme)
		}
		return strings.TrimSpace(known[scheme])
	}
	hasAuthorization := secret(authorization) != ""
	replaced := func(scheme spec.Scheme) bool {
		return hasAuthorization && scheme.In == spec.InHeader && strings.EqualFold(scheme.Key, authorization.Key)
	}
	schemes := append([]spec.Scheme{authorization}, c.route.Keys...)
	for _, alternative := range c.route.Security {
		if !slices.ContainsFunc(alternative, func(s spec.Scheme) bool { return !replaced(s) && secret(s) == "" }) {
			schemes = append(schemes, alternative...)
			break
		}
	}
	for i, scheme := range schemes {
		if (i == 0 || !replaced(scheme)) && !slices.Contains(schemes[:i], scheme) && secret(scheme) != "" {
			c.addCredential(r, scheme, secret(scheme))
		}
	}
	return err
}

func (c *call) addCredential(r *request, scheme spec.Scheme, secret string) {
	if scheme.Prefix == "Basic" {
		_, password, _ := strings.Cut(secret, ":")
		secret = base64.StdEncoding.EncodeToString([]byte(secret))
		c.secrets = append(c.secrets, password)
	}
	// Of "Bearer abc", the API may repeat the last word alone.
	c.secrets = append(c.secrets, secret[strings.LastIndex(secret, " ")+1:])
	if last := c.secrets[len(c.secrets)-1]; strings.Contains(last, "/") {
		c.secrets = append(c.secrets, strings.ReplaceAll(last, "/", `\/`)) // as some write it in JSON
	}
	if scheme.Prefix != "" {
		secret = scheme.Prefix + " " + strings.TrimPrefix(secret, scheme.Prefix+" ")
	}
	switch {
	case scheme.In == spec.InQuery:
		r.query = append(r.query, escape(scheme.Key)+"="+escape(secret))
		c.secrets = append(c.secrets, escape(secret), url.QueryEscape(secret))
	case scheme.In == spec.InCookie:
		r.cookies = append(r.cookies, scheme.Key+"="+secret)
	case http.CanonicalHeaderKey(scheme.Key) == "Cookie":
		r.cookies = append(r.cookies, secret)
	default:
		r.header.Set(scheme.Key, secret)
	}
}

// isCredential reports whether a query or cookie name is one that carries a credential.
func (c *call) isCredential(in spec.Location, name string) bool {
	return slices.ContainsFunc(slices.Concat(append(slices.Clip(c.route.Security), c.route.Keys)...), func(s spec.Scheme) bool {
		return s.In == in && strings.EqualFold(s.Key, name)
	})
}

// The shortest secrets that are looked for. In data, a shorter one would match
// by chance and spoil it.
const shortestInMessage, shortestInData = 4, 12

// redact takes out the credentials that an API repeats.
func (c *call) redact(text []byte, shortest int) []byte {
	for _, secret := range c.secrets {
		if len(secret) >= shortest && bytes.Contains(text, []byte(secret)) {
			text = bytes.ReplaceAll(text, []byte(secret), []byte("REDACTED"))
		}
	}
	return text
}

func (c *call) redactText(text string) string {
	return string(c.redact([]byte(text), shortestInMessage))
}
