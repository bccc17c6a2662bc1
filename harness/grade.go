package harness

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/internal/claims"
	"github.com/rehearse/rehearse/harness/internal/grade"
	"github.com/rehearse/rehearse/harness/internal/schedule"
	"github.com/rehearse/rehearse/harness/result"
)

// Grade builds and runs the program in dir, and judges it as a solution to the
// exercise. The program runs with the caller's rights: this is no sandbox.
func (s *Session) Grade(ctx context.Context, c *course.Course, e course.Exercise, dir string) (out result.Case) {
	started := time.Now()
	defer func() {
		out.Kind, out.Name, out.Exercise, out.Seconds = result.Exercise, c.ID(e.Name), c.ID(e.Name), time.Since(started).Seconds()
	}()

	if _, err := os.Stat(dir); e.Optional && errors.Is(err, fs.ErrNotExist) {
		reason := "the workspace does not have this exercise yet: `rehearse start` on it adds what is missing"
		return result.Case{Checks: []result.Check{{File: dir, Line: 1, Title: "is in the workspace", Status: result.Skipped, Reason: reason}}}
	}
	examiner, err := grade.ExaminerOf(c, e)
	if err != nil {
		return result.Case{Checks: []result.Check{}, Error: err.Error()}
	}
	submission := grade.Submission{Dir: dir, Examiner: examiner, Runner: s.opts.Config.Runner, Log: s.opts.log}
	if limit := s.opts.Config.StepTimeout; limit != nil {
		submission.CallLimit = limit.Duration
	}
	out = grade.Run(ctx, s.pool, submission)
	for i := range out.Checks {
		if check := &out.Checks[i]; check.Claim != "" {
			check.Claim = claims.Qualify(c, check.Claim)
		}
	}
	return out
}

// A Submission is the program in Dir, offered as a solution to an exercise.
type Submission struct {
	Course   *course.Course
	Exercise course.Exercise
	Dir      string
}

// GradeAll grades submissions side by side, and gives their cases in the same order.
func (s *Session) GradeAll(ctx context.Context, submissions []Submission) (result.Run, error) {
	started := time.Now()
	var jobs []schedule.Job
	for _, each := range submissions {
		jobs = append(jobs, schedule.Job{Run: func(ctx context.Context) result.Case { return s.Grade(ctx, each.Course, each.Exercise, each.Dir) }})
	}
	scheduling := s.opts.scheduling()
	scheduling.FirstAlone = true
	cases := schedule.Run(ctx, jobs, scheduling)
	return result.Run{Server: s.Server(), Cases: cases, Seconds: time.Since(started).Seconds()}, ctx.Err()
}

// Kit returns what a workspace in that language needs besides its exercises:
// the module files and the loop that answers the grader, by slash-separated path.
func Kit(language string) map[string][]byte { return grade.Kit(language) }

// Languages lists the languages of the program in a folder: the extensions of
// its files named main.*.
func Languages(fsys fs.FS, dir string) []string {
	entries, _ := fs.ReadDir(fsys, dir) // a missing folder holds no program
	return grade.Languages(entries)
}

// ExerciseFiles returns the files in an exercise's course.StarterDir or
// course.SolutionDir by slash-separated path, without the other languages' sources.
func ExerciseFiles(c *course.Course, e course.Exercise, part, language string) (map[string][]byte, error) {
	return grade.ExerciseFiles(c, e, part, language)
}
