package serve

import (
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/cmd/rehearse/internal/learn"
	"github.com/rehearse/rehearse/harness/course"
)

func (s *Server) indexPage(w http.ResponseWriter, _ *http.Request) error {
	shelves, err := s.shelves()
	if err != nil {
		return err
	}
	var page struct {
		Courses, Folders []*outline
		ProgressIn       string
	}
	page.ProgressIn, _ = filepath.Abs(s.Workspace.Dir)
	for _, sh := range shelves {
		o, err := s.outline(sh)
		if err != nil {
			return err
		}
		if sh.course != nil {
			page.Courses = append(page.Courses, o)
		} else {
			page.Folders = append(page.Folders, o)
		}
	}
	return s.render(w, http.StatusOK, "index", frame{Title: "Contents", Here: "/"}, page)
}

// openCourse finds the course of a request, and its outline.
func (s *Server) openCourse(r *http.Request) (*shelf, *outline, error) {
	sh, err := s.findCourse(r)
	if err != nil {
		return nil, nil, err
	}
	o, err := s.outline(sh)
	return sh, o, err
}

func (s *Server) coursePage(w http.ResponseWriter, r *http.Request) error {
	_, o, err := s.openCourse(r)
	if err != nil {
		return err
	}
	return s.render(w, http.StatusOK, "course", frame{Title: o.Title, Here: o.URL}, o)
}

type lessonView struct {
	entry
	Lab            course.Lab
	Article        *article
	Sources        []sourceFile
	Exercises      []entry
	Previous, Next *entry
}

type sourceFile struct {
	Name string
	Code template.HTML
}

func (s *Server) lessonPage(w http.ResponseWriter, r *http.Request) error {
	sh, o, err := s.openCourse(r)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(sh.course.Labs, func(l course.Lab) bool { return l.Name == r.PathValue("lab") })
	if at < 0 {
		return errNotFound
	}
	page := lessonView{entry: o.Lessons[at], Lab: sh.course.Labs[at], Sources: labSources(sh, sh.course.Labs[at])}
	if page.Article, err = s.article(sh, page.Lab.Lesson, page.Title); err != nil {
		return err
	}
	for _, exercise := range o.Exercises {
		if exercise.lab == page.lab {
			page.Exercises = append(page.Exercises, exercise)
		}
	}
	if at > 0 {
		page.Previous = &o.Lessons[at-1]
	}
	if at+1 < len(o.Lessons) {
		page.Next = &o.Lessons[at+1]
	} else if o.Questions > 0 {
		page.Next = &o.Quiz
	}
	return s.render(w, http.StatusOK, "lesson", frame{Title: page.Title, Outline: o, Here: page.URL}, page)
}

// labSources is the code in a lab's folder, and any that its command names.
func labSources(sh *shelf, l course.Lab) (sources []sourceFile) {
	names, _ := fs.Glob(sh.files, l.Name+"/*")
	for _, arg := range l.Run {
		if !slices.Contains(names, path.Clean(arg)) {
			names = append(names, path.Clean(arg))
		}
	}
	for _, name := range names {
		if !isSource(name) || !sh.offers(name) || strings.HasSuffix(name, "_test.go") {
			continue
		}
		if content, err := sh.read(name); err == nil {
			sources = append(sources, sourceFile{name, highlight(extension(name), decode(content))})
		}
	}
	return sources
}

func (s *Server) markLesson(w http.ResponseWriter, r *http.Request) error {
	sh, l, err := s.findLab(r)
	if err != nil {
		return err
	}
	done := r.PostFormValue("done") == "true"
	err = s.record(func(p *learn.Progress) {
		if delete(p.Labs, sh.course.ID(l.Name)); done {
			p.Labs[sh.course.ID(l.Name)] = true
		}
	})
	if err != nil {
		return err
	}
	http.Redirect(w, r, sh.url("lab", l.Name)+"#done", http.StatusSeeOther)
	return nil
}

func (s *Server) exercisePage(w http.ResponseWriter, r *http.Request) error {
	sh, o, err := s.openCourse(r)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(sh.course.Exercises, func(e course.Exercise) bool { return e.Name == r.PathValue("name") })
	if at < 0 {
		return errNotFound
	}
	exercise := sh.course.Exercises[at]
	page := struct {
		entry
		ID      string
		Hints   []string
		Article *article
	}{entry: o.Exercises[at], ID: sh.course.ID(exercise.Name), Hints: exercise.Hints}
	if page.Article, err = s.article(sh, exercise.File(course.TaskName), page.Title); err != nil {
		return err
	}
	return s.render(w, http.StatusOK, "exercise", frame{Title: page.Title, Outline: o, Here: page.URL}, page)
}
