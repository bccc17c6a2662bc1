package rule

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/state"
)

// lifetimes is the rule for deadlines. Our server's clock lags the page's, so a
// lifetime is judged on the model alone. The server is steered only where time
// decides a reply: a key that has lapsed, GT or LT, and what a script may see.
type lifetimes struct {
	plain
	// named holds the names of the keys that may have a deadline, each with the
	// longest lifetime that it was given. mayBeProved is true if a reply may have
	// shown time passing, and opaque if a script may have set lifetimes. They spare
	// most steps the wait for the model.
	named               map[string]int64
	mayBeProved, opaque bool
	// blurred are the targets whose deadlines the current step may change unseen.
	blurred []command.Target

	effects []command.Effect
	keys    []string
}

func (l *lifetimes) Before(t *Turn) error {
	l.blurred = nil
	if len(l.named) > 0 && slices.ContainsFunc(t.Runs, l.turnsOnTime) {
		m, err := t.State()
		if err != nil {
			return err
		}
		l.mayBeProved = m.Clock.Proved()
		if err := l.catchUp(t, m); err != nil {
			return err
		}
	}
	for _, r := range t.Runs {
		l.noteNames(r)
	}
	return nil
}

func (l *lifetimes) After(t *Turn) error {
	if len(l.blurred) == 0 {
		return nil
	}
	found, err := t.Limit(l.blurred, func(int) int64 { return state.Forever })
	t.note().After = found
	return err
}

// turnsOnTime reports whether the page's clock could decide the reply to a request.
func (l *lifetimes) turnsOnTime(r Request) bool {
	if r.Command.ReadsKeyspace(r.Args) {
		return true
	}
	if r.Command.Lifetime != nil && r.Want != nil && r.Want.Kind == reply.Integer && !strings.HasPrefix(r.Want.Text, "-") {
		return false // the model alone judges it
	}
	l.keys = r.Command.AppendKeys(l.keys[:0], r.Args)
	if !slices.ContainsFunc(l.keys, func(key string) bool { return l.named[key] > 0 }) {
		return false
	}
	if _, compares := r.Command.Compares(r.Args); compares || l.mayBeProved {
		return true
	}
	return r.Want != nil && (listsFields(r.Command) || r.Command.Name == "EXISTS" || slices.ContainsFunc(r.Command.Sightings(r.Args, r.Want), isGone))
}

func isGone(s command.Sighting) bool { return s.Gone }

func (l *lifetimes) noteNames(r Request) {
	name := func(key string, ms int64) {
		if l.named == nil {
			l.named = map[string]int64{}
		}
		l.named[key] = max(l.named[key], ms, 1)
	}
	l.opaque = l.opaque || r.Command.RunsScript || r.Command.Group == ""
	l.effects = r.Command.AppendEffects(l.effects[:0], r.Args, nil)
	for _, effect := range l.effects {
		switch effect.Op {
		case command.Expire: // a date is longer than any lifetime shown
			name(effect.Key, effect.MS)
		case command.Blur:
			name(effect.Key, state.Forever)
			l.blurred = append(l.blurred, effect.Target)
		case command.Move, command.Copy:
			name(effect.To, state.Forever)
		default:
		}
	}
	if r.Command.Lifetime != nil && r.Want != nil && len(r.Args) > 1 {
		shown, isNumber := r.Want.AsInt()
		longest := l.named[r.Args[1]]
		countsDown := !isNumber || shown >= 0 && (l.opaque || longest == 0 || shown < (longest-1)/r.Command.Lifetime.Unit.Milliseconds()+1)
		l.mayBeProved = l.mayBeProved || countsDown
		if longest == 0 && countsDown {
			name(r.Args[1], state.Forever)
		}
	}
}

// limits holds the most that each of some targets may have left.
type limits map[command.Target]int64

