package page

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/config"
	"github.com/rehearse/rehearse/harness/internal/match"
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

// Trial is one replay of a page, judged.
type Trial struct {
	match.Judgement
	Seen []replay.Observation
}

// ReplayOptions says how the configuration has a document replayed.
func (s Checker) ReplayOptions(name string) replay.Options {
	c := s.Config
	options := replay.Options{StepTimeout: defaultStepTimeout, TypingDelay: defaultTypingDelay, Bind: match.Bind}
	if c.StepTimeout != nil && c.StepTimeout.Duration > 0 {
		options.StepTimeout = c.StepTimeout.Duration
	}
	if c.TypingDelay != nil {
		options.TypingDelay = c.TypingDelay.Duration
	}
	for _, rule := range c.Files {
		if c.Matches(rule.Glob, name) {
			options.IsolateBlocks = rule.Isolate == config.IsolateBlock
		}
	}
	return options
}

// Try replays a page once, and judges it.
func (s Checker) Try(ctx context.Context, p *Page, options replay.Options, audit bool) (Trial, error) {
	if p.Err != nil {
		return Trial{}, p.Err
	}
	seen, err := replay.Run(ctx, s.Pool, p.Page, options)
	if err != nil {
		return Trial{}, err
	}
	return Trial{Seen: seen, Judgement: match.Judge(p.Page, seen, match.Options{
		File: p.Name, Server: s.Pool.Info(), Now: time.Now(), TypingDelay: options.TypingDelay, Audit: audit,
	})}, nil
}

// CaseOf reports a trial that began at start.
func (s Checker) CaseOf(p *Page, t Trial, err error, start time.Time) result.Case {
	c := result.Case{Kind: result.Transcript, Name: p.Name, Checks: t.Checks, Seconds: time.Since(start).Seconds()}
	if err != nil {
		c.Error = s.Pool.Redact(Located(p.Name, err))
	}
	return c
}

// CheckDocument is Check for a document that is not yet parsed.
func (s Checker) CheckDocument(ctx context.Context, name string, content []byte) result.Case {
	return s.Check(ctx, Read(name, content, transcript.Options{Include: IncludeBeside(name)}))
}

// Check gives each step of a page its verdict.
func (s Checker) Check(ctx context.Context, p *Page) result.Case {
	start, options := time.Now(), s.ReplayOptions(p.Name)
	t, err := s.Try(ctx, p, options, false)
	if err == nil && !options.IsolateBlocks && mayAssumeEmptyBlocks(p, t) {
		s.offerIsolation(ctx, p, t, options)
	}
	return s.CaseOf(p, t, err, start)
}

func isFail(c result.Check) bool { return c.Status == result.Fail }

// mayAssumeEmptyBlocks reports whether a second replay, with each block on an
// empty server, is worth its time.
func mayAssumeEmptyBlocks(p *Page, t Trial) bool {
	first := slices.IndexFunc(t.Checks, isFail)
	return first >= 0 && p.Steps[first].Group > 0 && p.Steps[first].Command != command.Unknown && !t.Broken && !p.Waits()
}

func (s Checker) offerIsolation(ctx context.Context, p *Page, t Trial, options replay.Options) {
	options.IsolateBlocks = true
	isolated, err := s.Try(ctx, p, options, false)
	if err != nil || isolated.Broken || slices.ContainsFunc(isolated.Checks, isFail) {
		return
	}
	t.Checks[slices.IndexFunc(t.Checks, isFail)].Hint = fmt.Sprintf(
		`the page holds if each block starts empty; if that is meant, add [[files]] to %s with glob = %q and isolate = "block"`, config.Name, filepath.ToSlash(p.Name))
}
