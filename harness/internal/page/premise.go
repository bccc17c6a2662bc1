package page

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/config"
	"github.com/rehearse/rehearse/harness/internal/match"
	"github.com/rehearse/rehearse/harness/result"
)

// A premise is one thing that a page leaves unsaid.
type premise struct {
	result.Excuse
	hint string
	// first is the line of the first step that rests on it.
	first int
}

// withPremises gives each section the verdicts of the reading under which most of
// it is true. A step that is true only under a premise is unverified.
func (q *inquiry) withPremises(plain *trial) *trial {
	sections := spansBy(q.base.Steps, bySection)
	world := q.findWorld(plain)
	trials := []*trial{plain, q.startAfresh(plain, sections)}
	if world.best != plain {
		trials = append(trials, world.best, q.startAfresh(world.best, sections))
	}
	merged := &trial{reading: plain.reading, run: plain.run, Judgement: plain.Judgement}
	merged.Checks, merged.Fixes = slices.Clone(plain.Checks), maps.Clone(plain.Fixes)
	starts := map[int]*premise{}
	for _, section := range sections {
		chosen := slices.MinFunc(trials, func(a, b *trial) int { return a.failures(section) - b.failures(section) })
		for i := section.from; i < section.to && chosen != plain; i++ {
			merged.adopt(plain, chosen, i, func() *premise {
				if chosen.staged != nil && !world.best.fails(i) {
					return world.premiseOf(i)
				}
				start := section.from
				for start > 0 && !chosen.fresh[start] {
					start--
				}
				starts[start] = cmp.Or(starts[start], q.freshStart(start))
				return starts[start]
			})
		}
	}
	return merged
}

// adopt takes the verdict on a step from a trial under premises.
func (t *trial) adopt(plain, chosen *trial, i int, premiseOf func() *premise) {
	check, fix := &t.Checks[i], chosen.Fixes[i]
	switch agree := plain.Checks[i].Got == chosen.Checks[i].Got; {
	case chosen.fails(i):
		if *check, t.Fixes[i] = chosen.Checks[i], fix; !plain.fails(i) {
			check.Reason = strings.TrimPrefix(check.Reason+"; it is true as the page stands, but not with what the rest of its section takes for granted", "; ")
		}
		if !agree || !plain.fails(i) {
			t.Fixes[i] = match.Fix{Refusal: restsOnPremise}
		}
	case plain.fails(i) && chosen.Checks[i].Status == result.Unverified:
		*check = chosen.Checks[i]
	case plain.fails(i):
		p := premiseOf()
		check.Excuse(p.Excuse)
		if check.Cause, check.Hint = p.first, ""; p.first == 0 {
			p.first, check.Hint = check.Line, p.hint
		}
	case !agree:
		t.Fixes[i] = match.Fix{Refusal: restsOnPremise}
	}
}

const restsOnPremise = "its reply depends on what the page leaves unsaid"

// mostSectionsWeighed bounds the replays that start one more section afresh each.
const mostSectionsWeighed = 12

// startAfresh returns the trial in which each section that is truer on an empty server starts on one.
func (q *inquiry) startAfresh(t *trial, sections []span) *trial {
	canStart := func(s span) bool { return s.from > 0 && !q.base.Steps[s.from].Fresh && t.failures(s) > 0 }
	if !slices.ContainsFunc(sections, canStart) {
		return t
	}
	r, given := t.reading, t
	r.fresh = starts(sections)
	alone, fresh, stale := q.try(r), map[int]bool{}, false
	for _, s := range sections {
		if !canStart(s) || alone.Broken || alone.failures(s) >= t.failures(s) {
			continue
		}
		// A start changes what the sections below it meet.
		if fresh[s.from], stale = true, true; len(fresh) <= mostSectionsWeighed {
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

func (q *inquiry) freshStart(at int) *premise {
	return &premise{
		Category: result.FreshStart, Reason: "this is true only if its section starts on an empty server",
		hint: q.paste(at, "@fresh") + fmt.Sprintf("\nor, for every section, add [[files]] to %s with glob = %q and isolate = \"section\"", config.Name, filepath.ToSlash(q.page.Name)),
	}
}

// hintAtBlocks names the blocks that are truer on an empty server. With no
// heading above them that is no premise, but their replies are not rewritten.
func (q *inquiry) hintAtBlocks(t *trial) {
	blocks := spansBy(q.base.Steps, byBlock)
	if !slices.ContainsFunc(blocks[1:], func(b span) bool { return t.failures(b) > 0 && !q.base.Steps[b.from].Fresh }) {
		return
	}
	alone, tainted := q.try(reading{fresh: starts(blocks)}), map[string]int{}
	for _, block := range blocks {
		truer, hinted := !alone.Broken && alone.failures(block) < t.failures(block), false
		for i := block.from; i < block.to; i++ {
			step := &q.base.Steps[i]
			keys := step.Command.Keys(step.Args)
			if at := slices.IndexFunc(keys, func(key string) bool { return tainted[key] > 0 }); at >= 0 && t.Checks[i].Status != result.Pass {
				t.Fixes[i] = match.Fix{Refusal: fmt.Sprintf("mend line %d first", tainted[keys[at]])}
			}
			if !truer || t.Checks[i].Got == alone.Checks[i].Got {
				continue
			}
			if t.Fixes[i] = (match.Fix{Refusal: "the block may be meant to start on an empty server"}); !t.fails(i) {
				continue
			}
			for _, key := range keys {
				tainted[key] = cmp.Or(tainted[key], step.Line)
			}
			if !hinted && !alone.fails(i) {
				hinted, t.Checks[i].Hint = true, "this holds if its block starts empty. If that is meant, "+q.paste(block.from, "@fresh")+
					fmt.Sprintf("\nor, for every block, add [[files]] to %s with glob = %q and isolate = \"block\"", config.Name, filepath.ToSlash(q.page.Name))
			}
		}
	}
}

// paste says where to put directives so that they come before a step, and spells them for that place.
func (q *inquiry) paste(at int, directives ...string) string {
	steps := q.base.Steps
	var where string
	spell := q.page.Doc.Format.Comment
	switch {
	case at == len(steps):
		where = fmt.Sprintf("below the block of line %d", steps[at-1].Line)
	case at == 0 || steps[at-1].Group != steps[at].Group || steps[at].Hidden():
		where = fmt.Sprintf("above the block of line %d", steps[at].Line)
	default:
		where, spell = fmt.Sprintf("above line %d", steps[at].Line), func(text string) string { return "# " + text }
	}
	if strings.EqualFold(filepath.Ext(q.page.Name), ".mdx") && !strings.HasPrefix(spell(""), "#") {
		spell = func(text string) string { return "{/* " + text + " */}" }
	}
	text := "paste this " + where + ":"
	for _, directive := range directives {
		text += "\n" + spell(directive)
	}
	return text
}
