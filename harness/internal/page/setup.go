package page

import (
	"maps"
	"slices"

	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// mostSetupsWeighed bounds the replays that weigh set-ups one at a time.
const mostSetupsWeighed = 8

// withSetups adds to the base the blocks of bare commands that make the page truer.
func (q *inquiry) withSetups(best *trial) *trial {
	wanted := q.setupsNear(best)
	if len(wanted) == 0 {
		return best
	}
	chosen, base := map[int]bool{}, q.base
	weigh := func(choice map[int]bool, onTie bool) {
		q.use(q.page.WithSetups(func(i int) bool { return choice[i] }))
		t := q.try(reading{})
		if fewer := best.allFailures() - t.allFailures(); !t.Broken && (fewer > 0 || fewer == 0 && onTie) {
			best, chosen, base = t, choice, q.base
		}
	}
	all := map[int]bool{}
	for _, i := range wanted {
		all[i] = true
	}
	// A reply that is false either way is best told against the data that it is about.
	weigh(all, readsMissingData(best))
	for _, i := range wanted[:min(len(wanted), mostSetupsWeighed)] {
		if best.allFailures() == 0 || len(wanted) == 1 {
			break
		}
		choice := maps.Clone(chosen)
		choice[i] = !choice[i]
		weigh(choice, false)
	}
	q.base = base
	return best
}

// setupsNear returns the set-ups that could bear on a false step below them.
func (q *inquiry) setupsNear(t *trial) (wanted []int) {
	lastOn, lastOfAll, lastKeyless := map[string]int{}, -1, -1
	for i := range q.base.Steps {
		if step := &q.base.Steps[i]; t.fails(i) {
			keys := step.Command.Keys(step.Args)
			if lastOfAll = i; len(keys) == 0 || step.Command.ReadsKeyspace(step.Args) || step.Command.Group == "" {
				lastKeyless = i
			}
			for _, key := range keys {
				lastOn[key] = i + 1
			}
		}
	}
	for i, setup := range q.page.Setups {
		if setup.Before <= lastOfAll && slices.ContainsFunc(setup.Steps, func(step transcript.Step) bool {
			keys := step.Command.Keys(step.Args)
			return !step.Command.ReadOnly && (len(keys) == 0 || setup.Before <= lastKeyless ||
				slices.ContainsFunc(keys, func(key string) bool { return lastOn[key] > setup.Before || q.feeds(key, setup.Before) }))
		}) {
			wanted = append(wanted, i)
		}
	}
	return wanted
}

// feeds reports whether a later step carries a key's data to another key.
func (q *inquiry) feeds(key string, from int) bool {
	return slices.ContainsFunc(q.base.Steps[from:], func(step transcript.Step) bool {
		return step.Command.Writes && len(step.Args) > 2 && slices.Contains(step.Args, key) && len(step.Command.Keys(step.Args)) > 1
	})
}

// readsMissingData reports whether each false step got what a missing key gives.
func readsMissingData(t *trial) bool {
	for i := range t.Checks {
		if replies := t.run.Seen[i].Replies; t.fails(i) && (len(replies) != 1 || !t.run.Steps[i].Command.IsNothing(&replies[0])) {
			return false
		}
	}
	return true
}
