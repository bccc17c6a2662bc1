package page

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/match"
	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/rule/outside"
	"github.com/rehearse/rehearse/harness/internal/state"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

// world is what lies outside a page: data from before it, and other clients. It
// is built up a guess at a time, and a guess is kept only if a replay bears it out.
type world struct {
	*inquiry
	plain, best *trial
	guesses
	bounds bounds
	// unseen holds the keys that were there, with content that no set-up can give.
	unseen   map[state.Key]bool
	premises map[any]*premise
}

type guesses struct {
	sketches map[state.Key]*outside.Sketch
	// shownAt is the step that first tells of each sketched key.
	shownAt map[state.Key]int
	acts    map[int]outside.Act
	assumed map[int]match.Assumption
}

func (g guesses) clone() guesses {
	return guesses{maps.Clone(g.sketches), maps.Clone(g.shownAt), maps.Clone(g.acts), maps.Clone(g.assumed)}
}

// The bounds on replays: for one step, since a list's length and its items come
// out one after the other, and for a page.
const mostAttempts, mostGuesses = 3, 150

// findWorld explains as many false steps as it can, in order.
func (q *inquiry) findWorld(plain *trial) *world {
	w := &world{inquiry: q, plain: plain, best: plain, bounds: boundsOf(plain.run), unseen: map[state.Key]bool{}, premises: map[any]*premise{}}
	w.guesses = guesses{map[state.Key]*outside.Sketch{}, map[state.Key]int{}, map[int]outside.Act{}, map[int]match.Assumption{}}
	replays, unreplayed := 0, false
	for i := 0; i < len(q.base.Steps) && replays < mostGuesses; i++ {
		if !w.best.fails(i) {
			continue
		}
		kept, t := w.clone(), w.best
		isFalse := func() bool { // an assumption that leaves no doubt changes no other step
			assumption, made := w.assumed[i]
			return t.fails(i) && (!made || assumption.Keys != nil)
		}
		for attempt := 0; attempt < mostAttempts && isFalse() && !t.Broken && w.guess(t, i); attempt++ {
			if isFalse() {
				t = q.try(w.reading())
				replays++
			}
		}
		if isFalse() || t.Broken || t != w.best && w.spoils(t, i) {
			w.guesses = kept
		} else {
			w.best, unreplayed = t, t.fails(i)
		}
	}
	if unreplayed {
		w.best = q.try(w.reading())
	}
	return w
}

// spoils reports whether a guess makes false an earlier step that rests on the
// guesses before it, or one in the same section. The page then contradicts itself.
func (w *world) spoils(t *trial, at int) bool {
	for i := range at {
		if t.fails(i) && !w.best.fails(i) && (w.plain.fails(i) || w.base.Steps[i].Section == w.base.Steps[at].Section) {
			return true
		}
	}
	return false
}

func (w *world) reading() reading {
	g := w.clone()
	return reading{assumed: g.assumed, refuted: w.plain.refuted, staged: func(fresh map[int]bool) map[int][][]string {
		staged := map[int][][]string{}
		for _, key := range g.keys() {
			for _, at := range w.placesFor(key, g.shownAt[key], fresh) {
				staged[at] = append(staged[at], g.commands(key)...)
			}
		}
		for _, at := range slices.Sorted(maps.Keys(g.acts)) {
			staged[g.acts[at].Before] = append(staged[g.acts[at].Before], g.acts[at].Commands...)
		}
		return staged
	}}
}

func (g guesses) keys() []state.Key {
	return slices.SortedFunc(maps.Keys(g.sketches), func(a, b state.Key) int { return cmp.Or(a.DB-b.DB, strings.Compare(a.Name, b.Name)) })
}

func (g guesses) commands(key state.Key) [][]string {
	commands := g.sketches[key].Commands(key.Name)
	if key.DB != 0 {
		return slices.Insert(commands, 0, []string{"SELECT", strconv.Itoa(key.DB)})
	}
	return commands
}

// placesFor returns where a key is seeded: ahead of its first mention, and of the
// first after each fresh start, unless that one creates it.
func (w *world) placesFor(key state.Key, first int, fresh map[int]bool) []int {
	places, wiped := []int{w.placeFor(key, first)}, false
	for i := first + 1; i < len(w.base.Steps); i++ {
		step := &w.base.Steps[i]
		if wiped = wiped || fresh[i] || step.Fresh; wiped && slices.Contains(step.Command.Keys(step.Args), key.Name) {
			if wiped = false; !slices.Contains(step.Command.Creates(step.Args), key.Name) {
				places = append(places, w.placeFor(key, i))
			}
		}
	}
	return places
}

// placeFor prefers the top of the block, where an invisible comment can stand.
func (w *world) placeFor(key state.Key, at int) int {
	steps, seen := w.base.Steps, w.bounds.run.Seen
	for at > 0 && !steps[at].Fresh && steps[at-1].Group == steps[at].Group && (key.DB == 0 && seen[at-1].DB == 0 || seen[at].InMulti) {
		at--
	}
	return at
}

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
	if what := outside.Installed(d, w.base.Steps[:step]); what != "" {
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
				w.shownAt[key] = w.bounds.firstMention(key, step)
			}
		}
		maps.Copy(w.sketches, refined)
		return len(refined) > 0
	}
	unknown := slices.DeleteFunc(slices.Clone(keys), func(key state.Key) bool { return !allow(key) || w.sketches[key].Whole() })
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
