package page

import (
	"context"
	"slices"
	"time"

	"github.com/rehearse/rehearse/harness/internal/config"
	"github.com/rehearse/rehearse/harness/internal/match"
	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/replay"
	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

// The defaults of typing_delay and step_timeout.
const (
	defaultTypingDelay = 30 * time.Second
	defaultStepTimeout = 10 * time.Second
)

// A Checker replays pages on the servers of a pool, and judges them.
type Checker struct {
	Pool   *server.Pool
	Config config.Config
}

// Verdict is what was found of a page.
type Verdict struct {
	// Steps are the page's own, with any set-up that it needs. Checks, Seen and
	// the keys of Fixes go with them.
	Steps []transcript.Step
	Seen  []observe.Observation
	match.Judgement
	LeftAlone []result.Omission
}

// Purpose is what a verdict is wanted for.
type Purpose uint8

// The purposes.
const (
	ToCheck Purpose = iota
	ToMend
	ToAudit
)

// ReplayOptions says how the configuration has documents replayed.
func (s Checker) ReplayOptions() replay.Options {
	c := s.Config
	options := replay.Options{StepTimeout: defaultStepTimeout, TypingDelay: defaultTypingDelay}
	if c.StepTimeout != nil && c.StepTimeout.Duration > 0 {
		options.StepTimeout = c.StepTimeout.Duration
	}
	if c.TypingDelay != nil {
		options.TypingDelay = c.TypingDelay.Duration
	}
	return options
}

// Judge gives each step of a page its verdict. A page that is true as it stands is replayed once.
func (s Checker) Judge(ctx context.Context, p *Page, purpose Purpose) (Verdict, error) {
	if p.Err != nil {
		return Verdict{}, p.Err
	}
	if len(p.Steps) == 0 {
		return Verdict{LeftAlone: p.LeftAlone}, nil
	}
	return s.inquire(ctx, p, purpose).conclude()
}

func (s Checker) inquire(ctx context.Context, p *Page, purpose Purpose) *inquiry {
	q := &inquiry{ctx: ctx, pool: s.Pool, page: p, replaying: s.ReplayOptions()}
	q.isolation, _ = s.Config.RuleFor(p.Name)
	q.judging = match.Options{File: p.Name, Casual: p.Casual(), Mend: purpose == ToMend, Audit: purpose == ToAudit}
	q.use(p.Page)
	return q
}

// CaseOf reports a verdict that was begun at start.
func (s Checker) CaseOf(p *Page, v Verdict, err error, start time.Time) result.Case {
	c := result.Case{Kind: result.Transcript, Name: p.Name, Checks: v.Checks, LeftAlone: slices.Concat(v.LeftAlone, p.UnrunSamples), Seconds: time.Since(start).Seconds()}
	if err != nil {
		c.Error = s.Pool.Redact(Located(p.Name, err))
	}
	return c
}

// CheckDocument is Check for a document that is not yet parsed.
func (s Checker) CheckDocument(ctx context.Context, name string, content []byte) result.Case {
	return s.Check(ctx, Read(name, content, transcript.Options{Include: IncludeBeside(name)}))
}

// Check reports the verdict on a page.
func (s Checker) Check(ctx context.Context, p *Page) result.Case {
	start := time.Now()
	v, err := s.Judge(ctx, p, ToCheck)
	return s.CaseOf(p, v, err, start)
}
