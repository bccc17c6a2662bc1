package page

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/rehearse/rehearse/harness/internal/match"
	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/rule/outside"
	"github.com/rehearse/rehearse/harness/internal/state"
	"github.com/rehearse/rehearse/harness/result"
)

// guess changes the guesses so that a false step may come true. It is false if nothing outside could explain it.
func (w *world) guess(t *trial, at int) bool {
	if _, made := w.acts[at]; made || w.base.Steps[at].Unreadable != "" || match.Unprintable(w.base.Steps[at].Want) != "" {
		return false
	}
	if act, needed := outside.OtherClient(t.run, at); needed {
		if w.acts[at] = act; act.Commands == nil {
			w.assume(at, result.OtherClient, "another client "+act.What, w.bounds.touched(at, act.Before))
		}
		return true
	}
	guessed := false
	for step, d := range differences(t.run, at) {
		guessed = w.guessData(step, at, d) || guessed
	}
	return guessed
}

// guessData refines the sketches for one command, whose reply is shown at a step.
func (w *world) guessData(step, at int, d outside.Difference) bool {
	if what := outside.Installed(d, w.base.Steps[:step+1]); what != "" {
		w.assume(at, result.ExistingData, "the server already has "+what+" that the page does not create", nil)
		return true
	}
	db, refined := int(w.bounds.run.Seen[step].DB), map[state.Key]*outside.Sketch{}
	keys := state.KeysIn(db, d.Command.Keys(d.Args))
	if len(keys) == 0 && (!d.Command.ReadsKeyspace(d.Args) || !w.bounds.mayListOthers(step)) || outside.ReadsNoData(d, w.base.Steps[:step]) {
		return false
	}
	allow := func(key state.Key) bool {
		return w.bounds.allow(key, step, d.Want, w.sketches[key] != nil || w.unseen[key])
	}
	if outside.Reveal(d, func(name string) *outside.Sketch {
		key := state.Key{DB: db, Name: name}
		if refined[key] == nil && allow(key) {
			refined[key] = w.sketches[key].Clone()
		}
		return refined[key]
	}) {
		for key := range refined {
			if _, known := w.shownAt[key]; !known {
				w.shownAt[key] = w.bounds.firstInSection(step, key)
			}
		}
		maps.Copy(w.sketches, refined)
		return len(refined) > 0
	}
	unknown := slices.DeleteFunc(slices.Clone(keys), func(key state.Key) bool {
		return !allow(key) || w.sketches[key].Whole() || w.bounds.contradicts(step, key)
	})
	if len(unknown) == 0 && len(keys) > 0 || !outside.Possible(d) {
		return false
	}
	what := describeKeys(unknown) + " there before the page began"
	for _, key := range unknown {
		w.unseen[key] = true
	}
	if !d.Command.MayWrite() { // what else the page reveals of them still holds
		unknown = nil
	}
	w.assume(at, result.ExistingData, what, unknown)
	return true
}

// assumeOtherData explains a false step that no seed can, where it reads data of which the page shows too little:
// what was carried over from an outside key, or one that an earlier section took to hold something else.
func (w *world) assumeOtherData(at int) bool {
	step := &w.base.Steps[at]
	if step.Unreadable != "" || match.Unprintable(step.Want) != "" {
		return false
	}
	isOpen := func(key state.Key) bool { return w.unseen[key] || w.sketches[key] != nil && !w.sketches[key].Whole() }
	isAnother := func(key state.Key) bool {
		first := w.bounds.firstInSection(at, key)
		return w.sketches[key] != nil && w.shownAt[key] < first && w.base.Steps[w.shownAt[key]].Section != step.Section && !w.bounds.contradicts(at, key) &&
			!reached(w.bounds.written, key, first) && !reached(w.bounds.cleared, key, at) && !slices.Contains(w.base.Steps[first].Command.Creates(w.base.Steps[first].Args), key.Name)
	}
	for i, d := range differences(w.best.run, at) {
		if !outside.Possible(d) {
			continue
		}
		if source := slices.IndexFunc(w.bounds.sourcesAt[i], isOpen); source >= 0 {
			w.assume(at, result.ExistingData, describeKeys(w.bounds.sourcesAt[i][source:])+" there before the page began", nil)
			return true
		}
		if key := slices.IndexFunc(w.bounds.keysAt[i], isAnother); key >= 0 {
			w.assume(at, result.ExistingData, describeKeys(w.bounds.keysAt[i][key:])+" there before its section began, and with other data than above", nil)
			return true
		}
	}
	return false
}

func describeKeys(keys []state.Key) string {
	if len(keys) == 0 {
		return "keys were"
	}
	return fmt.Sprintf("%q was", keys[0].Name)
}

func (w *world) assume(at int, category result.Category, what string, keys []state.Key) {
	w.assumed[at] = match.Assumption{
		Category: category, Reason: "this can be true only if " + what, Keys: keys,
		Hint: "rehearse cannot work out the commands for that: show them, or hide them in @setup",
	}
}

// differences yields each command whose real reply differs from the one that a
// step shows for it: the step's own, or those of its transaction.
func differences(run *observe.Run, at int) iter.Seq2[int, outside.Difference] {
	return func(yield func(int, outside.Difference) bool) {
		step, replies := &run.Steps[at], run.Seen[at].Replies
		if len(replies) != 1 {
			return
		}
		want, got := &reply.Value{Kind: reply.Status, Text: "OK"}, &replies[0] // with no reply shown, any success will do
		switch {
		case len(step.Want) > 1 || len(step.Want) == 1 && got.IsAggregate() && step.Want[0].Kind == reply.Status: // printed raw
			want = new(reply.List(step.Want...))
		case len(step.Want) == 1:
			want = &step.Want[0]
		}
		if step.Command.Name != "EXEC" {
			yield(at, outside.Difference{Command: step.Command, Args: step.Args, Want: want, Got: got})
			return
		}
		item := len(got.Items) - 1
		for i := at - 1; i >= 0 && item >= 0 && len(want.Items) == len(got.Items); i-- {
			if queued := &run.Steps[i]; queued.Conn == step.Conn && run.Seen[i].InMulti {
				d := outside.Difference{Command: queued.Command, Args: queued.Args, Want: &want.Items[item], Got: &got.Items[item]}
				if item--; reply.Format(reply.Raw, *d.Want) != reply.Format(reply.Raw, *d.Got) && !yield(i, d) {
					return
				}
			}
		}
	}
}
