package rewrite

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/page"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

// Goal says which replies a rewrite is for.
type Goal int

// The goals of --update and of record.
const (
	MendFalse Goal = iota
	FillMissing
)

// mostRounds bounds the replays of one rewrite. A mended reply can steer the
// server elsewhere, so the page is replayed until it needs no more mending.
const mostRounds = 6

// pageRewrite is the work of rewriting one page in memory.
type pageRewrite struct {
	goal Goal
	// edited counts how often each step was rewritten.
	edited map[int]int
	// stuck steps would not pass when rewritten, and are left as they were.
	stuck map[int]bool
}

var errUnstable = errors.New("nothing was rewritten: the new replies would change how the page reads")

// rewritePage returns the page's case as it is, and the change to make, if any.
// Only content that has been replayed and found true is ever offered.
func rewritePage(ctx context.Context, s page.Checker, original *page.Page, goal Goal) (result.Case, *change) {
	start := time.Now()
	first, err := s.Try(ctx, original, s.ReplayOptions(original.Name), false)
	if err != nil {
		return s.CaseOf(original, first, err, start), nil
	}
	r := pageRewrite{goal: goal, stuck: map[int]bool{}}
	var final *page.Page
	var last page.Trial
	for settled := false; !settled && err == nil; {
		final, last, err = r.settle(ctx, s, original, first)
		settled = true
		for i := range r.edited {
			if err == nil && last.Checks[i].Status == result.Fail {
				r.stuck[i], settled = true, false
			}
		}
	}
	if err != nil || len(r.edited) == 0 {
		r.explainRefusals(original, first)
		return s.CaseOf(original, first, err, start), nil
	}
	r.explainRefusals(final, last)
	for i := range r.edited {
		last.Checks[i].Updated, last.Checks[i].Want, last.Checks[i].Got = true, first.Checks[i].Want, last.Checks[i].Want
	}
	return s.CaseOf(original, first, nil, start), &change{original.Name, original.Content, final.Content, []result.Case{s.CaseOf(final, last, nil, start)}}
}

func (r *pageRewrite) settle(ctx context.Context, s page.Checker, p *page.Page, t page.Trial) (*page.Page, page.Trial, error) {
	r.edited = map[int]int{}
	for range mostRounds {
		if t.Broken {
			clear(r.edited)
			break
		}
		edits := r.edits(p, t)
		if len(edits) == 0 {
			break
		}
		content, err := p.Doc.Splice(edits)
		if err != nil {
			return nil, t, err
		}
		next := page.Read(p.Name, content, p.Reading)
		if next.Err != nil || !slices.EqualFunc(p.Steps, next.Steps, func(a, b transcript.Step) bool { return slices.Equal(a.Args, b.Args) }) {
			return nil, t, errUnstable
		}
		if t, err = s.Try(ctx, next, s.ReplayOptions(p.Name), false); err != nil {
			return nil, t, err
		}
		p = next
	}
	return p, t, nil
}

func (r *pageRewrite) edits(p *page.Page, t page.Trial) (edits []document.Edit) {
	for i := range p.Steps {
		step := &p.Steps[i]
		replies := r.replacement(step, i, t)
		if replies == nil {
			continue
		}
		if step.Promptless && len(step.Shown) == 0 {
			edits = append(edits, step.AddPrompt(p.Page))
		}
		// If keeping the dots did not make it true, the wrong value was their doing.
		edits = append(edits, step.Rewrite(replies, r.edited[i] < 2))
		r.edited[i]++
	}
	return edits
}

// wants reports whether a step is one that this rewrite is for.
func (r *pageRewrite) wants(step *transcript.Step, i int, t page.Trial) bool {
	status := t.Checks[i].Status
	if r.goal == MendFalse || r.edited[i] > 0 {
		return status == result.Fail
	}
	return len(step.Shown) == 0 && step.Block != nil && !step.Redirected && (status == result.Fail || status == result.Ran)
}

// replacement returns the replies to write for a step, or nil.
func (r *pageRewrite) replacement(step *transcript.Step, i int, t page.Trial) []reply.Value {
	switch fix := t.Fixes[i]; {
	case !r.wants(step, i, t) || r.refusal(step, i, t) != "":
		return nil
	case t.Checks[i].Status == result.Fail:
		return fix.Replies
	}
	return t.Seen[i].Replies
}

func (r *pageRewrite) refusal(step *transcript.Step, i int, t page.Trial) string {
	switch fix := t.Fixes[i]; {
	case t.Broken:
		return "nothing is recorded from a run that broke"
	case fix.Refusal != "":
		return fix.Refusal
	case step.Block == nil:
		return "it is set-up, and has no reply here"
	case r.goal == MendFalse && step.Want == nil:
		return "it shows no reply; if the error is meant, rehearse record adds it"
	case r.stuck[i], t.Checks[i].Status == result.Fail && fix.Replies == nil:
		return "no reply written here would hold on the next run"
	}
	return ""
}

// explainRefusals says, for each reply that was left, why.
func (r *pageRewrite) explainRefusals(p *page.Page, t page.Trial) {
	for i := range p.Steps {
		if !r.wants(&p.Steps[i], i, t) {
			continue
		}
		if why, check := r.refusal(&p.Steps[i], i, t), &t.Checks[i]; why != "" {
			check.Hint = strings.TrimPrefix(check.Hint+"; not recorded: "+why, "; ")
		}
	}
}
