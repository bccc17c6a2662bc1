package rule

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/state"
)

// briefLife is a lifetime that may well run out while the next command is typed.
const briefLife = 5 * time.Second

// mayLapse reports whether a reader could have waited d out, and the page gives
// some sign of having done so.
func mayLapse(m *state.Model, d *state.Deadline, c *command.Command) bool {
	if d == nil || !d.Known() || m.Clock.Test(m.Over(d)) != nil {
		return false
	}
	switch left := time.Duration(min(m.Left(d), math.MaxInt32)) * time.Millisecond; {
	case left <= 0 || m.Clock.HintedSince(d.SetAt):
		return true
	case !c.ReadOnly:
		return d.Seen && left <= briefLife
	default:
		return left <= briefLife || (d.Seen || c.Lifetime != nil) && left <= m.TypingDelay
	}
}

func listsFields(c *command.Command) bool { return c.Name == "HGETALL" || c.Name == "HKEYS" }

// endAsShown ends the targets that a documented reply shows gone, where they may be.
func (cuts limits) endAsShown(t *Turn, m *state.Model, r Request) error {
	candidates := lapsable(t, m, r)
	if len(candidates) == 0 || reply.Contains([]reply.Value{*r.Want}, reply.Elision) {
		return nil
	}
	trial, err := tryAlive(t, r)
	if err != nil {
		return err
	}
	for _, target := range shownGoneOf(candidates, r, trial) {
		cuts[target] = 0
	}
	return nil
}

// lapsable returns the targets of a request that may have lapsed, soonest first.
func lapsable(t *Turn, m *state.Model, r Request) (targets []command.Target) {
	if r.Command.RunsScript {
		return nil
	}
	left := map[command.Target]int64{}
	consider := func(target command.Target, d *state.Deadline) {
		if _, known := left[target]; known || !mayLapse(m, d, r.Command) {
			return
		}
		if stated, _ := m.Clock.Between(d.SetAt, t.At); stated < d.Most { // else the server has seen to it
			targets, left[target] = append(targets, target), m.Left(d)
		}
	}
	if r.Command.ReadsKeyspace(r.Args) {
		for _, key := range timedIn(m, t.DB) {
			consider(command.Target{Key: key}, m.DeadlineOf(t.DB, command.Target{Key: key}))
		}
	} else {
		for target, d := range metBy(t, m, r) {
			consider(target, d)
		}
	}
	slices.SortFunc(targets, func(a, b command.Target) int {
		return cmp.Or(cmp.Compare(left[a], left[b]), strings.Compare(a.Key, b.Key), strings.Compare(a.Field, b.Field))
	})
	return targets
}

// tryAlive returns what a request gives while its targets live, or nil where that cannot be asked.
func tryAlive(t *Turn, r Request) (*reply.Value, error) {
	switch {
	case r.Command.ReadOnly && r.Command.Timeout == nil:
		replies, err := t.Aside(r.Args)
		return &replies[0], err
	case r.Command.Group == "string" && r.Want.Kind == reply.Integer: // a counter at zero counts as a missing one does
		replies, err := t.Aside([]string{"GET", r.Args[1]})
		if replies[0].Text == "0" && !strings.HasSuffix(r.Command.Name, "NX") {
			return r.Want, err
		}
		return nil, err
	}
	return nil, nil
}

// shownGoneOf returns the candidates whose end makes the difference between the
// documented reply and the one given while they live.
func shownGoneOf(candidates []command.Target, r Request, alive *reply.Value) []command.Target {
	keep := func(keeps func(command.Target) bool) []command.Target {
		return slices.DeleteFunc(slices.Clone(candidates), func(target command.Target) bool { return !keeps(target) })
	}
	switch r.Command.Name {
	case "DBSIZE", "EXISTS", "HLEN":
		shown, counted := r.Want.AsInt()
		living, _ := alive.AsInt()
		if r.Command.Name != "HLEN" || shown > 0 {
			counts := keep(func(target command.Target) bool { return target.IsField == (r.Command.Name == "HLEN") })
			if lapsed := living - shown; counted && lapsed >= 0 && lapsed <= int64(len(counts)) {
				return counts[:lapsed]
			}
		}
	case "KEYS", "SCAN", "HKEYS", "HGETALL":
		if r.Command.Scan != nil && (len(r.Want.Items) != 2 || r.Want.Items[0].Text != "0" || r.Args[1] != "0") {
			return nil
		}
		if shown, living := shownTexts(r.Want), shownTexts(alive); len(shown) > 0 || !listsFields(r.Command) {
			return keep(func(target command.Target) bool {
				name := cmp.Or(target.Field, target.Key)
				return target.IsField == listsFields(r.Command) && slices.Contains(living, name) && !slices.Contains(shown, name)
			})
		}
	}
	gone := map[command.Target]bool{}
	for _, sighting := range r.Command.Sightings(r.Args, r.Want) {
		gone[sighting.Target] = sighting.Gone
	}
	if alive != nil { // a live key may give that reply too
		for _, sighting := range r.Command.Sightings(r.Args, alive) {
			gone[sighting.Target] = gone[sighting.Target] && !sighting.Gone
		}
	}
	// A field ends by its own deadline if it can, and else with its key. A key with no deadline ends with its fields.
	for target, isGone := range maps.Clone(gone) {
		if isGone && target.IsField && !slices.Contains(candidates, target) {
			gone[command.Target{Key: target.Key}] = true
		}
	}
	return keep(func(target command.Target) bool {
		key := command.Target{Key: target.Key}
		return gone[target] || gone[key] && !slices.Contains(candidates, key)
	})
}
