package rewrite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/page"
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
	checker page.Checker
	goal    Goal
	// edited counts how often each step was rewritten, and stuck steps would not
	// pass when rewritten. Both go by a step's place among the page's own.
	edited map[int]int
	stuck  map[int]bool
	// leftBlocks holds, by block, the line that keeps its bare commands from being recorded.
	leftBlocks map[int32]int
}

// draft is one version of the page, judged.
type draft struct {
	*page.Page
	verdict page.Verdict
}

// own yields the place of each of the page's own steps, and its index in the
// verdict. Which set-up a verdict has can change from one draft to the next.
func (d draft) own() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		place := 0
		for i := range d.verdict.Steps {
			if !d.verdict.Steps[i].Optional {
				if !yield(place, i) {
					return
				}
				place++
			}
		}
	}
}

var errUnstable = errors.New("nothing was rewritten: the new replies would change how the page reads")

// rewritePage returns the page's case as it is, and the change to make, if any.
// Only content that has been replayed and found true is ever offered.
func rewritePage(ctx context.Context, s page.Checker, original *page.Page, goal Goal) (result.Case, *change) {
	start := time.Now()
	r := pageRewrite{checker: s, goal: goal, stuck: map[int]bool{}}
	first, err := r.judge(ctx, original)
	if err != nil {
		return s.CaseOf(original, first.verdict, err, start), nil
	}
	r.leaveBareBlocks(first)
	var last draft
	for settled := false; !settled && err == nil; {
		last, err = r.settle(ctx, first)
		settled = true
		for place, i := range last.own() {
			if status := last.verdict.Checks[i].Status; r.edited[place] > 0 && status != result.Pass && status != result.Ran {
				r.stuck[place], settled = true, false
			}
		}
	}
	if err != nil || len(r.edited) == 0 {
		clear(r.edited)
		r.explainRefusals(first)
		return s.CaseOf(original, first.verdict, err, start), nil
	}
	r.explainRefusals(last)
	var old []string
	for _, i := range first.own() {
		old = append(old, first.verdict.Checks[i].Want)
	}
	for place, i := range last.own() {
		if check := &last.verdict.Checks[i]; r.edited[place] > 0 {
			check.Updated, check.Want, check.Got = true, old[place], check.Want
		}
	}
	after := s.CaseOf(last.Page, last.verdict, nil, start)
	return s.CaseOf(original, first.verdict, nil, start), &change{original.Name, original.Content, last.Content, []result.Case{after}}
}

func (r *pageRewrite) judge(ctx context.Context, p *page.Page) (draft, error) {
	verdict, err := r.checker.Judge(ctx, p, page.ToMend)
	return draft{p, verdict}, err
}

func (r *pageRewrite) settle(ctx context.Context, first draft) (draft, error) {
	r.edited = map[int]int{}
	d := first
	for range mostRounds {
		edits := r.edits(d)
		if len(edits) == 0 {
			break
		}
		content, err := d.Doc.Splice(edits)
		if err != nil {
			return first, err
		}
		next := d.WithContent(content)
		if next.Err != nil || !slices.EqualFunc(d.Steps, next.Steps, func(a, b transcript.Step) bool { return a.Action == b.Action && slices.Equal(a.Args, b.Args) }) {
			return first, errUnstable
		}
		if d, err = r.judge(ctx, next); err != nil || d.verdict.Broken {
			clear(r.edited)
			return first, err
		}
	}
	return d, nil
}

func (r *pageRewrite) edits(d draft) (edits []document.Edit) {
	for place, i := range d.own() {
		edit, refusal := r.editOf(d, place, i)
		if edit == nil || refusal != "" {
			continue
		}
		if step := &d.verdict.Steps[i]; isBare(step) {
			edits = append(edits, step.AddPrompt(d.Page.Page))
		}
		edits = append(edits, *edit)
		r.edited[place]++
	}
	return edits
}

func isBare(step *transcript.Step) bool { return step.Promptless && len(step.Shown) == 0 }

// leaveBareBlocks finds the blocks of bare commands in a document that cannot be
// recorded whole. Half of one would be neither an illustration nor a transcript.
func (r *pageRewrite) leaveBareBlocks(d draft) {
	if r.goal != FillMissing || !d.Casual() {
		return
	}
	left := map[int32]int{}
	for place, i := range d.own() {
		if step := &d.verdict.Steps[i]; isBare(step) {
			if _, refusal := r.editOf(d, place, i); refusal != "" {
				left[step.Group] = cmp.Or(left[step.Group], step.Line)
			}
		}
	}
	r.leftBlocks = left
}

// editOf returns the edit for a step or why it gets none. It returns neither for
// a step that this rewrite is not for.
func (r *pageRewrite) editOf(d draft, place, i int) (_ *document.Edit, refusal string) {
	step, check := &d.verdict.Steps[i], &d.verdict.Checks[i]
	fills := r.goal == FillMissing && r.edited[place] == 0
	fix, fixed := d.verdict.Fixes[i]
	if !fixed && check.Status == result.Ran {
		fix.Replies = d.verdict.Seen[i].Replies
	}
	switch {
	case fills && (len(step.Shown) > 0 || step.Hidden() || step.Redirected || step.Action == transcript.Unread):
		return nil, ""
	case check.Status == result.Unverified && (fills || check.Category.IsPremise() && check.Cause == 0):
		return nil, "there is no verdict on it"
	case check.Status != result.Fail && (!fills || fix.Replies == nil && fix.Refusal == ""):
		return nil, ""
	case d.verdict.Broken:
		return nil, "nothing is recorded from a run that broke"
	case fix.Refusal != "":
		return nil, fix.Refusal
	case isBare(step) && r.leftBlocks[step.Group] != 0 && r.leftBlocks[step.Group] != step.Line:
		return nil, fmt.Sprintf("its block is left as it is, because of line %d", r.leftBlocks[step.Group])
	case step.Hidden():
		return nil, "it is set-up, and has no reply here"
	case r.goal == MendFalse && step.Want == nil:
		return nil, "it shows no reply; if the error is meant, rehearse record adds it"
	case r.stuck[place] || fix.Replies == nil:
		return nil, "no reply written here would hold on the next run"
	}
	if line := d.unplayedChange(i); line != 0 {
		return nil, fmt.Sprintf("line %d may change its key, and is not replayed; if it does, hide that change in @setup", line)
	}
	// If keeping the dots did not make it true, the wrong value was their doing.
	edit := step.Rewrite(fix.Replies, r.edited[place] < 2)
	return &edit, cmp.Or(step.Obstacle(edit, len(fix.Replies)), harm(d.Page, step, edit, fix.Replies))
}

// explainRefusals says, for each reply that was left, why.
func (r *pageRewrite) explainRefusals(d draft) {
	for place, i := range d.own() {
		if _, why := r.editOf(d, place, i); why != "" {
			explain(&d.verdict.Checks[i], why)
		}
	}
}

func explain(check *result.Check, refusal string) {
	separator := "; "
	if strings.Contains(check.Hint, "\n") { // its last line is one to paste
		separator = "\n"
	}
	check.Hint = strings.TrimPrefix(check.Hint+separator+"not recorded: "+refusal, separator)
}
