package page

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/match"
	"github.com/rehearse/rehearse/harness/internal/state"
	"github.com/rehearse/rehearse/harness/internal/transcript"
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
	world, examples := q.findWorld(plain), q.findExamples(plain)
	trials := []*trial{plain, q.startAfresh(plain, examples)}
	if world.best != plain {
		trials = append(trials, world.best, q.startAfresh(world.best, examples))
	}
	merged := &trial{reading: plain.reading, run: plain.run, Judgement: plain.Judgement}
	merged.Checks, merged.Fixes = slices.Clone(plain.Checks), maps.Clone(plain.Fixes)
	starts := map[int]*premise{}
	for _, section := range examples {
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
				starts[start] = cmp.Or(starts[start], q.freshStart(start, chosen.seedsAt(start)))
				return starts[start]
			})
		}
	}
	return merged
}

// adopt takes the verdict on a step from a trial under premises.
func (t *trial) adopt(plain, chosen *trial, i int, premiseOf func() *premise) {
	check, fix := &t.Checks[i], chosen.Fixes[i]
	switch agree := plain.agreesWith(chosen, i); {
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

// premiseOf returns the guess that a step rests on.
func (w *world) premiseOf(at int) *premise {
	named := w.bounds.keysAt[at]
	if at := slices.IndexFunc(named, func(key state.Key) bool { return w.sketches[key] != nil }); at >= 0 {
		return w.dataPremise(named[at], named)
	}
	// Otherwise it follows from the nearest guess above it.
	for i := at; i >= 0; i-- {
		if act := w.acts[i]; act.Commands != nil {
			w.premises[i] = cmp.Or(w.premises[i], &premise{
				Category: result.OtherClient, Reason: "this is true only if another client " + act.What, hint: w.paste(act.Before, setups(act.Commands)...),
			})
			return w.premises[i]
		}
		if shown := slices.DeleteFunc(w.keys(), func(key state.Key) bool { return w.shownAt[key] != i }); len(shown) > 0 {
			return w.dataPremise(shown[0], w.keysUpTo(at))
		}
	}
	return &premise{Category: result.ExistingData, Reason: "this rests on what the page takes to be there before it began"}
}

func (w *world) keysUpTo(at int) []state.Key {
	return slices.DeleteFunc(w.keys(), func(key state.Key) bool { return w.shownAt[key] > at })
}

// dataPremise is that a key was there. Its hint seeds the others of the same step too.
func (w *world) dataPremise(key state.Key, with []state.Key) *premise {
	if known := w.premises[key]; known != nil && !slices.ContainsFunc(with, func(k state.Key) bool { return w.sketches[k] != nil && w.premises[k] == nil }) {
		return known
	}
	var commands [][]string
	p, first := &premise{Category: result.ExistingData}, len(w.base.Steps)
	for _, k := range with {
		if w.sketches[k] != nil && w.premises[k] == nil {
			commands, first, w.premises[k] = append(commands, w.commands(k)...), min(first, w.placeFor(k, w.shownAt[k])), p
			p.Reason = cmp.Or(p.Reason, "this is true only if "+describeKeys([]state.Key{k})+" there before the page began")
		}
	}
	p.hint = w.paste(first, setups(commands)...)
	return p
}

func setups(commands [][]string) (directives []string) {
	for _, args := range commands {
		directives = append(directives, "@setup "+transcript.Join(args))
	}
	return directives
}
