package harness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/match"
	"github.com/rehearse/rehearse/harness/internal/replay"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

// The defaults of typing_delay and step_timeout.
const (
	defaultTypingDelay = 30 * time.Second
	defaultStepTimeout = 10 * time.Second
)

// A page is a document with its steps, or the reason why it has none.
type page struct {
	name    string
	content []byte
	reading transcript.Options
	// onDisk is false for stdin and for what is built in.
	onDisk bool

	doc *document.Document
	*transcript.Page
	err error
}

func readPage(name string, content []byte, reading transcript.Options) *page {
	p := &page{name: name, content: content, reading: reading, Page: &transcript.Page{}}
	format, _ := document.FormatOf(name)
	if p.doc, p.err = document.Parse(format, content); p.err == nil {
		p.Page, p.err = transcript.Read(p.doc, reading)
	}
	return p
}

// readLimited reads a document, and refuses one past the limit without holding it all.
func readLimited(from io.Reader, size int64) ([]byte, error) {
	if size > document.MaxFileSize {
		return nil, document.ErrTooLarge
	}
	content := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := content.ReadFrom(io.LimitReader(from, document.MaxFileSize+1)); err != nil {
		return nil, err
	}
	return content.Bytes(), nil
}

func readFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // only read
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return readLimited(file, info.Size())
}

// includeBeside loads the files that a document on disk names.
func includeBeside(name string) transcript.Include {
	return func(included string) ([]byte, transcript.Include, error) {
		file := filepath.Join(filepath.Dir(name), filepath.FromSlash(included))
		content, err := readFile(file)
		return content, includeBeside(file), err
	}
}

func includeWithin(fsys fs.FS, name string) transcript.Include {
	return func(included string) ([]byte, transcript.Include, error) {
		file := path.Join(path.Dir(name), included)
		content, err := fs.ReadFile(fsys, file)
		return content, includeWithin(fsys, file), err
	}
}

// located leads an error with its file and line.
func located(name string, err error) string {
	if at, ok := errors.AsType[*document.Error](err); ok {
		return fmt.Sprintf("%s:%d: %s", name, at.Line, at.Message)
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Sprintf("%s: %v", name, err)
}

// Transcript is one block of commands in a document.
type Transcript struct {
	FirstLine, LastLine int
	Commands            []Command
}

// Command is one command of a transcript, without its prompt.
type Command struct {
	Line int
	Text string
}

// Transcripts returns the transcripts in a document, whose name gives its format.
func Transcripts(name string, content []byte) ([]Transcript, error) {
	p := readPage(name, content, transcript.Options{Include: includeBeside(name)})
	if p.err != nil {
		return nil, errors.New(located(name, p.err))
	}
	var found []Transcript
	group := int32(-1)
	for _, step := range p.Steps {
		if step.Block == nil {
			continue
		}
		if step.Group != group {
			found, group = append(found, Transcript{FirstLine: step.Line}), step.Group
		}
		t := &found[len(found)-1]
		if t.LastLine = step.End.Number; len(step.Shown) > 0 {
			t.LastLine = step.Shown[len(step.Shown)-1].Number
		}
		if step.Action != transcript.Listen {
			t.Commands = append(t.Commands, Command{step.Line, step.Text})
		}
	}
	return found, nil
}

// CheckDocument replays one document, whose name gives its format.
func (s *Session) CheckDocument(ctx context.Context, name string, content []byte) result.Case {
	return s.checkPage(ctx, readPage(name, content, transcript.Options{Include: includeBeside(name)}))
}

// trial is one replay of a page, judged.
type trial struct {
	match.Judgement
	seen []replay.Observation
}

func (c Config) replayOptions(name string) replay.Options {
	options := replay.Options{StepTimeout: defaultStepTimeout, TypingDelay: defaultTypingDelay, Bind: match.Bind}
	if c.StepTimeout != nil && c.StepTimeout.Duration > 0 {
		options.StepTimeout = c.StepTimeout.Duration
	}
	if c.TypingDelay != nil {
		options.TypingDelay = c.TypingDelay.Duration
	}
	for _, rule := range c.Files {
		if c.matches(rule.Glob, name) {
			options.IsolateBlocks = rule.Isolate == IsolateBlock
		}
	}
	return options
}

func (s *Session) try(ctx context.Context, p *page, options replay.Options, audit bool) (trial, error) {
	if p.err != nil {
		return trial{}, p.err
	}
	seen, err := replay.Run(ctx, s.pool, p.Page, options)
	if err != nil {
		return trial{}, err
	}
	return trial{seen: seen, Judgement: match.Judge(p.Page, seen, match.Options{
		File: p.name, Server: s.Server(), Now: time.Now(), TypingDelay: options.TypingDelay, Audit: audit,
	})}, nil
}

// caseOf reports a trial that began at start.
func (s *Session) caseOf(p *page, t trial, err error, start time.Time) result.Case {
	c := result.Case{Kind: result.Transcript, Name: p.name, Checks: t.Checks, Seconds: time.Since(start).Seconds()}
	if err != nil {
		c.Error = s.pool.Redact(located(p.name, err))
	}
	return c
}

func (s *Session) checkPage(ctx context.Context, p *page) result.Case {
	start, options := time.Now(), s.opts.Config.replayOptions(p.name)
	t, err := s.try(ctx, p, options, false)
	if err == nil && !options.IsolateBlocks && mayAssumeEmptyBlocks(p, t) {
		s.offerIsolation(ctx, p, t, options)
	}
	return s.caseOf(p, t, err, start)
}

func isFail(c result.Check) bool { return c.Status == result.Fail }

// mayAssumeEmptyBlocks reports whether a second replay, with each block on an
// empty server, is worth its time.
func mayAssumeEmptyBlocks(p *page, t trial) bool {
	first := slices.IndexFunc(t.Checks, isFail)
	return first >= 0 && p.Steps[first].Group > 0 && p.Steps[first].Command != command.Unknown && !t.Broken && !p.waits()
}

func (p *page) waits() bool {
	return slices.ContainsFunc(p.Steps, func(step transcript.Step) bool { return step.Wait > 0 })
}

func (s *Session) offerIsolation(ctx context.Context, p *page, t trial, options replay.Options) {
	options.IsolateBlocks = true
	isolated, err := s.try(ctx, p, options, false)
	if err != nil || isolated.Broken || slices.ContainsFunc(isolated.Checks, isFail) {
		return
	}
	t.Checks[slices.IndexFunc(t.Checks, isFail)].Hint = fmt.Sprintf(
		`the page holds if each block starts empty; if that is meant, add [[files]] to %s with glob = %q and isolate = "block"`, ConfigName, filepath.ToSlash(p.name))
}
