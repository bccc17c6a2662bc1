package samplerun

import (
	"maps"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/printed"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// A wishing works out the replies under which a sample would print what its page
// states. A wrong guess costs a run and no more, since the rules judge each reply,
// and the sample must then really print the stated text.
type wishing struct {
	*reading
	// choosers are the calls at which the server may have had a choice.
	choosers []int
	wants    map[int]*reply.Value
	// spoken holds the parts of wants that some claim has accounted for.
	spoken  map[*reply.Value]bool
	changed map[int]bool
}

// wishes returns those for the next run: the earlier ones, and new ones for the open claims.
func (r *reading) wishes(earlier map[callID]reply.Value) map[callID]reply.Value {
	w := wishing{reading: r, wants: map[int]*reply.Value{}, spoken: map[*reply.Value]bool{}, changed: map[int]bool{}}
	for i, c := range r.calls {
		if c.Command.Varies(c.Args) {
			w.choosers = append(w.choosers, i)
		}
	}
	for i := range r.findings {
		if f := &r.findings[i]; f.outcome == holds || f.outcome == differs {
			f.asked = w.explain(f)
		}
	}
	next := maps.Clone(earlier)
	if next == nil {
		next = map[callID]reply.Value{}
	}
	for _, at := range w.choosers {
		c := &r.calls[at]
		_, wished := earlier[c.id]
		switch picks, _ := c.Picks(); {
		case w.changed[at]:
			next[c.id] = *w.wants[at]
		case picks && !wished: // the next run is to differ in nothing else
			next[c.id] = c.Got
		case slices.Contains(r.orders.inDoubt, at) && !wished:
			if reversed, ok := c.Reversed(); ok {
				next[c.id] = reversed
			}
		}
	}
	return next
}

// explain returns the calls whose replies it has changed for a finding.
func (w *wishing) explain(f *finding) (asked []callID) {
	calls := w.callsBefore(f.shown.last)
	try := func(pair printed.Pair) bool {
		at := w.choose(calls, pair)
		if at >= 0 && pair.Differs() {
			asked = append(asked, w.calls[at].id)
		}
		return at >= 0
	}
	whole := printed.Pair{Stated: f.unhedged(), Printed: strings.TrimSpace(f.shown.text)}
	if content, ok := printed.Unquote(whole.Stated); ok {
		whole.Stated = content
	}
	if f.outcome == differs && strings.ContainsAny(whole.Printed+whole.Stated, " \n") && try(whole) {
		return asked
	}
	for _, pair := range f.closest.Pairs {
		if !try(pair) && pair.Differs() && !slices.ContainsFunc(pair.Numbers(), try) {
			w.popInstead(calls, pair)
		}
	}
	return asked
}

func (w *wishing) want(at int) *reply.Value {
	if w.wants[at] == nil {
		w.wants[at] = &reply.Clone([]reply.Value{w.calls[at].Got})[0]
	}
	return w.wants[at]
}

// choose finds the choice that a printed word came from, and puts the stated one
// in its place. It looks among the latest calls first, and within those that had
// no output between them, in order. It returns the call, or -1.
func (w *wishing) choose(calls int, pair printed.Pair) int {
	const reach = 500
	end, _ := slices.BinarySearch(w.choosers, calls)
	for oldest := max(0, end-reach); end > oldest; {
		start, _ := slices.BinarySearch(w.choosers, w.batchStart(w.choosers[end-1]))
		for _, at := range w.choosers[max(start, oldest):end] {
			want := w.want(at)
			for leaf := range want.Walk() {
				if w.spoken[leaf] || !strings.Contains(leaf.Text, pair.Printed) {
					continue
				}
				if text, chosen := w.calls[at].Instead(want, leaf, pair.Printed, pair.Stated); chosen {
					w.spoken[leaf] = strings.TrimSpace(leaf.Text) == pair.Printed
					if pair.Differs() {
						leaf.Text, w.changed[at] = text, true
					}
					return at
				}
			}
		}
		end = start
	}
	return -1
}

// popInstead is for a page that shows what is left, but not what was popped.
func (w *wishing) popInstead(calls int, pair printed.Pair) {
	for _, at := range w.choosers {
		if _, removes := w.calls[at].Picks(); !removes || at >= calls {
			continue
		}
		for leaf := range w.want(at).Walk() {
			if !w.spoken[leaf] && leaf.IsText() && leaf.Text == pair.Stated {
				leaf.Text, w.spoken[leaf], w.changed[at] = pair.Printed, true, true
				return
			}
		}
	}
}
