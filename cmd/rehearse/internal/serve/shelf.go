package serve

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/course"
)

// A shelf is one course, or the documents found under one path.
type shelf struct {
	slug   string
	course *course.Course // nil for documents
	dir    string
	files  fs.FS
	// documents are the pages that are listed, as paths in files.
	documents []string
	// lone is set when the path was a file: nothing beside it is served.
	lone bool
}

// confined is a folder that no path or link leads out of.
type confined string

func (dir confined) Open(name string) (fs.File, error) {
	return os.OpenInRoot(string(dir), filepath.FromSlash(name))
}

// shelves reads the paths anew, so that a page never shows an old manifest.
func (s *Server) shelves() (list []*shelf, err error) {
	if len(s.Paths) == 0 {
		for _, c := range s.Options.Courses {
			list = append(list, courseShelf(c))
		}
		if files := s.Options.Transcripts; files != nil {
			names, _ := fs.Glob(files, "*.redis")
			list = append(list, &shelf{slug: "transcripts", dir: "transcripts", files: files, documents: names})
		}
	}
	for _, given := range s.Paths {
		found, err := s.shelvesIn(given)
		if err != nil {
			return nil, err
		}
		list = append(list, found...)
	}
	taken := map[string]int{}
	for _, sh := range list {
		if taken[sh.slug]++; taken[sh.slug] > 1 {
			sh.slug += fmt.Sprintf(".%d", taken[sh.slug])
		}
	}
	return list, nil
}

func (s *Server) shelvesIn(given string) (list []*shelf, err error) {
	documents, courseFolders, err := harness.Discover([]string{given}, s.Options.Config)
	if err != nil {
		return nil, err
	}
	for _, folder := range courseFolders {
		c, err := harness.LoadCourse(folder, s.Options)
		if err != nil {
			return nil, err
		}
		list = append(list, courseShelf(c))
	}
	loose := &shelf{slug: "docs", dir: given}
	if info, err := os.Stat(given); err == nil && !info.IsDir() {
		// The file was named, so it is served even if it is a link.
		loose.dir, loose.lone = filepath.Dir(given), true
		loose.files = os.DirFS(loose.dir)
	} else {
		loose.files = confined(given)
	}
	for _, document := range documents {
		owner := loose
		for _, sh := range list {
			if _, inside := sh.relative(document); inside {
				owner = sh
			}
		}
		if name, inside := owner.relative(document); inside {
			owner.list(name)
		}
	}
	if len(loose.documents) > 0 {
		list = append(list, loose)
	}
	return list, nil
}

func courseShelf(c *course.Course) *shelf {
	if c.OnDisk {
		own := *c
		own.FS, c = confined(c.Dir), &own
	}
	sh := &shelf{slug: c.Name, course: c, dir: c.Dir, files: c.FS}
	documents, _ := c.Documents() // a glob that matches nothing is for `check` to report
	for _, name := range documents {
		sh.list(name)
	}
	return sh
}

func (sh *shelf) relative(file string) (name string, inside bool) {
	name, err := filepath.Rel(sh.dir, file)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

// list adds a document, unless it has a page of another kind.
func (sh *shelf) list(name string) {
	if !slices.Contains(sh.documents, name) && sh.pageOf(name) == "" {
		sh.documents = append(sh.documents, name)
	}
}

// pageOf is the address of the lesson or exercise that a file is the text of.
func (sh *shelf) pageOf(name string) string {
	if sh.course == nil {
		return ""
	}
	for _, l := range sh.course.Labs {
		if l.Lesson == name {
			return sh.url("lab", l.Name)
		}
	}
	for _, e := range sh.course.Exercises {
		if e.File(course.TaskName) == name {
			return sh.url("exercise", e.Name)
		}
	}
	return ""
}

// offers reports whether a file may leave the machine's disk for the browser:
// documents, their pictures, and the source code of a course.
func (sh *shelf) offers(name string) bool {
	switch {
	case slices.Contains(sh.documents, name) || sh.pageOf(name) != "":
		return true
	case sh.lone || !fs.ValidPath(name) || strings.Contains(name, `\`) || strings.Contains("/"+name, "/."):
		return false
	}
	return isPicture(name) || sh.course != nil && (isMarkdown(name) || isSource(name))
}

func extension(name string) string { return strings.ToLower(strings.TrimPrefix(path.Ext(name), ".")) }

func isPicture(name string) bool {
	return slices.Contains([]string{"png", "jpg", "jpeg", "gif", "webp", "avif", "svg"}, extension(name))
}

func isMarkdown(name string) bool {
	return slices.Contains([]string{"md", "mdx", "markdown"}, extension(name))
}

func isSource(name string) bool {
	return slices.Contains([]string{"go", "js", "mjs", "ts", "py", "rb", "java", "rs", "lua", "sql"}, extension(name))
}

func (sh *shelf) url(parts ...string) string {
	return (&url.URL{Path: path.Join("/course", sh.slug, path.Join(parts...))}).EscapedPath()
}

func (sh *shelf) fileURL(name string) string {
	return (&url.URL{Path: path.Join("/file", sh.slug, name)}).EscapedPath()
}

func (s *Server) findShelf(r *http.Request) (*shelf, error) {
	shelves, err := s.shelves()
	if err != nil {
		return nil, err
	}
	for _, sh := range shelves {
		if sh.slug == r.PathValue("shelf") {
			return sh, nil
		}
	}
	return nil, errNotFound
}

func (s *Server) findCourse(r *http.Request) (*shelf, error) {
	sh, err := s.findShelf(r)
	if err == nil && sh.course == nil {
		return nil, errNotFound
	}
	return sh, err
}
