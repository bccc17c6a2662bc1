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
	if !ok || len(got.Items)%size != 0 {
		return c.rejectItems(want, got, size)
	}
	byName := make(map[string][]int, len(got.Items)/size)
	for at := len(got.Items) - size; at >= 0; at -= size {
		name := firstText(&got.Items[at])
		byName[name] = append(byName[name], at)
	}
	taken := make([]bool, len(got.Items))
	take := func(group []reply.Value, at int) bool {
		fits := !taken[at] && c.Attempt(func() bool {
			if size == 1 {
				return c.Fits(&group[0], &got.Items[at], shape.Item)
			}
			return c.Fits(&group[0], &got.Items[at], nil) && (len(group) == 1 || c.Fits(&group[1], &got.Items[at+1], shape.ValueOf(got.Items[at].Text)))
		})
		taken[at] = taken[at] || fits
		return fits
	}
	var loose [][]reply.Value // placeholders and the like choose last
	for _, group := range groups {
		name := firstText(&group[0])
		candidates := byName[name]
		for len(candidates) > 0 && taken[candidates[len(candidates)-1]] {
			candidates = candidates[:len(candidates)-1]
		}
		byName[name] = candidates
		found := false
		for i := len(candidates) - 1; i >= 0 && !found && group[0].Kind != reply.Placeholder; i-- {
			found = take(group, candidates[i])
		}
		if !found {
			loose = append(loose, group)
		}
	}
	for _, group := range loose {
		at := 0
		for at < len(got.Items) && !take(group, at) {
			at += size
		}
		if at == len(got.Items) {
			return c.rejectItems(want, got, size)
		}
	}
	return true
}

func firstText(v *reply.Value) string {
	for v.IsAggregate() && len(v.Items) > 0 {
		v = &v.Items[0]
	}
	return v.Text
}
