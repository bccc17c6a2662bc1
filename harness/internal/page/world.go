package page

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/match"
	"github.com/rehearse/rehearse/harness/internal/rule/outside"
	"github.com/rehearse/rehearse/harness/internal/state"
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
			unreplayed = w.assumeOtherData(i) || unreplayed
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
