package learn

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/course"
)

// Enrolled is a course as a workspace has it.
type Enrolled struct {
	*course.Course
	Lang string
}

// Courses loads the workspace's courses.
func (w *Workspace) Courses(builtIn []*course.Course) (courses []Enrolled, err error) {
	progress, err := w.Progress()
	if err != nil {
		return nil, err
	}
	for _, enrolment := range progress.Courses {
		enrolled := Enrolled{Lang: enrolment.Lang}
		if enrolment.Source != "" {
			if enrolled.Course, err = w.outsideCourse(enrolment, builtIn); err != nil {
				return nil, fmt.Errorf("%w\nIf the course has moved, run: rehearse start %s --course FOLDER", err, w.Dir)
			}
		} else if i := slices.IndexFunc(builtIn, func(c *course.Course) bool { return c.Name == enrolment.Name }); i >= 0 {
			enrolled.Course = builtIn[i]
		} else {
			return nil, fmt.Errorf("%s: this rehearse has no course %q", w.progressFile(), enrolment.Name)
		}
		courses = append(courses, enrolled)
	}
	return courses, nil
}

func (w *Workspace) enrol(courses []Enrolled) error {
	if err := os.MkdirAll(filepath.Join(w.Dir, stateDir), 0o777); err != nil {
		return err
	}
	return w.Update(func(p *Progress) {
		for _, c := range courses {
			if w.IsCopy(c.Course) {
				continue
			}
			enrolment := Enrolment{Name: c.Name, Lang: c.Lang}
			if c.OnDisk {
				enrolment.Source = w.relative(c.Dir)
			}
			if i := slices.IndexFunc(p.Courses, func(e Enrolment) bool { return e.Name == c.Name }); i >= 0 {
				p.Courses[i] = enrolment
			} else {
				p.Courses = append(p.Courses, enrolment)
			}
		}
	})
}

// relative names a folder from the workspace, so that both can be moved together.
func (w *Workspace) relative(dir string) string {
	base, _ := filepath.Abs(w.Dir)
	dir, _ = filepath.Abs(dir)
	if relative, err := filepath.Rel(base, dir); err == nil {
		dir = relative
	}
	return filepath.ToSlash(dir)
}

// ExerciseDir is the folder of the student's program for an exercise.
func (w *Workspace) ExerciseDir(c *course.Course, e course.Exercise) string {
	return filepath.Join(w.Dir, c.Name, e.Name)
}

// Assignment is one exercise of a workspace.
type Assignment struct {
	Course Enrolled
	course.Exercise
	// Folder holds the student's program.
	Folder string
}

// ID is COURSE/NAME.
func (a Assignment) ID() string { return a.Course.ID(a.Name) }

// Choose returns the exercises that the names stand for, or all if there is no
// name. A name is COURSE, COURSE/NAME, NAME, or a path to an exercise's folder
// or to a file in it.
func (w *Workspace) Choose(courses []Enrolled, names []string) ([]Assignment, error) {
	var all []Assignment
	var ids []string
	for _, c := range courses {
		for _, e := range c.Exercises {
			all, ids = append(all, Assignment{c, e, w.ExerciseDir(c.Course, e)}), append(ids, c.ID(e.Name))
		}
	}
	for _, name := range names {
		if !slices.ContainsFunc(all, func(a Assignment) bool { return a.isNamed(name) }) {
			return nil, fmt.Errorf("there is no exercise %q; this workspace has:\n  %s", name, strings.Join(ids, "\n  "))
		}
	}
	return slices.DeleteFunc(all, func(a Assignment) bool { return len(names) > 0 && !slices.ContainsFunc(names, a.isNamed) }), nil
}

func (a Assignment) isNamed(name string) bool {
	given := filepath.ToSlash(filepath.Clean(name))
	if strings.EqualFold(given, a.ID()) || strings.EqualFold(given, a.Name) || strings.EqualFold(given, a.Course.Name) {
		return true
	}
	info, err := os.Stat(name)
	if err != nil {
		return false
	}
	if !info.IsDir() {
		name = filepath.Dir(name)
	}
	from, _ := filepath.Abs(name)
	folder, _ := filepath.Abs(a.Folder)
	relative, err := filepath.Rel(from, folder)
	return err == nil && filepath.IsLocal(relative)
}
