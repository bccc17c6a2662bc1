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

// inquiry is the search for the reading of a page under which most of it is true.
type inquiry struct {
	ctx       context.Context
	pool      *server.Pool
	page      *Page
	isolation config.Isolation
	replaying replay.Options
	judging   match.Options
	// base is the steps that every reading starts from.
	base *transcript.Page
	// blocksAlone is the trial in which each block starts empty, once it is needed.
	blocksAlone *trial
	// err is the first failure to replay. After it, every trial is empty and broken.
	err error
}

// reading is what a trial takes the page to leave unsaid. Steps are indexes into the base.
type reading struct {
	// fresh holds the steps that start on an empty server, and staged the hidden commands before each.
	fresh   map[int]bool
	staged  func(fresh map[int]bool) map[int][][]string
	assumed map[int]match.Assumption
	refuted map[int]int
}

// trial is one replay of a page under a reading, judged. It tells only of the base's steps.
type trial struct {
	reading
	match.Judgement
	run *observe.Run
}

func (t *trial) fails(step int) bool { return t.Checks[step].Status == result.Fail }

// agreesWith reports whether a step gets the same reply in two trials, and not by chance.
func (t *trial) agreesWith(other *trial, at int) bool {
	step := &t.run.Steps[at]
	return t.Checks[at].Got == other.Checks[at].Got && !step.Command.Varies(step.Args)
}

// failures counts the false steps in a range.
func (t *trial) failures(in span) (count int) {
	for i := in.from; i < in.to; i++ {
		if t.fails(i) {
			count++
		}
	}
	return count
}

func (t *trial) allFailures() int { return t.failures(span{0, len(t.Checks)}) }

// span is a range of steps.
type span struct{ from, to int }

// spansBy cuts steps where a number changes, such as that of their section.
func spansBy(steps []transcript.Step, number func(*transcript.Step) int32) (spans []span) {
	for i := range steps {
		if i == 0 || number(&steps[i]) != number(&steps[i-1]) {
			spans = append(spans, span{i, i})
		}
		spans[len(spans)-1].to++
	}
	return spans
}

func bySection(step *transcript.Step) int32 { return step.Section }
func byBlock(step *transcript.Step) int32   { return step.Group }

func starts(spans []span) map[int]bool {
	at := map[int]bool{}
	for _, s := range spans {
		at[s.from] = true
	}
	return at
}

// use makes steps the base, isolated as the configuration says.
func (q *inquiry) use(page *transcript.Page) {
	switch q.base = page; q.isolation {
	case config.IsolateBlock:
		q.base, _ = stage(page, starts(spansBy(page.Steps, byBlock)), nil)
	case config.IsolateSection:
		q.base, _ = stage(page, starts(spansBy(page.Steps, bySection)), nil)
	default:
	}
}

// stage returns the page with fresh starts and hidden commands, and where each of its own steps now is.
func stage(page *transcript.Page, fresh map[int]bool, commands map[int][][]string) (*transcript.Page, []int) {
	staged, places := *page, make([]int, len(page.Steps))
	staged.Steps = nil
	for i := range len(page.Steps) + 1 {
		first, beside := len(staged.Steps), &page.Steps[min(i, len(page.Steps)-1)]
		for _, args := range commands[i] {
			staged.Steps = append(staged.Steps, transcript.SetupBeside(beside, args))
		}
		if i == len(page.Steps) {
			break
		}
		places[i], staged.Steps = len(staged.Steps), append(staged.Steps, page.Steps[i])
		if fresh[i] || beside.Fresh {
			staged.Steps[places[i]].Amend().Fresh = false
			staged.Steps[first].Amend().Fresh = true
		}
	}
	return &staged, places
}

// try replays the base under a reading.
func (q *inquiry) try(r reading) *trial {
	page, places := q.base, []int(nil)
	if r.staged != nil {
		page, places = stage(page, r.fresh, r.staged(r.fresh))
	} else if len(r.fresh) > 0 {
		page, places = stage(page, r.fresh, nil)
	}
	replaying, judging := q.replaying, q.judging
	replaying.Refuted, judging.Assumed = r.refuted, r.assumed
	if places != nil {
		replaying.Refuted, judging.Assumed = map[int]int{}, map[int]match.Assumption{}
		for step, by := range r.refuted {
			replaying.Refuted[places[step]] = places[by]
		}
		for step, assumption := range r.assumed {
			judging.Assumed[places[step]] = assumption
		}
	}
	t := &trial{reading: r}
	if q.err == nil {
		t.run, q.err = replay.Run(q.ctx, q.pool, page, replaying)
	}
	if q.err != nil {
		t.run, t.Checks, t.Broken = observe.NewRun(q.base, q.pool.Info()), make([]result.Check, len(q.base.Steps)), true
		return t
	}
	judging.Options, judging.Now = replaying.Options, time.Now()
	if t.Judgement = match.Judge(t.run, judging); len(page.Steps) > len(q.base.Steps) {
		t.keepOnly(q.base, places)
	}
	return t
}

// keepOnly drops all that tells of hidden commands.
func (t *trial) keepOnly(base *transcript.Page, places []int) {
	run, checks, fixes := observe.NewRun(base, t.run.Server), make([]result.Check, len(places)), map[int]match.Fix{}
	for i, at := range places {
		run.Seen[i], checks[i] = t.run.Seen[at], t.Checks[at]
		if fix, ok := t.Fixes[at]; ok {
			fixes[i] = fix
		}
	}
	t.run, t.Judgement = run, match.Judgement{Checks: checks, Fixes: fixes, Broken: t.Broken}
}

// conclude tries the page as it stands, and if that is false, what it may have left unsaid.
func (q *inquiry) conclude() (Verdict, error) {
	t := q.try(reading{})
	if t.allFailures() > 0 && !t.Broken {
		t = q.refute(q.withSetups(t))
		if q.judging.Casual && t.allFailures() > 0 {
			t = q.withPremises(t)
			q.hintAtBlocks(t)
		}
	}
	if q.err != nil {
		return Verdict{}, q.err
	}
	return Verdict{Steps: q.base.Steps, Seen: t.run.Seen, Judgement: t.Judgement, LeftAlone: q.base.LeftAlone}, nil
}

// refute blames as few lifetimes as it can. Read in order, a later reply takes
// the blame for contradicting an earlier one. But the earlier one needed a delay
// that the server did not have, so it may be the false one.
func (q *inquiry) refute(t *trial) *trial {
	if len(t.Conflicts) == 0 {
		return t
	}
	refuted := map[int]int{}
	for _, conflict := range slices.Backward(t.Conflicts) {
		refuted[conflict.Against] = conflict.To
	}
	other := q.try(reading{refuted: refuted})
	countsUp := t.Conflicts[0].SameStart
	if fewer := t.allFailures() - other.allFailures(); !other.Broken && other.allFailures() > 0 && (fewer > 0 || fewer == 0 && !countsUp) {
		return other
	}
	return t
}
