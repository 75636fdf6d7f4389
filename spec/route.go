package spec

import (
	"strings"

	"github.com/joinery-mcp/joinery/internal/names"
)

// BodyArgument is the argument that holds a route's request body.
const BodyArgument = "body"

// A Route is the HTTP operation behind a tool: all that a server needs to make
// the request and read the reply.
type Route struct {
	// Upstream names the API, where a server calls several.
	Upstream string `json:"upstream,omitempty"`
	Method   string `json:"method"`
	// Path holds {name} for each path parameter, and may end in a fixed query.
	Path string `json:"path"`
	// Parameters says where arguments go, by their names before any mending for
	// hosts. One that is not listed is a query parameter of the same name, in
	// the exploded form style.
	Parameters map[string]Parameter `json:"parameters,omitempty"`
	Body       *Body                `json:"body,omitempty"`
	// Security lists alternatives: the first whose credentials are all known is sent.
	Security [][]Scheme `json:"security,omitempty"`
	// Keys are parameters that hold a credential. Each is sent when it is known.
	Keys  []Scheme `json:"keys,omitempty"`
	Reply Reply    `json:"reply"`
}

// Location is the part of a request that holds a value.
type Location string

// The locations.
const (
	InPath   Location = "path"
	InQuery  Location = "query"
	InHeader Location = "header"
	InCookie Location = "cookie"
)

// Style is how a value is written as text.
type Style string

// OpenAPI's styles, with Swagger's tabs and values that are sent as JSON.
const (
	StyleForm   Style = "form"
	StyleSimple Style = "simple"
	StyleLabel  Style = "label"
	StyleMatrix Style = "matrix"
	StyleSpaces Style = "spaceDelimited"
	StylePipes  Style = "pipeDelimited"
	StyleTabs   Style = "tabDelimited"
	StyleDeep   Style = "deepObject"
	StyleJSON   Style = "json"
)

// A Parameter is one value outside the body.
type Parameter struct {
	Name    string   `json:"name"`
	In      Location `json:"in"`
	Style   Style    `json:"style"`
	Explode bool     `json:"explode,omitempty"`
	// Slashes lets a path parameter span segments.
	Slashes bool `json:"slashes,omitempty"`
}

// Encoding is how the body argument becomes bytes.
type Encoding string

// The encodings.
const (
	EncodeJSON      Encoding = "json"
	EncodeForm      Encoding = "form"
	EncodeMultipart Encoding = "multipart"
	// EncodeText sends a string as it is, and EncodeBinary decodes it from base64.
	EncodeText   Encoding = "text"
	EncodeBinary Encoding = "binary"
)

// A Body is a route's request body.
type Body struct {
	MediaType string   `json:"mediaType"`
	Encoding  Encoding `json:"encoding"`
	// Fields holds the members of a form that need more than the default: a
	// list repeats its name, and an object is sent as JSON.
	Fields map[string]FormField `json:"fields,omitempty"`
}

// A FormField is one member of a form or multipart body.
type FormField struct {
	Style     Style  `json:"style,omitempty"`
	Explode   bool   `json:"explode,omitempty"`
	MediaType string `json:"mediaType,omitempty"`
	// Filename marks a file, given in base64, and is the member that names it.
	Filename string `json:"filename,omitempty"`
}

// A Scheme is one way to present a credential.
type Scheme struct {
	// Name is the description's name for the scheme.
	Name string   `json:"name"`
	In   Location `json:"in"`
	// Key names the header, query parameter or cookie.
	Key string `json:"key"`
	// Prefix is an HTTP authentication scheme, such as "Bearer". The credential
	// for "Basic" is user:password.
	Prefix string `json:"prefix,omitempty"`
}

// Variable names the environment variable that holds the scheme's credential
// for an upstream.
func (s Scheme) Variable(upstream string) string {
	return "JOINERY_UPSTREAM_" + strings.ToUpper(names.Snake(upstream+" "+s.Name))
}

// ReplyKind says where a result holds the reply's body.
type ReplyKind string

// The kinds of reply.
const (
	// ReplyObject is a JSON object, which is the result.
	ReplyObject ReplyKind = "object"
	// ReplyList is a JSON array, under "items".
	ReplyList ReplyKind = "list"
	// ReplyValue is other JSON, under "value".
	ReplyValue ReplyKind = "value"
	// ReplyRaw is whatever comes: "value", "text" or "data", beside "status".
	ReplyRaw ReplyKind = "raw"
)

// A Reply is what a route answers on success.
type Reply struct {
	Kind   ReplyKind `json:"shape"`
	Accept string    `json:"accept,omitempty"`
	// Headers are passed on to the caller, beside those about paging.
	Headers []string `json:"headers,omitempty"`
}
