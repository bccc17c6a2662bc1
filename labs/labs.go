// Package labs holds the courses that are built into rehearse.
package labs

import (
	"io/fs"
	"sync"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/labs/lifetime"
	"github.com/rehearse/rehearse/labs/sessions"
)

// Courses returns the built-in courses in the order to take them. Callers
// share them, and must not change them.
func Courses() []*course.Course { return courses() }

var courses = sync.OnceValue(func() []*course.Course {
	return []*course.Course{
		mustLoad("labs/sessions", sessions.Files, sessions.Labs()),
		mustLoad("labs/lifetime", lifetime.Files, lifetime.Labs()),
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
