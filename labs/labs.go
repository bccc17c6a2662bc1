// Package labs holds the courses that are built into rehearse.
package labs

import (
	"io/fs"
	"sync"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/labs/lifetime"
	lifetimeexercises "github.com/rehearse/rehearse/labs/lifetime/exercises"
	"github.com/rehearse/rehearse/labs/sessions"
	sessionsexercises "github.com/rehearse/rehearse/labs/sessions/exercises"
)

// Courses returns the built-in courses in the order to take them. Callers
// share them, and must not change them.
func Courses() []*course.Course { return courses() }

var courses = sync.OnceValue(func() []*course.Course {
	return []*course.Course{
		mustLoad("labs/sessions", sessions.Files, sessions.Labs()).WithJudges(sessionsexercises.Judges()),
		mustLoad("labs/lifetime", lifetime.Files, lifetime.Labs()).WithJudges(lifetimeexercises.Judges()),
	}
})

// mustLoad panics on a bad manifest: it is part of the program, not input.
func mustLoad(dir string, files fs.FS, compiled course.Compiled) *course.Course {
	c, err := course.Load(files, dir, compiled)
	if err != nil {
		panic(err)
	}
	return c
}
