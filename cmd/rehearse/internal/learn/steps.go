package learn

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/result"
)

// A step is one stop on the way through a course: a lab with its lesson, an
// exercise or the quiz.
type step struct {
	kind        result.Kind
	course      Enrolled
	name, title string

	lab       course.Lab
	exercise  course.Exercise
	questions []course.Question
}

func (s step) id() string { return s.course.ID(s.name) }

func (s step) label() string {
	if s.kind == result.Quiz {
		return s.name
	}
	return string(s.kind) + " " + s.name
}

func (s step) done(p *Progress) bool {
	switch s.kind {
	case result.Lab:
		return p.Labs[s.id()]
	case result.Exercise:
		return p.Exercises[s.id()].Status == result.Pass
	default:
		return len(s.openQuestions(p)) == 0
	}
}

// openQuestions are those that have not been answered right.
func (s step) openQuestions(p *Progress) []course.Question {
	return slices.DeleteFunc(slices.Clone(s.questions), func(q course.Question) bool { return p.Answers[s.course.ID(q.ID)] })
}

// route is the steps of some courses in order.
type route []step

// plan puts each exercise after its lab, then the quiz, and last any whole app.
func plan(courses []Enrolled) (r route, err error) {
	for _, c := range courses {
		addExercises := func(lab string, apps bool) {
			for _, e := range c.Exercises {
				if e.Lab == lab && (lab != "" || e.IsApp == apps) {
					r = append(r, step{kind: result.Exercise, course: c, name: e.Name, title: e.Title, exercise: e})
				}
			}
		}
		for _, l := range c.Labs {
			r = append(r, step{kind: result.Lab, course: c, name: l.Name, title: l.Title, lab: l})
			addExercises(l.Name, false)
		}
		addExercises("", false)
		questions, err := c.Quiz()
		if err != nil {
			return nil, err
		}
		if len(questions) > 0 {
			r = append(r, step{kind: result.Quiz, course: c, name: "quiz", title: c.Title, questions: questions})
		}
		addExercises("", true)
	}
	return r, nil
}

// open finds the first step not done, from a place on and then from the start.
// It returns -1 if all are done.
func (r route) open(p *Progress, from int) int {
	for i := range r {
		if at := (from + i) % len(r); !r[at].done(p) {
			return at
		}
	}
	return -1
}

// find returns the step that a number or a name stands for, or -1. An exercise
// goes before a lab of the same name, and a course stands for its first open step.
func (r route) find(name string, p *Progress) int {
	if n, err := strconv.Atoi(name); err == nil && n >= 1 && n <= len(r) {
		return n - 1
	}
	name = strings.TrimRight(name, "/")
	named := func(s step) bool { return strings.EqualFold(name, s.id()) || strings.EqualFold(name, s.name) }
	inCourse := func(s step) bool { return strings.EqualFold(name, s.course.Name) }
	for _, matches := range []func(step) bool{
		func(s step) bool { return inCourse(s) && !s.done(p) },
		inCourse,
		func(s step) bool { return named(s) && s.kind == result.Exercise },
		named,
	} {
		if i := slices.IndexFunc(r, matches); i >= 0 {
			return i
		}
	}
	return -1
}

// bar shows how much of a course is done.
func (r route) bar(courseName string, p *Progress) string {
	const cells = 24
	var done, all int
	for _, s := range r {
		if s.course.Name == courseName {
			if all++; s.done(p) {
				done++
			}
		}
	}
	filled := cells * done / all
	return fmt.Sprintf("%s [%s%s] %d/%d done", courseName, strings.Repeat("#", filled), strings.Repeat("-", cells-filled), done, all)
}

// list shows every step, with a mark on the current one.
func (r route) list(s *Screen, p *Progress, current int) (lines []string) {
	for i, step := range r {
		if i == 0 || r[i-1].course.Name != step.course.Name {
			lines = append(lines, s.fold(bold, "", r.bar(step.course.Name, p))...)
		}
		mark, state := " ", "    "
		if i == current {
			mark = ">"
		}
		if step.done(p) {
			state = "done"
		}
		lines = append(lines, s.fold(plain, fmt.Sprintf("%s%3d %s ", mark, i+1, state), step.label()+": "+step.title)...)
	}
	return lines
}
