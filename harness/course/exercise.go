package course

import (
	"cmp"
	"io/fs"
	"path"
	"strings"

	"github.com/rehearse/rehearse/harness/judge"
)

// What an exercise's folder holds.
const (
	TaskName    = "task.md"
	JudgeName   = "judge.toml"
	ProbeName   = "probe.toml"
	StarterDir  = "starter"
	SolutionDir = "solution"
)

// Exercise is a program that a student completes or repairs.
type Exercise struct {
	Name  string `toml:"name"`
	Title string `toml:"title"`
	// Lab names the lab that prepares for the exercise, if one does.
	Lab string `toml:"lab"`
	// Dir is the exercise's folder, exercises/NAME by default.
	Dir string `toml:"dir"`
	// Hints go from a nudge to nearly the answer.
	Hints []string `toml:"hints"`
	// Optional marks an exercise that is newer than some workspaces: one that lacks its folder skips it.
	Optional bool `toml:"optional"`

	// IsApp is true if Dir has a probe.toml: the program is a web app, and is graded by the probe.
	IsApp bool `toml:"-"`
	// Judge is set when the judge is compiled in, and Dir has no judge.toml.
	Judge judge.Judge `toml:"-"`
	Line  int         `toml:"-"`
}

// Exercise finds an exercise by its name.
func (c *Course) Exercise(name string) (Exercise, bool) {
	return find(c.Exercises, func(e Exercise) bool { return e.Name == name })
}

// WithJudges gives the exercises their compiled judges, by name, and returns c.
func (c *Course) WithJudges(judges map[string]judge.Judge) *Course {
	for i := range c.Exercises {
		c.Exercises[i].Judge = judges[c.Exercises[i].Name]
	}
	return c
}

// Judges returns the compiled judges by the name of their exercise.
func (c *Course) Judges() map[string]judge.Judge {
	judges := map[string]judge.Judge{}
	for _, e := range c.Exercises {
		judges[e.Name] = e.Judge
	}
	return judges
}

// File is the path in the course of something in the exercise's folder.
func (e Exercise) File(name string) string { return path.Join(e.Dir, name) }

func (c *Course) loadExercises() error {
	seen := map[string]int{}
	for i := range c.Exercises {
		e := &c.Exercises[i]
		e.Line = c.lineOf("exercise", i)
		if err := c.checkName(e.Line, "exercise name", e.Name, seen); err != nil {
			return err
		}
		e.Title = cmp.Or(e.Title, e.Name)
		e.Dir = path.Clean(cmp.Or(e.Dir, "exercises/"+e.Name))
		if !fs.ValidPath(e.Dir) || strings.Contains(e.Dir, `\`) {
			return c.errorAt(e.Line, "%q must be a path inside the course's folder, written with /", e.Dir)
		}
		if _, found := c.Lab(e.Lab); e.Lab != "" && !found {
			return c.errorAt(e.Line, "exercise %q follows the lab %q, which the course does not have", e.Name, e.Lab)
		}
		_, err := fs.Stat(c.FS, e.File(ProbeName))
		e.IsApp = err == nil
		for _, needed := range []string{TaskName, StarterDir, SolutionDir} {
			if _, err := fs.Stat(c.FS, e.File(needed)); err != nil {
				return c.errorAt(e.Line, "exercise %q needs %s", e.Name, e.File(needed))
			}
		}
	}
	return nil
}
