package console

import (
	"cmp"
	"mime"
	"regexp"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/runtime/internal/page"
	"github.com/joinery-mcp/joinery/runtime/internal/skillfiles"
	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

var (
	connectPage = page.Parse[connectData](pages, "pages/connect.html")
	plainWord   = regexp.MustCompile(`^[\w./:-]+$`)
)

type connectData struct {
	URL       string
	OtherURLs []string
	// OAuth says that clients can sign in, and Hosted that ChatGPT and Claude can reach the server.
	OAuth, Hosted bool
	InPerson      bool
	NeedsToken    bool
	Setups        []clientSetup
	Skills        []skillfiles.Skill
}

// A clientSetup is what to give one client, and where.
type clientSetup struct{ Client, Where, Text string }

func (c *Console) connect(v *visit) error {
	data := connectData{
		URL: c.url(v, c.resource.Endpoints[0]), OAuth: wiring.Of(c.config).Challenge != nil,
		Hosted: strings.HasPrefix(c.resource.Public, "https:"), InPerson: v.InPerson,
	}
	if c.server.MayRead(v.r.Context(), v.Identity) == nil {
		data.Skills = c.skills
	}
	for _, path := range c.resource.Endpoints[1:] {
		data.OtherURLs = append(data.OtherURLs, c.url(v, path))
	}
	token := ""
	data.NeedsToken = !data.OAuth && v.User != ""
	if data.NeedsToken {
		token = "YOUR_TOKEN"
	}
	data.Setups = clientSetups(c.resource.Name, data.URL, token)
	return show(v, connectPage, "Connect an assistant", data)
}

func (c *Console) url(v *visit, path string) string {
	return cmp.Or(c.resource.Public, "http://"+v.r.Host) + path
}

// clientSetups words the set-up of each client that can send a token. Without one,
// the client signs in.
func clientSetups(name, url, token string) []clientSetup {
	type server struct {
		Type    string            `json:"type,omitempty"`
		URL     string            `json:"url"`
		Headers map[string]string `json:"headers,omitempty"`
	}
	var headers map[string]string
	command := "claude mcp add --transport http " + shellWord(name) + " " + shellWord(url)
	if token != "" {
		headers = map[string]string{"Authorization": "Bearer " + token}
		command += " --header " + shellWord("Authorization: Bearer "+token)
	}
	file := func(key string, s server) string {
		text, _ := jsonvalue.Indent(map[string]map[string]server{key: {name: s}}) // strings always encode
		return strings.TrimSpace(string(text))
	}
	return []clientSetup{
		{"Claude Code", "Run this in a terminal.", command},
		{"Cursor", "Add this to ~/.cursor/mcp.json.", file("mcpServers", server{URL: url, Headers: headers})},
		{"VS Code", "Run “MCP: Open User Configuration”, and add this.", file("servers", server{"http", url, headers})},
	}
}

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func (c *Console) downloadSkill(v *visit) error {
	file := v.r.PathValue("file")
	i := slices.IndexFunc(c.skills, func(s skillfiles.Skill) bool { return s.Name+".zip" == file })
	if i < 0 {
		return stores.ErrNotFound
	}
	v.w.Header().Set("Content-Type", "application/zip")
	v.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file}))
	return c.skills[i].Zip(v.w)
}
