package skillfiles_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/joinery-mcp/joinery/runtime/internal/skillfiles"
	"github.com/joinery-mcp/joinery/runtime/internal/webtest"
)

func TestFrontmatterAsPeopleSaveIt(t *testing.T) {
	for text, wantErr := range map[string]string{
		webtest.Skill: "",
		"\ufeff" + strings.ReplaceAll(webtest.Skill, "\n", "\r\n"): "",
		"# Notes\n":               "no frontmatter",
		"---\nname: other\n---\n": `must be "notes"`,
	} {
		read, err := skillfiles.Read(fstest.MapFS{"skills/notes/SKILL.md": {Data: []byte(text)}})

		if wantErr != "" && !strings.Contains(fmt.Sprint(err), wantErr) || wantErr == "" && (err != nil || !strings.HasSuffix(read[0].Description, "about notes.")) {
			t.Errorf("%q gave %v, %v", text, read, err)
		}
	}
}

func TestTheZipHoldsTheFolder(t *testing.T) {
	read, err := skillfiles.Read(webtest.Config(t).Skill)
	if err != nil {
		t.Fatal(err)
	}
	var archive bytes.Buffer

	if err := read[0].Zip(&archive); err != nil {
		t.Fatal(err)
	}

	files, err := zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len()))
	if err == nil {
		err = fstest.TestFS(files, "notes/SKILL.md", "notes/references/errors.md")
	}
	if err != nil {
		t.Error(err)
	}
}
