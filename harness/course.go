package harness

import (
	"context"
	"os"
	"path/filepath"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/result"
)

// LoadCourse reads the course in a folder that holds course.toml. A copy of a
// built-in course pairs its own lessons and golden files with the Go labs of
// opts.Courses.
func LoadCourse(dir string, opts Options) (*course.Course, error) {
	compiled := course.Compiled{}
	for _, builtIn := range opts.Courses {
		for _, l := range builtIn.Labs {
			compiled[builtIn.ID(l.Name)] = l.Func
		}
	}
	c, err := course.Load(os.DirFS(dir), filepath.Clean(dir), compiled)
	if err != nil {
		return nil, err
	}
	c.OnDisk = true
	for _, builtIn := range opts.Courses {
		if builtIn.Name == c.Name {
			c.WithJudges(builtIn.Judges())
		}
	}
	return c, nil
}

// courseJobs returns a job for each lab. A course's documents are found and
// checked like any others.
func (s *Session) courseJobs(c *course.Course) []job {
	var jobs []job
	for _, l := range c.Labs {
		jobs = append(jobs, job{
			name: c.ID(l.Name), waits: true,
			run: func(ctx context.Context) result.Case { return s.RunLab(ctx, c, l, LabOptions{}) },
		})
	}
	return jobs
}
