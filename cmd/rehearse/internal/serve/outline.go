package serve

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/rehearse/rehearse/cmd/rehearse/internal/learn"
	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/result"
)

// An outline is a shelf's table of contents, with the student's progress.
type outline struct {
	Title, Summary, URL string
	Course              *course.Course
	Lessons             []entry
	Exercises           []entry
	Documents           []entry
	// Quiz has no URL when the course has no questions.
	Quiz             entry
	Questions, Right int
	// Done of Total counts lessons, exercises and questions.
	Done, Total int
	// Next is the first lesson, exercise or quiz that is not done.
	Next *entry
}

type entry struct {
	Title, URL string
	Done       bool
	Grade      *learn.ExerciseProgress
	// lab is the lab that the entry is, or follows.
	lab string
}

func (s *Server) progress() (*learn.Progress, error) {
	progress, err := s.Workspace.Progress()
	if errors.Is(err, fs.ErrNotExist) {
		return &learn.Progress{}, nil
	}
	return progress, err
}

// record changes the progress. Outside a workspace its folder may not exist yet.
func (s *Server) record(change func(*learn.Progress)) error {
	if err := os.MkdirAll(filepath.Join(s.Workspace.Dir, ".rehearse"), 0o777); err != nil {
		return err
	}
	return s.Workspace.Update(change)
}

func (s *Server) outline(sh *shelf) (*outline, error) {
	o := &outline{Title: filepath.ToSlash(filepath.Clean(sh.dir)), Course: sh.course}
	for _, name := range sh.documents {
		o.Documents = append(o.Documents, entry{Title: name, URL: sh.fileURL(name)})
	}
	c := sh.course
	if c == nil {
		return o, nil
	}
	for i := range o.Documents {
		o.Documents[i].Title = path.Base(o.Documents[i].Title)
	}
	progress, err := s.progress()
	if err != nil {
		return nil, err
	}
	questions, err := c.Quiz()
	if err != nil {
		return nil, err
	}
	o.Title, o.Summary, o.URL = c.Title, c.Summary, sh.url()
	for _, l := range c.Labs {
		o.Lessons = append(o.Lessons, entry{Title: l.Title, URL: sh.url("lab", l.Name), Done: progress.Labs[c.ID(l.Name)], lab: l.Name})
	}
	for _, e := range c.Exercises {
		grade := progress.Exercises[c.ID(e.Name)]
		o.Exercises = append(o.Exercises, entry{e.Title, sh.url("exercise", e.Name), grade.Status == result.Pass, &grade, e.Lab})
	}
	for _, q := range questions {
		if progress.Answers[c.ID(q.ID)] {
			o.Right++
		}
	}
	if o.Questions = len(questions); o.Questions > 0 {
		o.Quiz = entry{Title: "Quiz", URL: sh.url("quiz"), Done: o.Right == o.Questions}
	}
	o.count()
	return o, nil
}

func (o *outline) count() {
	o.Done, o.Total = o.Right, o.Questions+len(o.Lessons)+len(o.Exercises)
	for _, entries := range [][]entry{o.Lessons, o.Exercises} {
		for i := range entries {
			if entries[i].Done {
				o.Done++
			} else if o.Next == nil {
				o.Next = &entries[i]
			}
		}
	}
	if o.Next == nil && o.Right < o.Questions {
		o.Next = &o.Quiz
	}
}
