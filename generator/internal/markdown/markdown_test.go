package markdown_test

import (
	"bytes"
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	rendering "github.com/yuin/goldmark/renderer/html"

	"github.com/joinery-mcp/joinery/generator/internal/markdown"
)

func TestTextStaysText(t *testing.T) {
	pieces := append(strings.Fields("a b_c _ __ * ** ` `` ``` \\ | [ ] ( ) ! < > <b> <!-- & &amp; # ~~ - --- + = : 1. 2) é $ https://a.example www.a.example"), " ", "\n", "\r\n", "\t")
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(rendering.WithUnsafe()))
	random := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		var b strings.Builder
		for range 1 + random.IntN(6) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		text := b.String()
		line := strings.Join(strings.Fields(text), " ")
		if line == "" {
			continue
		}
		for _, c := range []struct{ page, want, shape string }{
			{markdown.Text(text), line, `^<p>([^<]*)</p>\n$`},
			{"| h |\n|---|\n| " + markdown.Text(text) + " |", line, `<tr>\n<td>([^<]*)</td>\n</tr>`},
			{"x " + markdown.Code(text), line, `^<p>x <code>([^<]*)</code></p>\n$`},
			{"| h |\n|---|\n| " + markdown.Code(text) + " |", line, `<tr>\n<td><code>([^<]*)</code></td>\n</tr>`},
			{markdown.Fence("", line+"\n"+line), line + "\n" + line, `^<pre><code>([^<]*)\n</code></pre>\n$`},
		} {
			var out bytes.Buffer

			err := parser.Convert([]byte(c.page), &out)

			if m := regexp.MustCompile(c.shape).FindStringSubmatch(out.String()); err != nil || m == nil || html.UnescapeString(m[1]) != c.want {
				t.Fatalf("%q became %q, which renders as %q", text, c.page, &out)
			}
		}
	}
}
