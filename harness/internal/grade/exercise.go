package grade

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/internal/judgefile"
	"github.com/rehearse/rehearse/harness/internal/probe"
	"github.com/rehearse/rehearse/harness/judge"
)

// Examiner is what grades an exercise: a judge, or for a web app the probe.
type Examiner struct {
	Judge judge.Judge
	Probe *probe.Spec
}

// ExaminerOf reads what grades an exercise.
func ExaminerOf(c *course.Course, e course.Exercise) (found Examiner, err error) {
	if e.IsApp {
		found.Probe, err = probeOf(c, e)
	} else {
		found.Judge, err = judgeOf(c, e)
	}
	return found, err
}

// judgeOf returns the exercise's judge.toml, or else its compiled judge.
func judgeOf(c *course.Course, e course.Exercise) (judge.Judge, error) {
	file := e.File(course.JudgeName)
	content, err := fs.ReadFile(c.FS, file)
	switch {
	case err == nil:
		return judgefile.Parse(c.Path(file), content)
	case !errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: %w", c.Dir, err)
	case len(e.Judge) == 0:
		return nil, fmt.Errorf("%s:%d: exercise %q needs %s", c.Path(course.ManifestName), e.Line, e.Name, file)
	}
	return e.Judge, nil
}

// ExerciseFiles returns the files in an exercise's course.StarterDir or
// course.SolutionDir by slash-separated path, without the other languages' sources.
func ExerciseFiles(c *course.Course, e course.Exercise, part, language string) (map[string][]byte, error) {
	starter, _ := fs.ReadDir(c.FS, e.File(course.StarterDir)) // a missing folder holds no program
	languages := Languages(starter)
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