// catchUp brings the deadlines that the step meets to where the page has them.
func (l *lifetimes) catchUp(t *Turn, m *state.Model) error {
	cuts, met := limits{}, map[string]bool{}
	for _, r := range t.Runs {
		for target, d := range metBy(t, m, r) {
			stated, _ := m.Clock.Between(d.SetAt, t.At)
			switch {
			case !d.Known() || stated >= d.Most: // the server has seen to it
			case m.Left(d) < 0 && m.Clock.Test(m.Alive(d)) != nil:
				cuts[target] = 0
			case r.Command.RunsScript:
				cuts[target], l.blurred = forScript(m.Left(d)), append(l.blurred, target)
			}
		}
		// Within a transaction, an earlier command may be why a key is gone.
		keys := r.Command.Keys(r.Args)
		if r.Want != nil && !slices.ContainsFunc(keys, func(key string) bool { return met[key] }) {
			cuts.compare(t, m, r)
			if err := cuts.endAsShown(t, m, r); err != nil {
				return err
			}
		}
		for _, key := range keys {
			met[key] = met[key] || r.Command.MayWrite()
		}
	}
	return cuts.apply(t)
}

// forScript is the lifetime to show a script: the page's, less a little, so that
// a renewal can be told from no change.
func forScript(left int64) int64 {
	const nudge, shortest = 20, 1000
	return max(left-nudge, shortest)
}

// metBy yields the deadlines that could show in the reply to a request.
func metBy(t *Turn, m *state.Model, r Request) iter.Seq2[command.Target, *state.Deadline] {
	return func(yield func(command.Target, *state.Deadline) bool) {
		keys := r.Command.Keys(r.Args)
		if r.Command.RunsScript { // it may name keys among its other arguments, or in its source
			keys = slices.Concat(r.Args[1:], strings.FieldsFunc(r.Args[min(1, len(r.Args)-1)], func(c rune) bool { return c == '\'' || c == '"' }))
		} else if r.Command.ReadsKeyspace(r.Args) && m.Clock.Proved() {
			keys = timedIn(m, t.DB)
		}
		if r.Command.Fields != nil && len(keys) == 1 { // a hash may have very many others
			for _, target := range append(r.Command.Targets(r.Args), command.Target{Key: keys[0]}) {
				if d := m.DeadlineOf(t.DB, target); d != nil && !yield(target, d) {
					return
				}
			}
			return
		}
		for _, key := range keys {
			for target, d := range m.Deadlines(state.Key{DB: t.DB, Name: key}) {
				if !yield(target, d) {
					return
				}
			}
		}
	}
}

func timedIn(m *state.Model, db int) (names []string) {
	for key := range m.TimedKeys() {
		if key.DB == db {
			names = append(names, key.Name)
		}
	}
	return names
}

// compare makes GT and LT come out as the page shows, if its clock allows that,
// and else as the clock requires.
func (cuts limits) compare(t *Turn, m *state.Model, r Request) {
	comparison, compares := r.Command.Compares(r.Args)
	if !compares {
		return
	}
	shown := r.Want.Listed()
	for i, target := range r.Command.Targets(r.Args) {
		d := m.DeadlineOf(t.DB, target)
		if _, ended := cuts[target]; ended || d == nil || !d.Known() || i >= len(shown) {
			continue
		}
		less := comparison.Greater == (shown[i].Text == "1")
		if m.Clock.Test(m.Compared(d, comparison.MS, less)) != nil {
			if less = !less; shown[i].Text == "0" && !target.IsField && mayLapse(m, d, r.Command) { // a missing key refuses too
				cuts[target] = 0
				continue
			}
		}
		if less && comparison.MS > 1 {
			cuts[target] = comparison.MS - 1
		}
	}
}

func (cuts limits) apply(t *Turn) error {
	if len(cuts) == 0 {
		return nil
	}
	targets := slices.Collect(maps.Keys(cuts))
	left, err := t.Limit(targets, func(i int) int64 { return cuts[targets[i]] })
	if t.note().Before = left; slices.ContainsFunc(left, func(l observe.Lifetime) bool { return l.Ended }) {
		t.note().Steered = "the lifetime was made to run out, as it had on the page"
	}
	return err
}
