package project_test

import (
	"log"
	"os"
	"text/template"

	"github.com/joinery-mcp/joinery/templates/project"
)

func Example() {
	gitignore := template.Must(template.ParseFS(project.Templates, "gitignore.tmpl"))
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
