package learn

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/course"
)

// kitDir is the workspace's folder for the loop that answers the grader.
const kitDir = "grader"

// StartOptions say what a workspace gets.
type StartOptions struct {
	// Courses are those asked for. None means those that the workspace already
	// has, or else the built-in ones.
	Courses []*course.Course
	BuiltIn []*course.Course
	// Lang is empty for each course's own: Go, if it has it.
	Lang string
	// Solutions writes the exercises solved.
	Solutions bool
}

// Started tells what Start did.
type Started struct {
	Courses       []Enrolled
	Written, Kept int
	// Uncopied says, for each outside course of which no copy could be kept, why not.
	Uncopied []error
}

// Start writes a workspace into dir, or completes one. It never replaces a file.
func Start(dir string, opts StartOptions) (started Started, err error) {
	w := &Workspace{Dir: dir}
	if err := w.refuseProject(); err != nil {
		return started, err
	}
	if err := w.choose(opts, &started); err != nil {
		return started, err
	}
	files := map[string][]byte{"README.md": []byte(readme), ".gitignore": []byte(gitignore)}
	for _, c := range started.Courses {
		maps.Copy(files, harness.Kit(c.Lang))
		for _, e := range c.Exercises {
			// A student may have moved one exercise to another language.
			if have := harness.Languages(os.DirFS(w.ExerciseDir(c.Course, e)), "."); len(have) > 0 && !slices.Contains(have, c.Lang) {
				continue
			}
			starter, err := c.starter(e, opts.Solutions)
			if err != nil {
				return started, err
			}
			for name, content := range starter {
				files[path.Join(c.ID(e.Name), name)] = content
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		switch err := create(filepath.Join(dir, filepath.FromSlash(name)), files[name]); {
		case err == nil:
			started.Written++
		case errors.Is(err, fs.ErrExist):
			started.Kept++
		default:
			return started, err
		}
	}
	for _, c := range started.Courses {
		if !c.OnDisk || w.IsCopy(c.Course) {
			continue
		}
		if err := w.keepCopy(c.Course); err != nil {
			started.Uncopied = append(started.Uncopied, fmt.Errorf("%s must stay where it is, since the workspace could not keep a copy: %w", c.Dir, err))
		}
	}
	return started, w.enrol(started.Courses)
}

// refuseProject keeps a workspace out of another project's root, whose module
// files it could neither use nor replace.
func (w *Workspace) refuseProject() error {
	for _, ours := range []string{stateDir, kitDir} {
		if _, err := os.Stat(filepath.Join(w.Dir, ours)); err == nil {
			return nil
		}
	}
	for _, name := range []string{"go.mod", "package.json"} {
		if _, err := os.Stat(filepath.Join(w.Dir, name)); err == nil {
			return fmt.Errorf("%s belongs to another project; give a new folder, such as %s", filepath.Join(w.Dir, name), filepath.Join(w.Dir, "workspace"))
		}
	}
	return nil
}

func (w *Workspace) choose(opts StartOptions, started *Started) error {
	var have []Enrolled
	progress, err := w.Progress()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err == nil && len(opts.Courses) == 0 {
		if have, err = w.Courses(opts.BuiltIn); err != nil {
			return err
		}
	}
	wanted := opts.Courses
	for _, c := range have {
		wanted = append(wanted, c.Course)
	}
	if len(wanted) == 0 {
		wanted = opts.BuiltIn
	}
	for _, c := range wanted {
		offered := languagesOf(c)
		current := w.languageInUse(c, progress)
		lang := cmp.Or(opts.Lang, current, offered[0])
		switch {
		case c.Name == kitDir:
			return fmt.Errorf("%s: a workspace cannot hold a course named %s", c.Dir, kitDir)
		case len(c.Exercises) == 0:
			started.Courses = append(started.Courses, Enrolled{Course: c})
		case current != "" && lang != current:
			return fmt.Errorf("%s already has the course %s in %s; give another folder for %s", w.Dir, c.Name, current, lang)
		case lang != "" && slices.Contains(offered, lang):
			started.Courses = append(started.Courses, Enrolled{Course: c, Lang: lang})
		case offered[0] == "":
			return fmt.Errorf("%s: every exercise needs a main file in one same language, such as %s/main.go", c.Dir, c.Exercises[0].File(course.StarterDir))
		default:
			return fmt.Errorf("the course %s comes in %s, not in %s", c.Name, strings.Join(offered, ", "), lang)
		}
	}
	return nil
}

// languageInUse is the language that the workspace has the course in, if any.
func (w *Workspace) languageInUse(c *course.Course, progress *Progress) string {
	if progress != nil {
		if i := slices.IndexFunc(progress.Courses, func(e Enrolment) bool { return e.Name == c.Name }); i >= 0 {
			return progress.Courses[i].Lang
		}
	}
	// The progress file may be lost while the code is not.
	for _, e := range c.Exercises {
		for _, lang := range harness.Languages(os.DirFS(w.ExerciseDir(c, e)), ".") {
			if slices.Contains(languagesOf(c), lang) {
				return lang
			}
		}
	}
	return ""
}

// languagesOf lists the languages that all of a course's starters come in, Go
// first. If there is none, the list holds one empty name.
func languagesOf(c *course.Course) (shared []string) {
	for i, e := range c.Exercises {
		own := harness.Languages(c.FS, e.File(course.StarterDir))
		if i == 0 {
			shared = own
		}
		shared = slices.DeleteFunc(shared, func(lang string) bool { return !slices.Contains(own, lang) })
	}
	if i := slices.Index(shared, "go"); i > 0 {
		shared[0], shared[i] = shared[i], shared[0]
	}
	if len(shared) == 0 {
		return []string{""}
	}
	return shared
}

// starter returns an exercise's folder as a student first gets it, or solved.
func (c Enrolled) starter(e course.Exercise, solved bool) (map[string][]byte, error) {
	files, err := harness.ExerciseFiles(c.Course, e, course.StarterDir, c.Lang)
	if err != nil {
		return nil, err
	}
	if files["README.md"], err = fs.ReadFile(c.FS, e.File(course.TaskName)); err != nil || !solved {
		return files, err
	}
	solution, err := harness.ExerciseFiles(c.Course, e, course.SolutionDir, c.Lang)
	maps.Copy(files, solution)
	return files, err
}

// create writes a new file, and fails with fs.ErrExist if the name is taken.
func create(name string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return fmt.Errorf("cannot make the folder %s: %v", filepath.Dir(name), err) //nolint:errorlint // must not pass for fs.ErrExist
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(name) // half a file would be kept as the student's work
	}
	return err
}

const gitignore = `node_modules/
.venv/
.rehearse/lock
.rehearse/saved/
`

const readme = "# Your rehearse workspace\n" + `
Each folder COURSE/NAME is one exercise. Its README.md is the task, and the file
named after the folder is the one to edit. Run these anywhere in the workspace:

    rehearse learn         go through the course, with a new grade at each save
    rehearse grade NAME    grade one exercise
    rehearse grade         grade them all
    rehearse quiz COURSE   take a quiz

The grader starts a Redis of its own and watches what your code does to it, so
any correct solution passes. Print whatever helps you: it is shown with the
grade. Your code runs with your own rights, not in a sandbox.

Your progress is in .rehearse/progress.json. To get back a file that you have
deleted, run "rehearse start ." here. It never replaces a file.
`
