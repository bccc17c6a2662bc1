package page

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/rehearse/rehearse/harness/internal/config"
	"github.com/rehearse/rehearse/harness/internal/match"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

// findExamples cuts the page where it may start on an empty server: at each
// heading. A block without one may too, but only on a page whose habit that is.
// A single such block is more likely a count that has gone stale.
func (q *inquiry) findExamples(plain *trial) []span {
	sections := spansBy(q.base.Steps, bySection)
	headed, headless := starts(sections), []int(nil)
	restarts := 0
	for _, block := range spansBy(q.base.Steps, byBlock)[1:] {
		if !q.standsAlone(plain, block) {
			continue
		}
		if restarts++; !headed[block.from] && !q.base.Steps[block.from].Continues {
			headless = append(headless, block.from)
		}
	}
	if len(headless) < 2 && restarts < 3 {
		return sections
	}
	for _, at := range headless {
		headed[at] = true
	}
	var examples []span
	for i := range q.base.Steps {
		if headed[i] {
			examples = append(examples, span{i, i})
		}
		examples[len(examples)-1].to++
	}
	return examples
}

// standsAlone reports whether a block that is false as the page stands is a whole
// example on an empty server: it creates its data, and all of it is true.
func (q *inquiry) standsAlone(plain *trial, block span) bool {
	if plain.failures(block) == 0 || q.base.Steps[block.from].Fresh {
		return false
	}
	return slices.ContainsFunc(q.base.Steps[block.from:block.to], func(s transcript.Step) bool { return len(s.Command.Creates(s.Args)) > 0 }) &&
		!q.eachBlockAlone().Broken && q.eachBlockAlone().failures(block) == 0
}

func (q *inquiry) eachBlockAlone() *trial {
	if q.blocksAlone == nil {
		q.blocksAlone = q.try(reading{fresh: starts(spansBy(q.base.Steps, byBlock))})
	}
	return q.blocksAlone
}

// mostStartsWeighed bounds the replays that start one more example afresh each.
const mostStartsWeighed = 12

// startAfresh returns the trial in which each example that is truer on an empty server starts on one.
func (q *inquiry) startAfresh(t *trial, examples []span) *trial {
	canStart := func(s span) bool { return s.from > 0 && !q.base.Steps[s.from].Fresh && t.failures(s) > 0 }
	if !slices.ContainsFunc(examples, canStart) {
		return t
	}
	r, given := t.reading, t
	r.fresh = starts(examples)
	alone, fresh, stale := q.try(r), map[int]bool{}, false
	for _, s := range examples {
		if !canStart(s) || alone.Broken || alone.failures(s) >= t.failures(s) {
			continue
		}
		// A start changes what the examples below it meet.
		if fresh[s.from], stale = true, true; len(fresh) <= mostStartsWeighed {
			r.fresh = maps.Clone(fresh)
			t, stale = q.try(r), false
		}
	}
	if r.fresh = fresh; stale {
		t = q.try(r)
	}
	if t.Broken {
		return given
	}
	return t
}

// seedsAt returns the hidden commands that a reading puts before a step.
func (r reading) seedsAt(at int) [][]string {
	if r.staged == nil {
		return nil
	}
	return r.staged(r.fresh)[at]
}

func (q *inquiry) freshStart(at int, seeds [][]string) *premise {
	part := config.IsolateSection
	if at > 0 && q.base.Steps[at-1].Section == q.base.Steps[at].Section {
		part = config.IsolateBlock
	}
	if seeds != nil {
		return &premise{Category: result.FreshStart, Reason: fmt.Sprintf("this is true only if its %s starts anew, with data of its own", part), hint: q.paste(at, append([]string{"@fresh"}, setups(seeds)...)...)}
	}
	return &premise{Category: result.FreshStart, Reason: fmt.Sprintf("this is true only if its %s starts on an empty server", part), hint: q.offerFresh(at, part)}
}

func (q *inquiry) offerFresh(at int, part config.Isolation) string {
	return q.paste(at, "@fresh") + fmt.Sprintf("\nor, for every %s, add [[files]] to %s with glob = %q and isolate = %[1]q", part, config.Name, filepath.ToSlash(q.page.Name))
}

// hintAtBlocks names the false blocks that are truer on an empty server. That is
// no premise for them, but their replies are not rewritten.
func (q *inquiry) hintAtBlocks(t *trial) {
	blocks := spansBy(q.base.Steps, byBlock)
	if !slices.ContainsFunc(blocks[1:], func(b span) bool { return t.failures(b) > 0 && !q.base.Steps[b.from].Fresh }) {
		return
	}
	alone, tainted := q.eachBlockAlone(), map[string]int{}
	for _, block := range blocks {
		truer, hinted := !alone.Broken && alone.failures(block) < t.failures(block), false
		for i := block.from; i < block.to; i++ {
			step, check := &q.base.Steps[i], &t.Checks[i]
			keys := step.Command.Keys(step.Args)
			if at := slices.IndexFunc(keys, func(key string) bool { return tainted[key] > 0 }); at >= 0 && check.Status != result.Pass {
				t.Fixes[i] = match.Fix{Refusal: fmt.Sprintf("mend line %d first", tainted[keys[at]])}
			}
			if !truer || t.agreesWith(alone, i) {
				continue
			}
			if t.Fixes[i] = (match.Fix{Refusal: "the block may be meant to start on an empty server"}); !t.fails(i) {
				continue
			}
			for _, key := range keys {
				tainted[key] = cmp.Or(tainted[key], step.Line)
			}
			if !hinted && !alone.fails(i) && check.Cause == 0 {
				hinted, check.Hint = true, "this holds if its block starts empty. If that is meant, "+q.offerFresh(block.from, config.IsolateBlock)
			}
		}
	}
}
