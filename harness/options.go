// Package harness is rehearse as a library: it replays redis-cli transcripts,
// runs labs and grades exercises on a real Redis.
package harness

import (
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/internal/plan"
	"github.com/rehearse/rehearse/harness/internal/schedule"
	"github.com/rehearse/rehearse/harness/internal/server"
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
	// Exercises also proves each course's exercises: a solution must pass, and a starter fail.
	Exercises bool
	// Stdin is the document that the path "-" stands for, and StdinName its
	// name, whose extension gives the format.
	Stdin     io.Reader
	StdinName string
	// Reading is told of each document, included file and course folder that the
	// run reads, before a server starts. An error from it stops the run. It may
	// be called from several goroutines at once.
	Reading func(path string) error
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

// Shard is one of several parts of a run. The zero value is the whole.
type Shard = schedule.Shard

// ParseShard reads "I/N", which counts from 1.
func ParseShard(text string) (Shard, error) { return schedule.ParseShard(text) }

// ServerSpecs lists the servers to run on: those in Servers, else those in the
// configuration, else "auto".
func (o Options) ServerSpecs() []string {
	if len(o.Servers) > 0 {
		return o.Servers
	}
	if len(o.Config.Servers) == 0 {
		return []string{"auto"}
	}
	specs := slices.Clone(o.Config.Servers)
	for i, spec := range specs {
		if !server.IsPath(spec) || filepath.Base(spec) == spec {
			continue
		}
		// Absolute, since a cleaned relative path could read as an image.
		if path, err := filepath.Abs(o.Config.Resolve(spec)); err == nil {
			specs[i] = path
		}
	}
	return specs
}

func (o Options) serverOptions(spec string) server.Options {
	return server.Options{Spec: spec, Image: o.Config.Image, Accept: string(o.Config.Accept), Log: o.Log}
}

func (o Options) planning() plan.Options {
	return plan.Options{
		Filter: o.Filter, Shard: o.Shard, Config: o.Config,
		Courses: o.Courses, Transcripts: o.Transcripts, Stdin: o.Stdin, StdinName: o.StdinName, Reading: o.Reading,
	}
}

func (o Options) scheduling() schedule.Options {
	return schedule.Options{Jobs: o.Jobs, Repeat: o.Repeat, Progress: o.Progress}
}
