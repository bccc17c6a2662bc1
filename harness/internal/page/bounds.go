package page

import (
	"iter"
	"slices"

	"github.com/rehearse/rehearse/harness/internal/match"
	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/rule/outside"
	"github.com/rehearse/rehearse/harness/internal/state"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// bounds says which keys can have been there before a page began.
type bounds struct {
	run        *observe.Run
	vocabulary *match.Vocabulary
	// keysAt holds the keys of each step, and sourcesAt those whose data the page has carried into them.
	keysAt, sourcesAt [][]state.Key
	// written is the first step that meets a key as the page's own, or creates it at
	// its first mention. From cleared on, the page has deleted, replaced or flushed it.
	written, cleared map[state.Key]int
	// firstWrite is the first step before which the page has created a key or
	// flushed. From firstProgram on, a program may have made keys all the same.
	firstWrite, firstProgram int
}

func boundsOf(run *observe.Run) bounds {
	steps := len(run.Steps)
	b := bounds{
		run: run, vocabulary: match.NewVocabulary(run), keysAt: make([][]state.Key, steps), sourcesAt: make([][]state.Key, steps),
		written: map[state.Key]int{}, cleared: map[state.Key]int{}, firstWrite: steps, firstProgram: steps,
	}
	model, mentioned, sources := state.New(run, state.Options{}), map[state.Key]int{}, map[state.Key][]state.Key{}
	for i := range run.Steps {
		model.Reach(i)
		step, db := &run.Steps[i], int(run.Seen[i].DB)
		if step.AfterProgram {
			b.firstProgram = min(b.firstProgram, i)
		}
		flushed := i < b.firstProgram && model.Flushed(db)
		if model.Wrote() || flushed {
			b.firstWrite = min(b.firstWrite, i)
		}
		b.keysAt[i] = model.Keys(i)
		created := state.KeysIn(db, step.Command.Creates(step.Args))
		for _, key := range b.keysAt[i] {
			_, written := model.LastWrite(key)
			if first := noteFirst(mentioned, key, i); written || first && (slices.Contains(created, key) || outside.TimesTooEarly(run.Steps[i:], key.Name)) {
				noteFirst(b.written, key, i)
			}
			if flushed {
				noteFirst(b.cleared, key, i)
			}
			b.sourcesAt[i] = append(b.sourcesAt[i], sources[key]...)
		}
		for _, key := range state.KeysIn(db, outside.Cleared(step)) {
			noteFirst(b.cleared, key, i+1)
			delete(sources, key)
		}
		if len(created) == 1 && len(b.keysAt[i]) > 1 {
			sources[created[0]] = slices.DeleteFunc(slices.Clone(b.keysAt[i]), func(key state.Key) bool { return key == created[0] })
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

// above yields the earlier steps of a step's section that name a key, nearest first.
func (b bounds) above(at int, key state.Key) iter.Seq2[int, *transcript.Step] {
	const reach = 500
	return func(yield func(int, *transcript.Step) bool) {
		for i := at - 1; i >= max(0, at-reach) && b.run.Steps[i].Section == b.run.Steps[at].Section; i-- {
			if slices.Contains(b.keysAt[i], key) && !yield(i, &b.run.Steps[i]) {
				return
			}
		}
	}
}

// firstInSection returns where a step's section first names a key.
func (b bounds) firstInSection(at int, key state.Key) int {
	first := at
	for i := range b.above(at, key) {
		first = i
	}
	return first
}

// contradicts reports whether a step's section has just shown a key gone, or the same read with another reply.
func (b bounds) contradicts(at int, key state.Key) bool {
	own := &b.run.Steps[at]
	for _, step := range b.above(at, key) {
		if step.Command.MayWrite() {
			break
		}
		repeated := slices.Equal(step.Args, own.Args) && step.Want != nil && !own.Command.Varies(own.Args)
		if outside.ShowsGone(step) || repeated && step.Documented() != own.Documented() {
			return true
		}
	}
	return false
}

// allow reports whether a key, of which a step shows want, can have been there
// before. One that the page has written can only if an earlier step showed that.
func (b bounds) allow(key state.Key, at int, want *reply.Value, shownBefore bool) bool {
	if reached(b.cleared, key, at) || reached(b.written, key, at) && !shownBefore {
		return false
	}
	near, isNear := b.vocabulary.NearMiss(key)
	return !isNear || match.AreSiblings(key, near) && b.vocabulary.LacksSomeOf(want)
}

// touched returns the keys that the steps from one to another name, and the one above them.
func (b bounds) touched(at, from int) []state.Key {
	return slices.Concat(b.keysAt[min(at, max(0, from-1)) : at+1]...)
}
