package main

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/joinery-mcp/joinery/internal/testenv"
)

func TestReviewScripts(t *testing.T) {
	testenv.Program(t, "git")
	runScripts(t, "testdata/review")
}

func TestTheGuideShowsRealOutput(t *testing.T) {
	guide, err := os.ReadFile("../../go.generate.md")
	if err != nil {
		t.Fatal(err)
	}
	script, err := txtar.ParseFile("testdata/review/guide.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range script.Files {
		if strings.HasPrefix(file.Name, "shown/") && !bytes.Contains(guide, file.Data) {
			t.Errorf("go.generate.md lacks %s:\n%s", file.Name, file.Data)
		}
	}
}
