package grade

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/internal/probe"
	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/judge"
	"github.com/rehearse/rehearse/harness/result"
)

func probeOf(c *course.Course, e course.Exercise) (*probe.Spec, error) {
	file := e.File(course.ProbeName)
	content, err := fs.ReadFile(c.FS, file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Dir, err)
	}
	return probe.Parse(c.Path(file), content)
}

// probeApp grades a program that is a web app.
func (s Submission) probeApp(ctx context.Context, pool *server.Pool, built executable, out *result.Case) error {
	app := probe.App{Command: built.command, Dir: built.dir, Env: built.pythonVariables(), Log: s.Log, OneFailure: true}
	probed, err := probe.Run(ctx, pool, s.Probe, app)
	if problem, ok := errors.AsType[*probe.Problem](err); ok && ctx.Err() == nil {
		out.Checks = append(out.Checks, failed(result.Check{File: built.file, Line: 1, Title: "works"}, &judge.Mistake{Message: problem.Message}))
		return nil
	} else if err != nil {
		return err
	}
	for i := range probed.Checks {
		probed.Checks[i].File, probed.Checks[i].Line = built.file, 1
	}
	*out = probed
	return nil
}
