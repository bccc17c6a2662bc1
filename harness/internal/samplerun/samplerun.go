// Package samplerun takes a sample in client code to its verdict on a clean server.
//
// A result that differs from what the sample printed may be another of the
// server's choices. The sample then runs again, with the server steered to that
// choice if its rule allows it, and must print just what the page states.
package samplerun

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/internal/config"
	"github.com/rehearse/rehearse/harness/internal/program"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/sample"
	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/result"
)

// mostRuns bounds the runs of one sample: a steered choice can bring others to light.
const mostRuns = 5

// A Runner runs samples on the servers of a pool.
type Runner struct {
	Pool   *server.Pool
	Config config.Config
	// TypingDelay is the longest pause between two entries of a session.
	TypingDelay time.Duration
}

// A Verdict is a sample's case, with what a rewrite needs to know of each failing claim.
type Verdict struct {
	Case result.Case
	// Checks gives the index of each claim's check, by the claim's. A remark has none.
	Checks map[int]int
	Fixes  map[int]Fix
}

// A Fix is the true text for a claim, or why none should be written.
type Fix struct{ Text, Refusal string }

type job struct {
	Runner
	*sample.Sample
	command []string
	file    *program.File
	limit   time.Duration
}

// socketPath is an address that a network of the sample's own does not shut out.
var socketPath = compiled(`^(?:\w+\+)?unix:|^/\S*\.sock(?:et)?$`)

// Judge gives each result that a sample states its verdict.
func (r Runner) Judge(ctx context.Context, s *sample.Sample) (v Verdict) {
	start := time.Now()
	j := &job{
		Runner: r, Sample: s, command: r.Config.Runner(s.Tag), limit: course.DefaultTimeout,
		file: &program.File{Name: "main." + s.Language, Dir: filepath.Dir(s.File), Root: r.Config.Root()},
	}
	defer j.file.Remove()
	defer func() { v.Case.Kind, v.Case.Name, v.Case.Seconds = result.Sample, s.Name, time.Since(start).Seconds() }()
	if text, line := s.Timeout(); text != "" {
		var limit course.Timeout
		if err := limit.UnmarshalText([]byte(text)); err != nil {
			return Verdict{Case: result.Case{Error: fmt.Sprintf("%s:%d: %v", s.File, line, err)}}
		}
		j.limit = limit.Duration
	}
	if j.command == nil {
		return j.notRun(result.Excuse{Category: result.Program, Reason: fmt.Sprintf("the %s in force has no runner for %q", config.Name, s.Language)},
			fmt.Sprintf("add [runners] with %s = [\"PROGRAM\", \"ARG\"]", s.Language))
	}
	if slices.ContainsFunc(s.Strings(1, len(s.Lines)), socketPath().MatchString) {
		return j.notRun(result.Excuse{Category: result.Unsafe, Reason: "it was not run: it names a Unix socket, where your own Redis may listen"}, "")
	}
	readings, err := j.untilSettled(ctx)
	if why, excused := program.Excuse(err); excused {
		return j.notRun(why, "")
	} else if err != nil {
		return Verdict{Case: result.Case{Error: r.Pool.Redact(fmt.Sprintf("%s:%d: %v", s.File, s.LineAt(1), err))}}
	}
	return j.conclude(readings)
}

// untilSettled runs a sample that is true as it stands once. Any other runs until
// two runs under the same wishes have shown what is left to chance.
func (j *job) untilSettled(ctx context.Context) (readings []*reading, err error) {
	var wishes, before map[callID]reply.Value
	for len(readings) < mostRuns {
		ran, err := j.execute(ctx, wishes)
		if err != nil {
			return nil, err
		}
		now := read(j.Sample, ran)
		readings = append(readings, now)
		if !slices.ContainsFunc(now.findings, finding.isOpen) {
			break
		}
		next := now.wishes(wishes)
		if same := maps.EqualFunc[map[callID]reply.Value, map[callID]reply.Value]; len(readings) > 1 && same(next, wishes, sameValue) &&
			(same(wishes, before, sameValue) || !now.differsFrom(readings[len(readings)-2])) {
			break
		}
		before, wishes = wishes, next
	}
	return readings, nil
}

func sameValue(a, b reply.Value) bool { return reflect.DeepEqual(a, b) }

// notRun gives the excuse to each result that is surely one, or else to the sample.
func (j *job) notRun(why result.Excuse, hint string) (v Verdict) {
	for i := range j.Claims {
		if c := &j.Claims[i]; isSurelyStated(c) {
			v.Case.Checks = append(v.Case.Checks, j.checkOf(c))
		}
	}
	if v.Case.Checks == nil {
		v.Case.Checks = []result.Check{j.checkOfWhole()}
	}
	for i := range v.Case.Checks {
		check := &v.Case.Checks[i]
		if check.Excuse(why); i == 0 {
			check.Hint = hint
		} else {
			check.Cause = v.Case.Checks[0].Line
		}
	}
	return v
}
