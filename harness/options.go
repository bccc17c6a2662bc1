// Package harness is rehearse as a library: it replays redis-cli transcripts,
// runs labs and grades exercises on a real Redis.
package harness

import (
	"io"
	"io/fs"
	"regexp"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/result"
)

// Options shape a run. The zero value checks everything on the default server.
type Options struct {
	Config Config
	// Servers each take the values of --server. Empty means those in Config,
	// else "auto".
	Servers []string
	// Courses are the built-in courses. A folder on disk with the name of one
	// uses its compiled labs.
	Courses []*course.Course
	// Jobs is how many documents are replayed at once; 0 picks a number.
	Jobs int
	// Transcripts holds the .redis files that go with the built-in courses.
	Transcripts fs.FS
	// Filter keeps only the cases whose names it matches.
	Filter *regexp.Regexp
	Shard  Shard
	// Repeat runs each case that many times, and reports how often each check failed.
	Repeat int
	// Stdin is the document that the path "-" stands for, and StdinName its
	// name, whose extension gives the format.
	Stdin     io.Reader
	StdinName string
	// Log receives news of slow preparations, such as a first install.
	Log func(message string)
	// Progress is told of each finished case, from one goroutine at a time.
	Progress func(done, total int, finished result.Case)
}

func (o Options) log(message string) {
	if o.Log != nil {
		o.Log(message)
	}
}
