// Package grade builds a student's program, talks to it over JSON lines, and
// watches what it does to Redis.
package grade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/judge"
	"github.com/rehearse/rehearse/harness/result"
)

// DefaultCallLimit is how long a program may take over one request.
const DefaultCallLimit = 5 * time.Second

// Submission is one exercise to grade.
type Submission struct {
	// Dir is the folder of the student's program.
	Dir string
	Examiner
	// Runner gives the command for a language other than Go and TypeScript, or
	// nil, which will do for Python. The main file takes the place of {file} in it, or else comes last.
	Runner    func(language string) []string
	CallLimit time.Duration
	// Log receives news of slow preparations.
	Log func(message string)
}

// Run grades a submission on a server from the pool. The case is left for the
// caller to name, and its checks cite claims by their bare ids.
func Run(ctx context.Context, pool *server.Pool, s Submission) (out result.Case) {
	out.Checks = []result.Check{}
	if err := s.run(ctx, pool, &out); err != nil {
		out.Error = err.Error()
	}
	return out
}

func (s Submission) run(ctx context.Context, pool *server.Pool, out *result.Case) error {
	built, err := build(ctx, s)
	defer built.remove()
	if mistake, ok := errors.AsType[*judge.Mistake](err); ok {
		out.Checks = append(out.Checks, failed(result.Check{File: built.file, Line: 1, Title: "builds"}, mistake))
		return nil
	} else if err != nil {
		return err
	}
	if s.Probe != nil {
		return s.probeApp(ctx, pool, built, out)
	}

	lease, err := pool.Acquire(ctx)
	if err != nil {
		return err
	}
	// A student can do anything to a server, so none is used twice.
	defer lease.Discard()
	bench, err := openBench(ctx, lease, built, cmp.Or(s.CallLimit, DefaultCallLimit))
	if errors.Is(err, errOldServer) {
		out.Checks = append(out.Checks, result.Check{
			File: built.file, Line: 1, Title: "can be graded", Status: result.Unverified, Category: result.Version, Reason: err.Error(), Needs: "7.4",
		})
		return nil
	} else if err != nil {
		return err
	}
	defer bench.close()

	t := &judge.T{Program: bench, Dice: judge.NewDice(built.seed())}
	var shown *judge.Call // the call whose log and timeline are reported
	defer func() {
		if shown != nil {
			out.Output, out.Timeline = shown.Log, timelineOf(shown)
		}
	}()
	for i, check := range s.Judge {
		verdict := result.Check{File: built.file, Line: 1, Title: check.Title, Claim: check.Claim, Status: result.Pass}
		err := check.Run(ctx, t)
		shown = cmp.Or(shown, bench.latest) // the first check has the plainest calls
		if mistake, ok := errors.AsType[*judge.Mistake](err); ok && ctx.Err() == nil {
			shown = cmp.Or(mistake.Call, bench.latest)
			out.Checks = append(out.Checks, failed(verdict, bench.explain(mistake)))
			if left := len(s.Judge) - i - 1; left > 0 {
				out.Notes = append(out.Notes, fmt.Sprintf("stopped at check %d of %d", i+1, len(s.Judge)))
			}
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: %w", filepath.Clean(s.Dir), cmp.Or(ctx.Err(), err))
		}
		out.Checks = append(out.Checks, verdict)
	}
	return nil
}

func failed(check result.Check, mistake *judge.Mistake) result.Check {
	check.Status, check.Reason, check.Want, check.Got = result.Fail, mistake.Message, mistake.Want, mistake.Got
	if mistake.File != "" {
		check.File, check.Line = mistake.File, mistake.Line
	}
	return check
}
