package page

import (
	"slices"

	"github.com/rehearse/rehearse/harness/internal/match"
	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/rule/outside"
	"github.com/rehearse/rehearse/harness/internal/state"
)

// bounds says which keys can have been there before a page began.
type bounds struct {
	run        *observe.Run
	vocabulary *match.Vocabulary
	keysAt     [][]state.Key
	// mentioned is the first step that names each key, and written the first that
	// meets it as the page has written it. From owned on, nothing older is left of
	// it: the page has deleted or flushed it, shown it gone, or created it first.
	mentioned, written, owned map[state.Key]int
	// firstWrite is the first step before which the page has created a key or
	// flushed. From firstProgram on, a program may have made keys all the same.
	firstWrite, firstProgram int
}

func boundsOf(run *observe.Run) bounds {
	b := bounds{
		run: run, vocabulary: match.NewVocabulary(run), keysAt: make([][]state.Key, len(run.Steps)),
		mentioned: map[state.Key]int{}, written: map[state.Key]int{}, owned: map[state.Key]int{},
		firstWrite: len(run.Steps), firstProgram: len(run.Steps),
	}
	model := state.New(run, state.Options{})
	for i := range run.Steps {
		model.Reach(i)
		step := &run.Steps[i]
		if step.AfterProgram {
			b.firstProgram = min(b.firstProgram, i)
		}
		flushed := i < b.firstProgram && model.Flushed(int(run.Seen[i].DB))
		if model.Wrote() || flushed {
			b.firstWrite = min(b.firstWrite, i)
		}
		b.keysAt[i] = model.Keys(i)
		for _, key := range b.keysAt[i] {
			_, written := model.LastWrite(key)
			first := noteFirst(b.mentioned, key, i)
			if written {
				noteFirst(b.written, key, i)
			}
			if flushed || first && (written || slices.Contains(step.Command.Creates(step.Args), key.Name) || outside.TimesTooEarly(run.Steps[i:], key.Name)) {
				noteFirst(b.owned, key, i)
			}
		}
		for _, key := range state.KeysIn(int(run.Seen[i].DB), outside.Cleared(step)) {
			noteFirst(b.owned, key, i+1)
		}
	}
	return b
}

func noteFirst(steps map[state.Key]int, key state.Key, at int) bool {
	_, known := steps[key]
	if !known {
		steps[key] = at
	}
	return !known
}

func reached(steps map[state.Key]int, key state.Key, at int) bool {
	from, known := steps[key]
	return known && from <= at
}

// mayListOthers reports whether a step may show keys that it does not name and the page did not create.
func (b bounds) mayListOthers(at int) bool { return at < b.firstWrite || at >= b.firstProgram }

func (b bounds) firstMention(key state.Key, at int) int {
	if first, named := b.mentioned[key]; named {
		return min(first, at)
	}
	return at
}

// allow reports whether a key, of which a step shows want, can have been there
// before. One that the page has written can only if an earlier step showed that.
func (b bounds) allow(key state.Key, at int, want *reply.Value, shownBefore bool) bool {
	if reached(b.owned, key, at) || reached(b.written, key, at) && !shownBefore {
		return false
	}
	near, isNear := b.vocabulary.NearMiss(key)
	return !isNear || match.AreSiblings(key, near) && b.vocabulary.LacksSomeOf(want)
}

// touched returns the keys that the steps from one to another name, and the one above them.
func (b bounds) touched(at, from int) []state.Key {
	return slices.Concat(b.keysAt[min(at, max(0, from-1)) : at+1]...)
}
