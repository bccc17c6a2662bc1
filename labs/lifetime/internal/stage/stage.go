// Package stage is what the lifetime labs share: it starts gateways on the
// lab's Redis, signs users in, and turns the story's hours into real time.
// Every duration that a lab hands it is the story's.
package stage

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness/lab"
	"github.com/rehearse/rehearse/labs/lifetime/gateway"
)

// Stage is one run of a lab.
type Stage struct {
	// Real is how long a duration of the story really takes.
	Real func(story time.Duration) time.Duration

	ctx context.Context
	t   *lab.T
}

// Unscaled is for a lab that inspects and seeds, and does not wait.
func Unscaled(ctx context.Context, t *lab.T) *Stage {
	t.Println("clock: unscaled")
	return &Stage{ctx: ctx, t: t, Real: func(story time.Duration) time.Duration { return story }}
}

// Scaled is for a lab in which story takes actual.
func Scaled(ctx context.Context, t *lab.T, story, actual time.Duration) *Stage {
	return &Stage{ctx: ctx, t: t, Real: t.Scale(story, actual).Real}
}

// Config is the gateway's default, but for access tokens that outlast any
// story: on a fast clock, one good for an hour could expire on its way.
func Config() gateway.Config {
	config := gateway.Defaults()
	config.TokenLifetime = 3650 * lab.Day
	return config
}

// System is a running gateway.
type System struct {
	*gateway.System
	name  string
	stage *Stage
}

// Start runs a gateway with these bugs until the lab ends. Its keys begin with
// its name. A variant that is named after a bug flips that switch in every
// system, so the fixed ones get the bug and the broken ones lose it.
func (s *Stage) Start(name string, config gateway.Config, bugs ...gateway.Bug) *System {
	return s.StartWith(name, gateway.Options{Config: config}, bugs...)
}

// StartWith is Start for a lab that needs more of the options.
func (s *Stage) StartWith(name string, opts gateway.Options, bugs ...gateway.Bug) *System {
	flipped := gateway.Bug(s.t.Variant())
	opts.Faults = gateway.Faults{Constant: s.Real(720 * time.Hour), Unremembered: s.Real(8 * time.Hour)}
	for _, bug := range gateway.Bugs() {
		if slices.Contains(bugs, bug) != (bug == flipped) {
			opts.Faults.Bugs = append(opts.Faults.Bugs, bug)
		}
	}
	opts.Prefix, opts.Config = name+":", s.realConfig(opts.Config)
	if opts.Redis == nil {
		opts.Redis = s.t.NewClient(func(o *redis.Options) { o.ReadTimeout = -1 }) // slowness is for windows to judge
	}
	system, err := gateway.Start(s.ctx, opts)
	if err != nil {
		s.t.Must(err)
		panic(err) // there is no system to go on with; the lab reports the error above
	}
	return &System{System: system, name: name, stage: s}
}

// Reconfigure changes the settings under the sessions that exist.
func (s *System) Reconfigure(config gateway.Config) {
	s.stage.t.Must(s.System.Reconfigure(s.stage.realConfig(config)))
}

func (s *Stage) realConfig(c gateway.Config) gateway.Config {
	for _, d := range []*time.Duration{&c.Lifetime, &c.Idle, &c.Cap, &c.StampEvery, &c.CacheFor, &c.TokenLifetime} {
		*d = s.Real(*d)
	}
	return c
}

// Heading starts a part of the output.
func (s *Stage) Heading(text string) { s.t.Printf("\n%s\n", text) }

// Waited prints what was seen after real time passed, and checks it.
func (s *Stage) Waited(claim, title string, got any, want string) {
	s.t.Helper()
	s.t.Waited(claim, title, s.show(title, got), want)
}

// Inspected is Waited for something that was read without waiting.
func (s *Stage) Inspected(claim, title string, got any, want string) {
	s.t.Helper()
	s.t.Inspected(claim, title, s.show(title, got), want)
}

// Seeded is Waited for state that was written as if time had passed.
func (s *Stage) Seeded(claim, title string, got any, want string) {
	s.t.Helper()
	s.t.Seeded(claim, title, s.show(title, got), want)
}

func (s *Stage) show(title string, got any) string {
	s.t.Printf("  %-54s %v\n", title, got)
	return fmt.Sprint(got)
}
