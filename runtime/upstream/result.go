package upstream

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/joinery-mcp/joinery/internal/text/clip"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// result turns a successful reply into the tool's output.
func (c *call) result(r *reply) (map[string]any, error) {
	if r.status >= http.StatusMultipleChoices {
		r.body = nil
		c.caller.Warn("the API answered %d %s, without the content", r.status, http.StatusText(r.status))
	}
	if r.broken {
		r.body = nil
		c.caller.Warn("the call succeeded, but the API's reply broke off and is left out")
	}
	if clean := c.redact(r.body, shortestInData); !bytes.Equal(clean, r.body) {
		r.body = clean
		c.caller.Warn("the reply repeats the credential for the API, which is replaced by REDACTED")
	}
	var body map[string]any
	if !r.truncated {
		body = c.read(r)
	}
	// Only a large body is worth measuring: base64 and escapes add to it.
	if limit := c.caller.Limits.ResultBytes; r.truncated || len(r.body) > limit/2 && len(jsonText(body)) > limit {
		if c.reads() {
			return nil, runtime.Errorf(runtime.ResourceLimit, "the API's reply passes the result size limit of %d bytes; %s", limit, c.narrowingHint())
		}
		body = map[string]any{}
		c.caller.Warn("the call succeeded, but the API's reply is left out: it passes the result size limit of %d bytes", limit)
	}
	metadata := c.replyMetadata(r)
	shape := c.route.Reply.Kind
	value, isJSON := body["value"]
	object, isObject := value.(map[string]any)
	_, isList := value.([]any)
	result := map[string]any{}
	switch empty := len(body) == 0 || isJSON && value == nil; {
	case shape == spec.ReplyRaw:
		result = body
		result["status"] = number(r.status)
	case shape == spec.ReplyObject && isObject:
		result = object
	case shape == spec.ReplyList && isList:
		result["items"] = value
	case shape == spec.ReplyList && (isJSON && value == nil || len(r.body) == 0 && r.status < http.StatusMultipleChoices && !r.broken):
		result["items"] = []any{}
	case shape == spec.ReplyValue && isJSON:
		result["value"] = value
	case !empty && c.reads() && isGarbled(body):
		return nil, runtime.Errorf(runtime.UpstreamError, "the API answered %d, but not in JSON: %s", r.status, clip.Text(c.redactText(text(body["text"])), longestMessage))
	case !empty:
		c.caller.Warn("the API's reply is not what its description says, so it is not in the structured result")
		c.attach(&mcp.TextContent{Text: cmp.Or(text(body["text"]), text(value), jsonText(body))})
	}
	if shape != spec.ReplyObject {
		maps.Copy(result, metadata)
	} else if len(metadata) > 0 {
		c.attach(&mcp.TextContent{Text: jsonText(metadata)})
	}
	if mediaType := text(body["mediaType"]); shape == spec.ReplyRaw && slices.Contains(shownImages, mediaType) {
		c.attach(&mcp.ImageContent{Data: r.body, MIMEType: mediaType})
	}
	return result, nil
}

// isGarbled reports whether a body is a web page, such as a proxy's sign-in
// form, or JSON that breaks off. A stream of JSON values is neither.
func isGarbled(body map[string]any) bool {
	mediaType := text(body["mediaType"])
	return mediaType == "text/html" || isJSON(mediaType) && json.NewDecoder(strings.NewReader(text(body["text"]))).Decode(new(json.RawMessage)) != nil
}

var shownImages = []string{"image/gif", "image/jpeg", "image/png", "image/webp"}

// attach adds content to the result, unless another tool made this call on the way to its own.
func (c *call) attach(content mcp.Content) {
	if c.caller.ToolName() == c.tool.Name {
		c.caller.Attach(content)
	}
}

// read returns a body as "value", or as "text" or "data" with its "mediaType".
func (c *call) read(r *reply) map[string]any {
	if len(r.body) == 0 {
		return map[string]any{}
	}
	mediaType, _, _ := mime.ParseMediaType(r.header.Get("Content-Type"))
	typed := c.route.Reply.Kind != spec.ReplyRaw
	said, ok := decodeText(r.header, r.body)
	if ok && (typed || isJSON(mediaType)) {
		if strings.TrimSpace(said) == "" {
			return map[string]any{}
		}
		if value, err := jsonvalue.Decode([]byte(said)); err == nil {
			return map[string]any{"value": value}
		}
	}
	if ok && (typed || isText(mediaType)) {
		return map[string]any{"text": said, "mediaType": cmp.Or(mediaType, "text/plain")}
	}
	return map[string]any{"data": base64.StdEncoding.EncodeToString(r.body), "mediaType": cmp.Or(mediaType, "application/octet-stream")}
}

// decodeText reads a body in the character set that the reply names, or in UTF-8.
func decodeText(header http.Header, body []byte) (string, bool) {
	_, parameters, _ := mime.ParseMediaType(header.Get("Content-Type"))
	if charset := strings.ToLower(parameters["charset"]); charset != "" && charset != "utf-8" {
		if encoding, err := htmlindex.Get(charset); err == nil {
			body, _ = encoding.NewDecoder().Bytes(body) // decoders replace what they cannot read
		}
	}
	if !utf8.Valid(body) {
		return "", false
	}
	return strings.TrimPrefix(string(body), "\ufeff"), true
}

func isJSON(mediaType string) bool {
	return strings.HasSuffix(mediaType, "/json") || strings.HasSuffix(mediaType, "+json")
}

func isText(mediaType string) bool {
	return strings.HasPrefix(mediaType, "text/") || slices.ContainsFunc([]string{"json", "jsonl", "xml", "yaml", "javascript", "urlencoded"},
		func(suffix string) bool { return strings.HasSuffix(mediaType, suffix) })
}
