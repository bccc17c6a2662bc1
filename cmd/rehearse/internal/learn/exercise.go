package learn

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/result"
)

// A desk is an exercise being worked on.
type desk struct {
	*walk
	step
	folder string
	saves  *saveWatcher
}

func (w *walk) exercise(ctx context.Context, s step) error {
	d := &desk{walk: w, step: s, folder: w.Workspace.ExerciseDir(s.course.Course, s.exercise)}
	task, err := d.task()
	if err != nil {
		return err
	}
	if err := d.supply(); err != nil {
		return err
	}
	watching, stop := context.WithCancel(ctx)
	defer stop()
	d.saves = watchSaves(watching, d.folder)
	if err := w.introduce(ctx, s, task); err != nil {
		return err
	}
	grade := func() error { return d.grade(ctx) }
	solution := action{"s", "solution", func() error { return d.solution(ctx) }}
	reset := action{"r", "reset", d.reset}
	showTask := action{"t", "task", func() error { return w.Screen.page(ctx, task) }}
	return w.menu(ctx, func() []action {
		if s.done(w.progress) {
			return []action{{"", "next", nil}, solution, {"g", "grade", grade}, showTask, reset}
		}
		return []action{{"", "grade", grade}, {"h", "hint", d.hint}, showTask, solution, reset, {"n", "skip", nil}}
	}, d.saves.fired, grade)
}

// supply writes the starter of an exercise whose folder the workspace lacks, such as one that is newer than it.
func (d *desk) supply() error {
	if _, err := os.Lstat(d.folder); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	starter, err := d.course.starter(d.step.exercise, false)
	for name, content := range starter {
		err = cmp.Or(err, create(filepath.Join(d.folder, filepath.FromSlash(name)), content))
	}
	return err
}

func (d *desk) task() ([]string, error) {
	lines, err := d.document(d.step, d.step.exercise.File(course.TaskName))
	if err != nil {
		return nil, err
	}
	solution, err := d.files(course.SolutionDir)
	var names []string
	for _, name := range slices.Sorted(maps.Keys(solution)) {
		names = append(names, filepath.Join(d.folder, name))
	}
	where := fmt.Sprintf("Edit %s in another window. Each save is graded.", strings.Join(names, " and "))
	return slices.Concat(lines, []string{""}, d.Screen.fold(bold, "", where)), err
}

func (d *desk) files(part string) (map[string][]byte, error) {
	return harness.ExerciseFiles(d.course.Course, d.step.exercise, part, d.course.Lang)
}

func (d *desk) grade(ctx context.Context) error {
	session, err := d.Session()
	if err != nil {
		return err
	}
	d.saves.catchUp()
	d.Screen.say(dim, "Grading %s...", d.id())
	graded := session.Grade(ctx, d.course.Course, d.step.exercise, d.folder)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err := d.save(func(p *Progress) { p.RecordGrade(graded) }); err != nil {
		return err
	}
	if graded.Tally().ExitCode() != result.ExitOK {
		return d.Screen.verdict(graded)
	}
	for line := range strings.Lines(graded.Output) {
		d.Screen.print(codeLine("", line))
	}
	for _, check := range graded.Checks {
		d.Screen.print(d.Screen.fold(plain, "  pass  ", check.Title)...)
	}
	d.Screen.say(green, "Solved. Type s to compare yours with the course's solution.")
	d.Screen.say(plain, "%s", d.route.bar(d.course.Name, d.progress))
	return nil
}

// hint shows the hints given so far, and one more.
func (d *desk) hint() error {
	hints := d.step.exercise.Hints
	if len(hints) == 0 {
		d.Screen.say(plain, "This exercise has no hints.")
		return nil
	}
	shown := 0
	err := d.save(func(p *Progress) {
		exercise := p.Exercises[d.id()]
		exercise.Hints = max(1, min(exercise.Hints+1, len(hints)))
		p.Exercises[d.id()], shown = exercise, exercise.Hints
	})
	for i, hint := range hints[:shown] {
		look := dim
		if i == shown-1 {
			look = plain
		}
		d.Screen.print(d.Screen.fold(look, fmt.Sprintf("Hint %d of %d: ", i+1, len(hints)), hint)...)
	}
	return err
}

func (d *desk) solution(ctx context.Context) error {
	files, err := d.files(course.SolutionDir)
	if err != nil {
		return err
	}
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		lines = append(lines, d.Screen.fold(bold, "", "One solution, "+name+":")...)
		for line := range strings.Lines(string(files[name])) {
			lines = append(lines, codeLine("", line))
		}
	}
	return d.Screen.page(ctx, lines)
}

// reset puts the starter back, after copying each file that it would replace.
func (d *desk) reset() error {
	starter, err := d.files(course.StarterDir)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(starter)) {
		file := filepath.Join(d.folder, filepath.FromSlash(name))
		switch work, readErr := os.ReadFile(file); {
		case errors.Is(readErr, fs.ErrNotExist):
			err = create(file, starter[name])
		case readErr != nil:
			err = readErr
		case !bytes.Equal(work, starter[name]):
			if err = d.keepCopy(name, work); err == nil {
				err = harness.WriteFile(file, starter[name])
			}
		}
		if err != nil {
			return err
		}
	}
	d.saves.catchUp()
	d.Screen.say(plain, "%s is back at its start.", d.id())
	return d.save(func(p *Progress) { delete(p.Exercises, d.id()) })
}

func (d *desk) keepCopy(name string, work []byte) error {
	for n := 1; ; n++ {
		copied := filepath.Join(d.Workspace.Dir, stateDir, "saved", d.course.Name, d.name, strconv.Itoa(n), filepath.FromSlash(name))
		err := create(copied, work)
		if err == nil {
			d.Screen.say(plain, "Your version is kept in %s.", copied)
		}
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
}
