package harness

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/internal/probe"
	"github.com/rehearse/rehearse/harness/result"
)

// ProbeName is the file that tells Probe how to start an app and sign in to it.
const ProbeName = course.ProbeName

// ProbeTemplate returns a commented probe.toml to start from.
func ProbeTemplate() []byte { return probe.Template }

// Probe starts the web app that a probe.toml describes, on each server, and
// holds it to the claims of the course on sessions.
func Probe(ctx context.Context, file string, opts Options) (*result.Report, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	spec, err := probe.Parse(file, content)
	if err != nil {
		return nil, err
	}
	report := result.NewReport()
	for _, server := range opts.ServerSpecs() {
		started := time.Now()
		session, err := Open(ctx, server, opts)
		if err != nil {
			return nil, err
		}
		c, err := probe.RunFile(ctx, session.pool, spec, opts.Config, opts.log)
		if err != nil {
			c = result.Case{Checks: []result.Check{}, Error: session.pool.Redact(err.Error())}
		}
		c.Kind, c.Name, c.Seconds = result.Probe, file, time.Since(started).Seconds()
		report.Runs = append(report.Runs, result.Run{Server: session.Server(), Cases: []result.Case{c}, Seconds: c.Seconds})
		if err := errors.Join(ctx.Err(), session.Close()); err != nil {
			return nil, err
		}
	}
	return report, nil
}
