package plan

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/page"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// LoadCourse reads the course in a folder that holds course.toml. A copy of a
// built-in course pairs its own lessons and golden files with the Go labs of
// builtIns.
func LoadCourse(dir string, builtIns []*course.Course) (*course.Course, error) {
	compiled := course.Compiled{}
	for _, builtIn := range builtIns {
		for _, l := range builtIn.Labs {
			compiled[builtIn.ID(l.Name)] = l.Func
		}
	}
	c, err := course.Load(os.DirFS(dir), filepath.Clean(dir), compiled)
	if err != nil {
		return nil, err
	}
	c.OnDisk = true
	for _, builtIn := range builtIns {
		if builtIn.Name == c.Name {
			c.WithJudges(builtIn.Judges())
		}
	}
	return c, nil
}

// builtIn returns the built-in course that a path names, if no file has that name.
func (o Options) builtIn(name string) *course.Course {
	at := slices.IndexFunc(o.Courses, func(c *course.Course) bool { return c.Name == name })
	if at < 0 {
		return nil
	}
	if _, err := os.Lstat(name); err == nil {
		return nil
	}
	return o.Courses[at]
}

// addBuiltIn adds a built-in course with its lessons, and the shipped
// transcripts that cite its claims.
func (p *Plan) addBuiltIn(c *course.Course, opts Options) error {
	p.Courses = append(p.Courses, c)
	add := func(fsys fs.FS, folder string, wanted func(content []byte) bool) error {
		return fs.WalkDir(fsys, ".", func(file string, entry fs.DirEntry, err error) error {
			name := path.Join(folder, file)
			if _, known := document.FormatOf(file); err != nil || entry.IsDir() || !known || !opts.Keeps(name) {
				return err
			}
			content, err := fs.ReadFile(fsys, file)
			if err != nil || !wanted(content) {
				return err
			}
			if found := page.Read(name, content, transcript.Options{Include: page.IncludeWithin(fsys, file)}); len(found.Steps) > 0 {
				found.InCourse, p.Pages = true, append(p.Pages, found)
			}
			return nil
		})
	}
	if err := add(c.FS, c.Dir, func([]byte) bool { return true }); err != nil || opts.Transcripts == nil {
		return err
	}
	return add(opts.Transcripts, "transcripts", func(content []byte) bool { return strings.Contains(string(content), "@claim "+c.Name+"/") })
}
