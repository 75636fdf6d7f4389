package templates_test

import (
	"log"
	"os"
	"text/template"

	"github.com/joinery-mcp/joinery/templates"
)

func Example() {
	gitignore := template.Must(template.ParseFS(templates.Project, "project/gitignore.tmpl"))
	if err := gitignore.Execute(os.Stdout, struct{ Binary string }{"notes"}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// /notes
	// /notes.exe
	// *.db
	// *.db-shm
	// *.db-wal
}
