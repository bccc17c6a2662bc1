// Package labrun takes a lab, or an @run block, to its verdict on a clean server.
package labrun

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/internal/claims"
	"github.com/rehearse/rehearse/harness/internal/config"
	"github.com/rehearse/rehearse/harness/internal/golden"
	"github.com/rehearse/rehearse/harness/internal/program"
	"github.com/rehearse/rehearse/harness/internal/require"
	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/lab"
	"github.com/rehearse/rehearse/harness/result"
)

// maxLabRuns is the first run of a lab and two more after missed windows.
const maxLabRuns = 3

// A Runner runs labs on the servers of a pool.
type Runner struct {
	Pool   *server.Pool
	Config config.Config
	// Log receives news of slow preparations.
	Log func(message string)
}

// Options shape one run of a lab. The callbacks may come from different
// goroutines, and must not block for long.
type Options struct {
	// Variant names a broken variant to run in place of the lab.
	Variant string
	// Stdout receives the lab's output as it is printed. A rerun does not
	// repeat what it has already received.
	Stdout io.Writer
	// Observe is told of each timeline event as it happens.
	Observe func(result.Event)
	// Rerun is told that a window was missed, and that the timeline starts again.
	Rerun func(reason string)
}

// Lab runs a lab on a clean server, and holds its output against its golden
// file. Cancelling ctx ends the lab and frees the server.
func (s Runner) Lab(ctx context.Context, c *course.Course, l course.Lab, opts Options) result.Case {
	run := &labRun{
		Runner: s, course: c, lab: l, opts: opts,
		name: c.ID(l.Name), file: c.Path(course.ManifestName), dir: c.Dir,
	}
	for _, id := range l.Claims {
		run.claims = append(run.claims, claims.Qualify(c, id))
	}
	if _, known := l.Variant(opts.Variant); !known && opts.Variant != "" {
		return run.broken(fmt.Errorf("there is no variant %q", opts.Variant))
	}
	if l.Func == nil && !slices.Contains(s.Config.Allow, l.Run[0]) {
		run.forbidden = result.Check{
			Reason: fmt.Sprintf("the lab runs %q, which the %s in force does not allow", l.Run[0], config.Name),
			Hint:   fmt.Sprintf("if you trust the course, add allow = [%q]; --config names another file", l.Run[0]),
		}
	}
	var err error
	if run.golden, run.hasGolden, err = readGolden(c, l); err != nil {
		return run.broken(err)
	}
	return run.toVerdict(ctx)
}

// labRun is a lab, or an @run block, on its way to a verdict.
type labRun struct {
	Runner
	course *course.Course // nil for a block
	lab    course.Lab
	opts   Options

	name      string
	file      string // where it is declared, on lab.Line
	claims    []string
	golden    golden.Golden
	hasGolden bool

	// dir is where a program runs, and code is the text of a block.
	dir, code string
	// forbidden has a Reason when the configuration does not let the program run.
	forbidden result.Check
}

func (r *labRun) toVerdict(ctx context.Context) result.Case {
	if verdict, held := r.obstacle(); held {
		return r.notRun(verdict)
	}
	started := time.Now()
	out := r.untilInTime(ctx)
	out.Seconds = time.Since(started).Seconds()
	if r.lab.Func == nil {
		r.hidePassword(&out)
	}
	return out
}

// passwordHidden is the note on a case whose Output is not quite what was printed.
const passwordHidden = "the output holds the server's password, which is hidden"

// hidePassword comes after the verdict, so that a password which happens to be
// a word of the golden file fails nothing.
func (s Runner) hidePassword(out *result.Case) {
	if hidden := s.Pool.Redact(out.Output); hidden != out.Output {
		out.Output, out.Notes = hidden, append(out.Notes, passwordHidden)
	}
	for i := range out.Checks {
		if check := &out.Checks[i]; check.Status != result.Pass {
			check.Got = s.Pool.Redact(check.Got)
		}
	}
}

// obstacle says why the lab cannot run on this pool, if it cannot.
func (r *labRun) obstacle() (verdict result.Check, held bool) {
	server := r.Pool.Info()
	for _, text := range r.lab.Requires {
		// What does not parse is "postgres" or "own-server": Load saw to that.
		if versions, err := require.Parse(text); err == nil && versions.Lacking(server) != "" {
			reason := fmt.Sprintf("requires %s, and this is %s %s", text, server.Name, server.Version)
			return result.Check{Status: result.Skipped, Reason: reason, Needs: versions.Lacking(server)}, true
		}
	}
	verdict = r.forbidden
	verdict.Category = result.Program
	if r.lab.Needs(course.RequiresOwnServer) && r.Pool.Borrowed() {
		verdict = result.Check{Category: result.Unsafe, Reason: "the lab restarts or reconfigures its server, which is never done to one given by URL"}
	}
	verdict.Status = result.Unverified
	return verdict, verdict.Reason != ""
}

