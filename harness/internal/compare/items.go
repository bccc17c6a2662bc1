package compare

import (
	"slices"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// labelSize is how many items go with each number that redis-cli prints.
func labelSize(v *reply.Value) int {
	if v.Kind == reply.Map {
		return 2
	}
	return 1
}

// IsElision reports whether a documented item is dots.
func IsElision(v reply.Value) bool { return v.Kind == reply.Elision }

// stretch is a run of documented items between dots.
type stretch struct {
	items []reply.Value
	// start is its index in the real reply, or -1 if the page does not tell.
	start int
	// last is true if no dots follow it.
	last bool
}

func stretches(items []reply.Value, labelSize int) (all []stretch) {
	for from := 0; from < len(items); {
		length := slices.IndexFunc(items[from:], IsElision)
		if length < 0 {
			length = len(items) - from
		}
		if length > 0 {
			next := stretch{items: items[from : from+length], start: -1, last: from+length == len(items)}
			if position := int(items[from].Position); from == 0 || position > 0 {
				next.start = max(0, position-1) * labelSize
			}
			all = append(all, next)
		}
		from += length + 1
	}
	return all
}

// Sequence matches documented items, with any dots among them, to count real ones in order.
func (c *Comparer) Sequence(items []reply.Value, count, labelSize int, fits func(item *reply.Value, at int) bool) bool {
	fitsAt := func(items []reply.Value, start int) bool {
		for i := range items {
			if !fits(&items[i], start+i) {
				return false
			}
		}
		return true
	}
	if !slices.ContainsFunc(items, IsElision) {
		return len(items) == count && fitsAt(items, 0)
	}
	next := 0
	for _, s := range stretches(items, labelSize) {
		from, to := next, count-len(s.items)
		if s.last {
			from = max(from, to)
		}
		if s.start >= 0 {
			from, to = max(from, s.start), min(to, s.start)
		}
		for from <= to && !c.Attempt(func() bool { return fitsAt(s.items, from) }) {
			from++
		}
		if from > to {
			return false
		}
		next = from + len(s.items)
	}
	return true
}

// GroupsOf cuts documented items into groups of size, leaving out the dots. A
// group that dots cut short has what is shown of it; one that lost its start
// is dropped. It is false if the page's numbering cannot fit count items.
func GroupsOf(want *reply.Value, size, count int) (groups [][]reply.Value, ok bool) {
	elided, shown := slices.ContainsFunc(want.Items, IsElision), 0
	for _, s := range stretches(want.Items, labelSize(want)) {
		if end := s.start + len(s.items); s.start >= 0 && (end > count || s.last && end != count) {
			return nil, false
		}
		shown += len(s.items)
		groups = slices.AppendSeq(groups, slices.Chunk(s.items[max(0, s.start)%size:], size))
	}
	return groups, shown == count || elided && shown < count
}

// Unordered matches groups of size items, each documented one to a real one of its own.
func (c *Comparer) Unordered(want, got *reply.Value, size int, shape *command.Shape) bool {
	groups, ok := GroupsOf(want, size, len(got.Items))
	if ok = ok && len(got.Items)%size == 0; ok {
		p := pairing{Comparer: c, got: got.Items, size: size, shape: shape, taken: make([]bool, len(got.Items))}
		ok = !slices.ContainsFunc(p.byName(groups), func(group []reply.Value) bool { return !p.takeAny(group) })
	}
	if !ok { // most such failures are only a wrong pairing on the way, so the items are named lazily
		c.why = func() string { return c.difference(want, got, size, shape) }
	}
	return ok
}

// pairing gives documented groups of items each a real one of its own.
type pairing struct {
	*Comparer
	got   []reply.Value
	size  int
	shape *command.Shape
	taken []bool
}

func (p *pairing) take(group []reply.Value, at int) bool {
	fits := !p.taken[at] && p.Attempt(func() bool {
		if p.size == 1 {
			return p.Fits(&group[0], &p.got[at], p.shape.Item)
		}
		return p.Fits(&group[0], &p.got[at], nil) && (len(group) == 1 || p.Fits(&group[1], &p.got[at+1], p.shape.ValueOf(p.got[at].Text)))
	})
	p.taken[at] = p.taken[at] || fits
	return fits
}

func (p *pairing) takeAny(group []reply.Value) bool {
	for at := 0; at < len(p.got); at += p.size {
		if p.take(group, at) {
			return true
		}
	}
	return false
}

// byName pairs the groups that start as a real one does, and returns the others:
// placeholders and the like, which choose last.
func (p *pairing) byName(groups [][]reply.Value) (loose [][]reply.Value) {
	places := make(map[string][]int, len(p.got)/p.size)
	for at := len(p.got) - p.size; at >= 0; at -= p.size {
		name := firstText(&p.got[at])
		places[name] = append(places[name], at)
	}
	for _, group := range groups {
		name := firstText(&group[0])
		candidates := places[name]
		for len(candidates) > 0 && p.taken[candidates[len(candidates)-1]] {
			candidates = candidates[:len(candidates)-1]
		}
		places[name] = candidates
		found := false
		for i := len(candidates) - 1; i >= 0 && !found && group[0].Kind != reply.Placeholder; i-- {
			found = p.take(group, candidates[i])
		}
		if !found {
			loose = append(loose, group)
		}
	}
	return loose
}

func firstText(v *reply.Value) string {
	for v.IsAggregate() && len(v.Items) > 0 {
		v = &v.Items[0]
	}
	return v.Text
}
