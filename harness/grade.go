package harness

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/internal/grade"
	"github.com/rehearse/rehearse/harness/judge"
	"github.com/rehearse/rehearse/harness/result"
)

// Grade builds and runs the program in dir, and judges it as a solution to the
// exercise. The program runs with the caller's rights: this is no sandbox.
func (s *Session) Grade(ctx context.Context, c *course.Course, e course.Exercise, dir string) (out result.Case) {
	started := time.Now()
	defer func() { out.Kind, out.Name, out.Seconds = result.Exercise, c.ID(e.Name), time.Since(started).Seconds() }()

	checks, err := judgeOf(c, e)
	if err != nil {
		return result.Case{Checks: []result.Check{}, Error: err.Error()}
	}
	runner := func(extension string) []string { return s.runnerFor(usualLanguage(extension)) }
	submission := grade.Submission{Dir: dir, Judge: checks, Runner: runner, Log: s.opts.log}
	if limit := s.opts.Config.StepTimeout; limit != nil {
		submission.CallLimit = limit.Duration
	}
	out = grade.Run(ctx, s.pool, submission)
	for i := range out.Checks {
		if check := &out.Checks[i]; check.Claim != "" {
			check.Claim = qualifyClaim(c, check.Claim)
		}
	}
	return out
}

// judgeOf returns the exercise's judge.toml, or else its compiled judge.
func judgeOf(c *course.Course, e course.Exercise) (judge.Judge, error) {
	file := e.File(course.JudgeName)
	content, err := fs.ReadFile(c.FS, file)
	switch {
	case err == nil:
		return grade.ParseJudge(c.Path(file), content)
	case !errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: %w", c.Dir, err)
	case len(e.Judge) == 0:
		return nil, fmt.Errorf("%s:%d: exercise %q needs %s", c.Path(course.ManifestName), e.Line, e.Name, file)
	}
	return e.Judge, nil
}

// judgeExercises returns a case for each exercise whose judge cannot be read or
// cites a claim that the course does not declare. It runs no program.
func judgeExercises(c *course.Course) (faults []result.Case) {
	for _, e := range c.Exercises {
		fault := result.Case{Kind: result.Course, Name: c.ID(e.Name), Checks: []result.Check{}}
		checks, err := judgeOf(c, e)
		if err != nil {
			fault.Error = err.Error()
		}
		for _, check := range checks {
			citation := result.Check{File: c.Path(e.File(course.JudgeName)), Line: check.Line, Claim: qualifyClaim(c, check.Claim)}
			if check.Line == 0 {
				citation.File, citation.Line = c.Path(course.ManifestName), e.Line
			}
			if check.Claim != "" {
				fault.Checks = append(fault.Checks, unknownClaims(c, []result.Check{citation})...)
			}
		}
		if fault.Error != "" || len(fault.Checks) > 0 {
			faults = append(faults, fault)
		}
	}
	return faults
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
	languages := Languages(c.FS, e.File(course.StarterDir))
	files, root := map[string][]byte{}, e.File(part)
	err := fs.WalkDir(c.FS, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		// A link could copy any of the student's own files into the workspace.
		extension := strings.TrimPrefix(path.Ext(name), ".")
		if entry.Type().IsRegular() && (extension == language || !slices.Contains(languages, extension)) {
			files[strings.TrimPrefix(name, root+"/")], err = fs.ReadFile(c.FS, name)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Dir, err)
	}
	return files, nil
}
