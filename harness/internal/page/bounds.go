package page

import (
	"slices"

	"github.com/rehearse/rehearse/harness/internal/match"
	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/state"
)

// bounds says which keys can have been there before a page began.
type bounds struct {
	run        *observe.Run
	vocabulary *match.Vocabulary
	keysAt     [][]state.Key
	// mentioned is the first step that names each key. The page owns those that
	// it had written, deleted or flushed by then, or that this step creates.
	mentioned map[state.Key]int
	owned     map[state.Key]bool
	// firstWrite is the first step before which the page has created a key or
	// flushed. From firstProgram on, a program may have made keys all the same.
	firstWrite, firstProgram int
}

func boundsOf(run *observe.Run) bounds {
	b := bounds{
		run: run, vocabulary: match.NewVocabulary(run), keysAt: make([][]state.Key, len(run.Steps)),
		mentioned: map[state.Key]int{}, owned: map[state.Key]bool{}, firstWrite: len(run.Steps), firstProgram: len(run.Steps),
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
			if _, known := b.mentioned[key]; !known {
				_, written := model.LastWrite(key)
				b.mentioned[key], b.owned[key] = i, written || flushed || slices.Contains(step.Command.Creates(step.Args), key.Name)
			}
		}
	}
	return b
}

// mayListOthers reports whether a step may show keys that it does not name and the page did not create.
func (b bounds) mayListOthers(at int) bool { return at < b.firstWrite || at >= b.firstProgram }

func (b bounds) firstMention(key state.Key, at int) int {
	if first, named := b.mentioned[key]; named {
		return min(first, at)
	}
	return at
}

// allow reports whether a key, of which a step shows want, can have been there before.
func (b bounds) allow(key state.Key, at int, want *reply.Value) bool {
	if b.owned[key] && b.mentioned[key] <= at {
		return false
	}
	near, isNear := b.vocabulary.NearMiss(key)
	return !isNear || match.AreSiblings(key, near) && b.vocabulary.LacksSomeOf(want)
}

// touched returns the keys that the steps from one to another name, and the one above them.
func (b bounds) touched(at, from int) []state.Key {
	return slices.Concat(b.keysAt[min(at, max(0, from-1)) : at+1]...)
}
