package names_test

import (
	"go/token"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/joinery-mcp/joinery/internal/names"
)

func TestSpellings(t *testing.T) {
	for _, c := range []struct{ name, snake, goName string }{
		{"getUserByID", "get_user_by_id", "GetUserByID"},
		{"HTTPServer", "http_server", "HTTPServer"},
		{"userIDs", "user_ids", "UserIDs"},
		{"repos/list-for.org", "repos_list_for_org", "ReposListForOrg"},
		{"_id", "id", "ID"},
		{"2fa", "2fa", "X2fa"},
		{"größe", "größe", "Größe"},
		{"cafe\u0301", "café", "Café"},
		{"задача", "задача", "Задача"},
		{"注文", "注文", "X注文"},
		{"商品１", "商品１", "X商品1"},
		{"<>", "", "X"},
	} {
		if snake, goName := names.Snake(c.name), names.Go(c.name); snake != c.snake || goName != c.goName {
			t.Errorf("%q: got %q and %q, want %q and %q", c.name, snake, goName, c.snake, c.goName)
		}
	}
}

func TestAnyNameBecomesAFitOne(t *testing.T) {
	tool, key := regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]{0,39}$`), regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`)
	rapid.Check(t, func(t *rapid.T) {
		name := strings.Repeat(rapid.String().Draw(t, "name"), rapid.IntRange(1, 20).Draw(t, "repeats"))

		asGo, asTool, asKey := names.Go(name), names.Tool(name, 40), names.Key(name)

		if !token.IsIdentifier(asGo) || !token.IsExported(asGo) || len(asGo) > 200 || !tool.MatchString(asTool) || !key.MatchString(asKey) {
			t.Fatalf("got %q, %q and %q", asGo, asTool, asKey)
		}
		if names.Tool(asTool, 40) != asTool || names.Key(asKey) != asKey {
			t.Fatalf("a fit name changed: %q, %q", asTool, asKey)
		}
	})
}

func TestMendedNamesStayApart(t *testing.T) {
	long := strings.Repeat("list_", 20)
	for _, pair := range [][2]string{{"StartTime<", "StartTime>"}, {"注文", "顧客"}, {long + "a", long + "b"}} {
		if a, b := names.Key(pair[0]), names.Key(pair[1]); a == b {
			t.Errorf("%q are both %q", pair, a)
		}
	}
}

func TestTableOfFiles(t *testing.T) {
	table := names.Table{Files: true}
	var got []string

	for _, name := range []string{"Pet", "Pet2", "PET", "Pet", "Aux", "Com1"} {
		got = append(got, table.Claim(name))
	}

	if want := "Pet Pet2 PET3 Pet4 Aux2 Com12"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
