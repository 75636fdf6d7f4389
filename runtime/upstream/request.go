package upstream

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// A request is the parts of an HTTP request, escaped.
type request struct {
	segments       map[string]string
	query, cookies []string
	header         http.Header
	body           []byte
}

// request builds the HTTP request for the call's arguments.
func (c *call) request(ctx context.Context) (*http.Request, error) {
	r := &request{segments: map[string]string{}, header: http.Header{"User-Agent": {"joinery"}}}
	template, fixed, _ := strings.Cut(c.route.Path, "?")
	if fixed != "" {
		r.query = []string{strings.ReplaceAll(fixed, " ", "%20")}
	}
	if c.route.Reply.Accept != "" {
		r.header.Set("Accept", c.route.Reply.Accept)
	}
	for _, argument := range jsonvalue.Keys(c.args) {
		var err error
		if value := c.args[argument]; argument == spec.BodyArgument && c.route.Body != nil {
			err = c.encodeBody(r, value)
		} else if value != nil {
			err = c.place(r, argument, value)
		}
		if err != nil {
			return nil, err
		}
	}
	path, err := c.path(template, r.segments)
	if err != nil {
		return nil, err
	}
	if err := c.authorize(ctx, r); err != nil {
		return nil, err
	}
	if r.cookies != nil {
		r.header.Set("Cookie", strings.Join(r.cookies, "; "))
	}
	request, err := http.NewRequestWithContext(ctx, c.route.Method, strings.TrimSuffix(c.base.String(), "/")+path, bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery, request.Header = strings.Join(r.query, "&"), r.header
	return request, nil
}

func (c *call) parameter(argument string) spec.Parameter {
	if p, listed := c.route.Parameters[argument]; listed {
		return p
	}
	return spec.Parameter{Name: argument, In: spec.InQuery, Style: spec.StyleForm, Explode: true}
}

// place puts one argument where the route says.
func (c *call) place(r *request, argument string, value any) error {
	p := c.parameter(argument)
	switch p.In {
	case spec.InPath:
		// A proxy may decode a segment again, so no part of a value may be a step.
		plain := expand(spec.Parameter{Style: spec.StyleSimple}, value, verbatim)
		if plain == "" && p.Style != spec.StyleMatrix || slices.ContainsFunc(strings.FieldsFunc(plain, isSlash), isDots) {
			return c.invalid(argument, notASegment)
		}
		segment := expand(p, value, escape)
		if p.Slashes {
			segment = strings.Trim(strings.ReplaceAll(segment, "%2F", "/"), "/")
		}
		r.segments[p.Name] = segment
	case spec.InHeader:
		text := expand(p, value, verbatim)
		if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\t' }) {
			return c.invalid(argument, "goes into a header, which cannot hold line breaks or control characters")
		}
		r.header.Set(p.Name, text)
	default:
		for _, pair := range pairs(p, value, escaperFor(p.In)) {
			if pair.name != p.Name && c.isCredential(p.In, pair.name) {
				return c.invalid(argument, "has a member that is named like the API's credential")
			}
			if p.In == spec.InCookie {
				r.cookies = append(r.cookies, escapeCookieName(pair.name)+"="+pair.value)
			} else {
				r.query = append(r.query, escape(pair.name)+"="+pair.value)
			}
		}
	}
	return nil
}

const notASegment = `goes into the URL's path, so it cannot be empty, "." or ".."`

func isSlash(r rune) bool { return r == '/' || r == '\\' }

func isDots(segment string) bool { return segment == "." || segment == ".." }

// path fills the template in one pass, so that a value is never read as a placeholder.
func (c *call) path(template string, segments map[string]string) (string, error) {
	var path strings.Builder
	for template != "" {
		literal, rest, opened := strings.Cut(template, "{")
		name, rest, closed := strings.Cut(rest, "}")
		if !opened || !closed {
			literal, rest = template, ""
		}
		path.WriteString(escapeLiteral(literal))
		template = rest
		if opened && closed {
			if segments[name] == "" {
				return "", c.invalid(name, notASegment)
			}
			path.WriteString(segments[name])
		}
	}
	return path.String(), nil
}

// escapeLiteral escapes a description's own path text, unless it is escaped already.
func escapeLiteral(literal string) string {
	u := url.URL{Path: literal}
	if plain, err := url.PathUnescape(literal); err == nil {
		u.Path, u.RawPath = plain, literal
	}
	return u.EscapedPath()
}
