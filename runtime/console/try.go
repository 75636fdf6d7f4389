package console

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/runtime/internal/page"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// protocolVersion is the newest one that has initialize.
const protocolVersion = "2025-11-25"

var (
	tryPage = page.Parse[tryData](pages, "pages/try.html")
	methods = []string{"initialize", "tools/list", "tools/call"}
)

type tryData struct {
	Methods, Endpoints []string
	Tools              []*spec.Tool
	// About is set on a tool's own page.
	About *description

	Method, Endpoint, Tool, Arguments string
	Problem                           string
	Reply                             *reply
}

type reply struct {
	Failed bool
	Took   time.Duration
	// Parts is the result as a person wants to read it.
	Parts             []string
	Request, Response string
}

// try shows the form that sends one MCP message, alone or on a tool's page.
func (c *Console) try(v *visit) (err error) {
	field, title := v.r.PostFormValue, "Try a request"
	data := tryData{
		Methods: methods, Endpoints: c.resource.Endpoints,
		Method: field("method"), Endpoint: field("endpoint"), Tool: field("tool"), Arguments: strings.TrimSpace(field("arguments")),
	}
	if data.Tools, err = c.server.Tools(v.r.Context(), v.Identity); err != nil {
		return err
	}
	blank := "{}"
	if name := v.r.PathValue("tool"); name != "" {
		i := slices.IndexFunc(data.Tools, func(t *spec.Tool) bool { return t.Name == name })
		if i < 0 {
			return stores.ErrNotFound
		}
		if data.About, err = c.describe(v, data.Tools[i]); err != nil {
			return err
		}
		data.Method, data.Tool, title, blank = "tools/call", name, name, data.About.Blank
	}
	data.Arguments = cmp.Or(data.Arguments, blank)
	if v.action() == "send" {
		if message, err := data.message(); err != nil {
			data.Problem = "Nothing was sent. The arguments are not JSON: " + err.Error() + "."
		} else if data.Reply, err = c.send(v, data.Endpoint, message); err != nil {
			return err
		}
	}
	return show(v, tryPage, title, data)
}

func (d tryData) message() ([]byte, error) {
	method, params := "tools/list", map[string]any{}
	switch d.Method {
	case "initialize":
		method, params = d.Method, map[string]any{
			"protocolVersion": protocolVersion, "capabilities": struct{}{}, "clientInfo": map[string]string{"name": "console", "version": "1"},
		}
	case "tools/call":
		var arguments json.RawMessage
		if err := json.Unmarshal([]byte(d.Arguments), &arguments); err != nil {
			return nil, err
		}
		method, params = d.Method, map[string]any{"name": d.Tool, "arguments": arguments}
	}
	return jsonvalue.Encode(map[string]any{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

// send passes a message through the same path as any client's.
func (c *Console) send(v *visit, endpoint string, message []byte) (*reply, error) {
	req, err := http.NewRequestWithContext(v.r.Context(), http.MethodPost, "/", bytes.NewReader(message))
	if err != nil {
		return nil, err
	}
	req.Host, req.URL.Path = v.r.Host, endpoint
	req.Header = http.Header{
		"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Mcp-Protocol-Version": {protocolVersion},
	}
	id := v.Identity
	id.Client = cmp.Or(id.Client, "console")
	response, start := &recorder{header: http.Header{}}, time.Now()
	c.server.Local(id).ServeHTTP(response, req)

	r := &reply{Took: time.Since(start).Round(time.Millisecond / 10), Request: indent(message), Response: indent(response.Bytes())}
	var parsed struct {
		Result *struct {
			IsError bool
			Content []struct{ Text string }
		}
	}
	answered := json.Unmarshal(response.Bytes(), &parsed) == nil && parsed.Result != nil
	r.Failed = !answered || parsed.Result.IsError
	if answered {
		for _, block := range parsed.Result.Content {
			r.Parts = append(r.Parts, indent([]byte(cmp.Or(block.Text, "Content that is not text; see the whole response."))))
		}
	}
	return r, nil
}

// indent lays out JSON, and leaves other text as it is.
func indent(text []byte) string {
	var out bytes.Buffer
	// Indenting takes space that grows with the square of the depth.
	const deepest = 100
	if jsonvalue.Measure(text).Depth > deepest || json.Indent(&out, text, "", "  ") != nil {
		return string(text)
	}
	return out.String()
}

// A recorder is a response that stays in memory.
type recorder struct {
	bytes.Buffer
	header http.Header
}

func (r *recorder) Header() http.Header { return r.header }
func (*recorder) WriteHeader(int)       {}