// untilInTime runs the lab again while it misses a window and has failed nothing.
func (r *labRun) untilInTime(ctx context.Context) result.Case {
	var notes []string
	stdout := &resumingWriter{w: r.opts.Stdout}
	for runs := 1; ; runs++ {
		stdout.rewind()
		outcome := r.execute(ctx, stdout)
		if errors.Is(outcome.Err, errNoPostgres) {
			return r.notRun(result.Check{Status: result.Skipped, Reason: outcome.Err.Error(), Needs: "PostgreSQL"})
		}
		if why, excused := program.Excuse(outcome.Err); excused && r.course == nil {
			return r.notRun(result.Check{Status: result.Unverified, Category: why.Category, Reason: why.Reason})
		}
		out := r.judge(outcome)
		missed, late := errors.AsType[*lab.MissedWindow](outcome.Err)
		if !late || runs == maxLabRuns || r.failed(out) || ctx.Err() != nil {
			out.Notes = notes
			return out
		}
		note := fmt.Sprintf("run %d was repeated: %s:%d: %v", runs, r.source(missed.File), missed.Line, missed)
		notes = append(notes, note)
		if r.opts.Rerun != nil {
			r.opts.Rerun(note)
		}
	}
}

// failed reports whether the run has its verdict. A broken variant is run for
// the sake of one check, so only that one counts.
func (r *labRun) failed(out result.Case) bool {
	variant, _ := r.lab.Variant(r.opts.Variant)
	_, failed := firstCheck(out, variant.Fails, result.Fail)
	return failed
}

var errLabTimeLimit = errors.New("the lab did not end within its time limit")

// execute runs the lab once, on servers of its own.
func (r *labRun) execute(ctx context.Context, stdout io.Writer) lab.Outcome {
	if r.lab.Func == nil {
		if err := programSlots.Acquire(ctx, 1); err != nil {
			return lab.Outcome{Err: err}
		}
		defer programSlots.Release(1)
	}
	env := lab.Env{Variant: r.opts.Variant, Stdout: stdout, Observe: r.opts.Observe}
	if r.lab.Needs(course.RequiresPostgres) {
		url, release, err := r.postgresFor(ctx)
		if err != nil {
			return lab.Outcome{Err: err}
		}
		defer release()
		env.PostgresURL = url
	}
	server, err := r.Pool.Acquire(ctx)
	if err != nil {
		return lab.Outcome{Err: err}
	}
	// A lab can do anything to its server, so none is used twice.
	defer server.Discard()
	env.RedisURL = server.URL()
	if r.lab.Needs(course.RequiresOwnServer) {
		env.Restart = server.Restart
	}

	if r.lab.Func == nil {
		return r.executeProgram(ctx, env, server)
	}
	limited, cancel := context.WithTimeout(ctx, r.lab.Timeout.Duration)
	defer cancel()
	outcome := lab.Execute(limited, r.lab.Func, env)
	if outcome.Err != nil && limited.Err() != nil && ctx.Err() == nil {
		outcome.Err = fmt.Errorf("%w of %s", errLabTimeLimit, lab.Spell(r.lab.Timeout.Duration))
	}
	for i := range outcome.Checks {
		outcome.Checks[i].File = r.source(outcome.Checks[i].File)
	}
	return outcome
}

// source turns the path at which a Go file was compiled into its place in the course.
func (r *labRun) source(compiled string) string {
	folder := "/" + r.course.Name + "/"
	if i := strings.LastIndex(compiled, folder); i >= 0 {
		return r.course.Path(compiled[i+len(folder):])
	}
	return r.course.Path(path.Join(r.lab.Name, path.Base(compiled)))
}

// resumingWriter passes on the output of several runs of one lab as if it came
// from one, by leaving out what a rerun prints a second time.
type resumingWriter struct {
	w      io.Writer
	passed []byte
	at     int
}

func (w *resumingWriter) rewind() { w.at = 0 }

func (w *resumingWriter) Write(p []byte) (int, error) {
	if w.w == nil {
		return len(p), nil
	}
	fresh := p
	if seen := min(len(p), len(w.passed)-w.at); bytes.Equal(p[:seen], w.passed[w.at:w.at+seen]) {
		fresh, w.at = p[seen:], w.at+seen
	}
	if len(fresh) == 0 {
		return len(p), nil
	}
	w.passed = append(w.passed[:w.at], fresh...)
	w.at = len(w.passed)
	_, err := w.w.Write(fresh)
	return len(p), err
}
