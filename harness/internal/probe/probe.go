// Package probe holds a real web app to the claims of the course on sessions. The
// app is a black box: it is started behind a proxy, spoken to in HTTP on loopback,
// and watched and steered in Redis.
package probe

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"

	"github.com/rehearse/rehearse/harness/internal/config"
	"github.com/rehearse/rehearse/harness/internal/proxy"
	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/result"
)

// course is the built-in one whose claims are checked.
const course = "sessions"

// App is how to start the app.
type App struct {
	Command []string
	Dir     string
	// Env is added to the environment.
	Env []string
	// Log receives news of a slow start.
	Log func(message string)
	// OneFailure ends the run at the first check that fails, as a student's grade does.
	OneFailure bool
}

// RunFile is Run for the app that a probe.toml starts, if the configuration allows its program.
func RunFile(ctx context.Context, pool *server.Pool, spec *Spec, settings config.Config, log func(string)) (result.Case, error) {
	if len(spec.Run) == 0 {
		return result.Case{}, spec.errorAt("run", `run is missing; write it as run = ["node", "app.mjs"]`)
	}
	if slices.Contains(settings.Allow, spec.Run[0]) {
		return Run(ctx, pool, spec, App{Command: spec.Run, Dir: filepath.Dir(spec.file), Log: log})
	}
	verdict := result.Check{
		File: spec.file, Line: spec.lineOf("run"), Title: "run: the app may be started",
		Hint: fmt.Sprintf("if you trust it, add allow = [%q]; --config names another file", spec.Run[0]),
	}
	verdict.Excuse(result.Excuse{Category: result.Program, Reason: fmt.Sprintf("the app runs %q, which the %s in force does not allow", spec.Run[0], config.Name)})
	return result.Case{Checks: []result.Check{verdict}}, nil
}

// Run probes an app on a server from the pool. The case is left for the caller
// to name. An error that is the app's doing is a *Problem.
func Run(ctx context.Context, pool *server.Pool, spec *Spec, app App) (out result.Case, err error) {
	if err := run(ctx, pool, &prober{spec: spec, app: app, client: newClient()}, &out); err != nil {
		return result.Case{}, err
	}
	return out, nil
}

// prober is one run. Its first failure ends its context, after which every request
// fails at once and no verdict counts. So the checks read as stories, without errors.
type prober struct {
	ctx    context.Context
	fail   context.CancelCauseFunc
	spec   *Spec
	app    App
	lease  *server.Server
	client *http.Client
	keys   *keyspace
	stage  *stage

	first *instance
	// second is nil, with the reason, if it did not start.
	second        *instance
	secondFailure error

	layout *layout
	early  agedVisit
	// issued holds the cookies of every login.
	issued []jar
	// scene is the stage's mark at which the current story began.
	scene int
}

func (p *prober) failed() bool { return p.ctx.Err() != nil }

func run(ctx context.Context, pool *server.Pool, p *prober, out *result.Case) (err error) {
	if p.lease, err = pool.Acquire(ctx); err != nil {
		return err
	}
	defer p.lease.Discard() // an app can do anything to a server
	p.ctx, p.fail = context.WithCancelCause(ctx)
	defer p.fail(nil)
	link, err := proxy.Dial(p.ctx, p.lease)
	if err != nil {
		return err
	}
	p.keys = &keyspace{link: link, fail: p.fail}
	p.stage = &stage{keys: p.keys}

	if err := p.startInstances(); err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	defer func() {
		if p.first.stop(); p.second != nil {
			p.second.stop()
		}
		out.Output = p.first.log
	}()
	p.stage.beginRecording()
	if p.layout = p.learn(); !p.failed() {
		p.early = p.logInEarly()
		p.runChecks(out)
	}
	return context.Cause(p.ctx)
}

func (p *prober) runChecks(out *result.Case) {
	verdicts, scenes := map[string]result.Check{}, map[string][]moment{}
	// The one that needs time to pass goes last.
	order := slices.Clone(checks)
	sliding := slices.IndexFunc(order, func(c check) bool { return c.name == "sliding" })
	for _, c := range append(slices.Delete(order, sliding, sliding+1), checks[sliding]) {
		if p.failed() {
			return
		}
		verdicts[c.name] = p.verdict(c, verdicts[c.needs])
		if scenes[c.name] = p.stage.since(p.scene); p.app.OneFailure && verdicts[c.name].Status == result.Fail {
			out.Notes = append(out.Notes, fmt.Sprintf("stopped at check %d of %d", len(verdicts), len(checks)))
			break
		}
	}
	var events []result.Event
	for _, c := range checks {
		verdict, tried := verdicts[c.name]
		if tried {
			out.Checks = append(out.Checks, verdict)
		}
		if verdict.Status == result.Fail {
			events = p.layout.appendScene(events, "what fails "+c.name, scenes[c.name])
		}
	}
	if events != nil {
		out.Timeline = &result.Timeline{Events: events}
	}
}

func (p *prober) verdict(c check, needed result.Check) result.Check {
	verdict := result.Check{File: p.spec.file, Line: p.spec.lineOf(c.key), Title: c.name + ": " + c.holds, Claim: course + "/" + c.claim, Status: result.Pass}
	if p.spec.skips(c.name) {
		verdict.Status, verdict.Reason = result.Skipped, "it is listed in skip"
		return verdict
	}
	found := finding{reason: "mend " + c.needs + " first", unverified: result.AfterFailure}
	if needed.Status != result.Fail {
		found = c.run(p)
	}
	switch {
	case found.unverified != "":
		verdict.Excuse(result.Excuse{Category: found.unverified, Reason: found.reason})
	case found.reason != "":
		verdict.Status, verdict.Reason, verdict.Varies = result.Fail, found.reason, true
		verdict.Hint = fmt.Sprintf("%s\nthe lesson: rehearse lab run %s/%s", found.remedy, course, c.lab)
	}
	return verdict
}
