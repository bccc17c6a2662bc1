// Package learn is the student's side of rehearse: the workspace, the progress
// kept in it, the quiz and the guided walk through a course.
package learn

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/text/encoding/unicode"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/result"
)

// ProgressVersion is the newest format of the progress file.
const ProgressVersion = 1

// Progress is the content of .rehearse/progress.json. Its maps are keyed by
// COURSE/NAME, and are never nil.
type Progress struct {
	Version int         `json:"version"`
	Courses []Enrolment `json:"courses"`
	// Labs holds the labs that the student has been through.
	Labs      map[string]bool             `json:"labs"`
	Exercises map[string]ExerciseProgress `json:"exercises"`
	// Answers tells of each question answered whether it was last answered right.
	Answers map[string]bool `json:"answers"`
}

// Enrolment is one course of a workspace.
type Enrolment struct {
	Name string `json:"name"`
	// Source is the folder of an outside course, relative to the workspace.
	Source string `json:"source,omitempty"`
	// Lang is the extension of the student's source files, such as "go".
	Lang string `json:"lang"`
}

// ExerciseProgress is where a student stands with one exercise.
type ExerciseProgress struct {
	// Status is the latest grade: pass, fail, or empty before the first.
	Status result.Status `json:"status,omitempty"`
	// Mistake is why the latest grade was a failure.
	Mistake  string    `json:"mistake,omitempty"`
	GradedAt time.Time `json:"graded_at,omitzero"`
	// Hints is how many hints have been shown.
	Hints int `json:"hints,omitempty"`
}

// RecordGrade notes the grade of an exercise. A case without a verdict, such as
// one that could not be run, leaves the last grade standing.
func (p *Progress) RecordGrade(graded result.Case) {
	exercise := p.Exercises[graded.Exercise]
	if i := slices.IndexFunc(graded.Checks, func(c result.Check) bool { return c.Status == result.Fail }); i >= 0 {
		exercise.Status, exercise.Mistake = result.Fail, graded.Checks[i].Reason
	} else if tally := graded.Tally(); tally.ExitCode() == result.ExitOK && tally.Pass > 0 {
		exercise.Status, exercise.Mistake = result.Pass, ""
	} else {
		return
	}
	exercise.GradedAt = time.Now().UTC().Truncate(time.Second)
	p.Exercises[graded.Exercise] = exercise
}

func newProgress() *Progress {
	return &Progress{
		Version: ProgressVersion,
		Labs:    map[string]bool{}, Exercises: map[string]ExerciseProgress{}, Answers: map[string]bool{},
	}
}

func (w *Workspace) progressFile() string { return filepath.Join(w.Dir, stateDir, "progress.json") }

// Progress reads the progress as it is on disk now.
func (w *Workspace) Progress() (*Progress, error) {
	file := w.progressFile()
	content, err := os.ReadFile(file)
	if err == nil {
		content, err = unicode.UTF8BOM.NewDecoder().Bytes(content)
	}
	if err != nil {
		return nil, err
	}
	var progress Progress
	err = json.Unmarshal(content, &progress)
	if progress.Version > ProgressVersion {
		return nil, fmt.Errorf("%s: version %d needs a newer rehearse; this one reads version %d", file, progress.Version, ProgressVersion)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w. Restore it, or delete it and run `rehearse start` on the workspace again, which keeps your code", file, err)
	}
	whole := newProgress()
	whole.Courses = progress.Courses
	maps.Copy(whole.Labs, progress.Labs)
	maps.Copy(whole.Exercises, progress.Exercises)
	maps.Copy(whole.Answers, progress.Answers)
	return whole, nil
}

// Update changes the progress under a lock, so that a terminal and a browser
// can share it, and replaces the file atomically.
func (w *Workspace) Update(change func(*Progress)) error {
	lock := flock.New(filepath.Join(w.Dir, stateDir, "lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()

	progress, err := w.Progress()
	if errors.Is(err, fs.ErrNotExist) {
		progress = newProgress()
	} else if err != nil {
		return err
	}
	change(progress)
	content, err := json.MarshalIndent(progress, "", "  ")
	if err != nil {
		return err
	}
	return harness.WriteFile(w.progressFile(), append(content, '\n'))
}
