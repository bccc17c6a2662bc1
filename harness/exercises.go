package harness

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/internal/proc"
	"github.com/rehearse/rehearse/harness/result"
)

// proveExercises grades each exercise's starter and solution in each of its
// languages, in a workspace of their own.
func (s *Session) proveExercises(ctx context.Context, courses []*course.Course) (cases []result.Case, err error) {
	root, remove, err := proc.TempDir()
	if err != nil {
		return nil, err
	}
	defer remove()
	byLanguage := map[string][]Submission{} // each starter, followed by its solution
	for _, c := range courses {
		for _, e := range c.Exercises {
			if !s.opts.planning().Keeps(c.ID(e.Name)) {
				continue
			}
			for _, language := range Languages(c.FS, e.File(course.StarterDir)) {
				files := map[string][]byte{}
				for _, part := range []string{course.StarterDir, course.SolutionDir} {
					own, _ := ExerciseFiles(c, e, part, language) // without a solution, the starter fails in its place
					maps.Copy(files, own)
					dir := filepath.Join(root, language, part, c.Name, e.Name)
					if err := writeFiles(dir, files); err != nil {
						return nil, err
					}
					byLanguage[language] = append(byLanguage[language], Submission{Course: c, Exercise: e, Dir: dir})
				}
			}
		}
	}
	for _, language := range slices.Sorted(maps.Keys(byLanguage)) {
		if err := writeFiles(filepath.Join(root, language), Kit(language)); err != nil {
			return nil, err
		}
		graded, err := s.GradeAll(ctx, byLanguage[language])
		if err != nil {
			return nil, err
		}
		for i := 0; i < len(graded.Cases); i += 2 {
			cases = append(cases, proofOf(byLanguage[language][i], language, graded.Cases[i], graded.Cases[i+1]))
		}
	}
	return cases, nil
}

func writeFiles(dir string, files map[string][]byte) error {
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

func proofOf(of Submission, language string, starter, solution result.Case) result.Case {
	proof := result.Case{Kind: result.Exercise, Name: fmt.Sprintf("%s in %s", starter.Name, language), Seconds: starter.Seconds + solution.Seconds}
	for i, graded := range []result.Case{starter, solution} {
		isSolution := i == 1
		check := result.Check{File: of.Course.Path(course.ManifestName), Line: of.Exercise.Line, Title: "the starter fails", Status: result.Pass}
		if isSolution {
			check.Title = "the solution passes"
		}
		first := func(status result.Status) int {
			return slices.IndexFunc(graded.Checks, func(made result.Check) bool { return made.Status == status })
		}
		switch failed, open := first(result.Fail), first(result.Unverified); {
		case graded.Error != "":
			check.Excuse(result.Excuse{Category: result.Program, Reason: graded.Error})
		case failed >= 0 && isSolution:
			made := graded.Checks[failed]
			check.Status, check.Reason, check.Want, check.Got = result.Fail, made.Title+": "+made.Reason, made.Want, made.Got
		case failed < 0 && open >= 0:
			made := graded.Checks[open]
			check.Excuse(result.Excuse{Category: made.Category, Reason: made.Reason, Needs: made.Needs})
		case failed < 0 && !isSolution:
			check.Status, check.Reason = result.Fail, "the starter passes every check, so the student has nothing to do"
		}
		proof.Checks = append(proof.Checks, check)
	}
	return proof
}
