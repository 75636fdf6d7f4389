// Package skillfiles reads a server's skills from its generated files, for package
// skills to serve and for the console to offer as a zip. It may import spec and source.
package skillfiles

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
)

const (
	folder   = "skills"
	mainFile = "SKILL.md"
	scheme   = "skill://"
)

// A Skill is one folder of instructions. Its JSON form is the extension's entry.
type Skill struct {
	Name        string `json:"-"`
	Description string `json:"-"`
	URI         string `json:"uri"`
	// Frontmatter is open JSON.
	Frontmatter any    `json:"frontmatter"`
	Files       []File `json:"resources"`
}

// A File is one file of a skill.
type File struct {
	URI    string `json:"uri"`
	Digest string `json:"digest"`
	Size   int    `json:"size"`

	// Path starts with the skill's name.
	Path string `json:"-"`
	Data []byte `json:"-"`
}

// Read returns the skills in a file system that holds skills/<name>/SKILL.md. A
// nil one holds none.
func Read(fsys fs.FS) ([]Skill, error) {
	skills := []Skill{}
	if fsys == nil {
		return skills, nil
	}
	mains, err := fs.Glob(fsys, path.Join(folder, "*", mainFile))
	if err != nil {
		return nil, err
	}
	for _, main := range mains {
		skill, err := read(fsys, path.Dir(main))
		if err != nil {
			return nil, err
		}
		skills = append(skills, skill)
	}
	return skills, nil
}

func read(fsys fs.FS, dir string) (Skill, error) {
	s := Skill{Name: path.Base(dir)}
	s.URI = scheme + s.Name + "/" + mainFile
	err := fs.WalkDir(fsys, dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(fsys, name)
		if err != nil {
			return err
		}
		file := File{Digest: fmt.Sprintf("sha256:%x", sha256.Sum256(data)), Size: len(data), Path: strings.TrimPrefix(name, folder+"/"), Data: data}
		file.URI = scheme + (&url.URL{Path: file.Path}).EscapedPath()
		s.Files = append(s.Files, file)
		if file.URI == s.URI {
			return s.readFrontmatter(name, data)
		}
		return nil
	})
	return s, err
}

func (s *Skill) readFrontmatter(name string, data []byte) error {
	var diags spec.Diagnostics
	head, _, closed := bytes.Cut(data, []byte("\n---"))
	if !closed {
		return fmt.Errorf("%s has no frontmatter", name)
	}
	root := source.Parse(name, head, &diags)
	if err := diags.Err(); err != nil {
		return err
	}
	if root.Get("name").Str() != s.Name {
		return fmt.Errorf("%s: the name in its frontmatter must be %q, as its folder's is", name, s.Name)
	}
	s.Frontmatter, s.Description = root.Value(), root.Get("description").Str()
	return nil
}

// Zip writes the skill's folder as hosts import it. The same skill gives the same bytes.
func (s Skill) Zip(w io.Writer) error {
	archive := zip.NewWriter(w)
	for _, file := range s.Files {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: file.Path, Method: zip.Deflate, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)})
		if err != nil {
			return err
		}
		if _, err := entry.Write(file.Data); err != nil {
			return err
		}
	}
	return archive.Close()
}
