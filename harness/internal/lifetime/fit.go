package lifetime

import (
	"cmp"
	"slices"
)

// Span is a page's claim that from Least to Most passed between two steps.
type Span struct {
	From, To    int
	Least, Most int64
}

// Misfit is a span that cannot hold together with the others.
type Misfit struct {
	Index int
	// Passed is an amount of time that would have fitted.
	Passed int64
	// Against is the index of a span that it contradicts, or -1 if it is
	// impossible on its own.
	Against int
}

// largestReordered bounds the second attempt, which is quadratic.
const largestReordered = 2000

// Fit finds one timing of the page under which the spans hold, and returns
// those that must be given up. Spans come in the order of their To.
func (c *Clock) Fit(spans []Span) (misfits []Misfit) {
	var contested []int
	anyDelay := false
	for i, s := range spans {
		least, most := c.Between(s.From, s.To)
		if s.Most < least || s.Least > most {
			misfits = append(misfits, Misfit{Index: i, Passed: least, Against: -1})
			continue
		}
		contested, anyDelay = append(contested, i), anyDelay || s.Least > least
	}
	if !anyDelay { // a reader who types in no time satisfies them all
		return misfits
	}
	for _, group := range overlapping(spans, contested) {
		misfits = append(misfits, c.fitGroup(spans, group)...)
	}
	return misfits
}

// overlapping splits spans into groups that share no stretch of the page.
func overlapping(spans []Span, indexes []int) (groups [][]int) {
	end, reach := len(indexes), 0
	for at, index := range slices.Backward(indexes) {
		if s := spans[index]; at == end-1 || s.From < reach {
			reach = s.From
		}
		if at == 0 || spans[indexes[at-1]].To <= reach {
			groups, end = append(groups, indexes[at:end]), at
		}
	}
	return groups
}

// fitGroup blames as few replies as it can. Read in order, a later reply takes
// the blame for contradicting an earlier one. But a reply that needs no delay
// is what the server really gave, so trusting those first may blame fewer.
func (c *Clock) fitGroup(spans []Span, group []int) []Misfit {
	inOrder := c.solve(spans, group)
	if len(inOrder) == 0 || len(group) > largestReordered {
		return inOrder
	}
	needsDelay := func(i int) int {
		if least, _ := c.Between(spans[i].From, spans[i].To); spans[i].Least > least {
			return 1
		}
		return 0
	}
	reordered := c.solve(spans, slices.SortedStableFunc(slices.Values(group), func(a, b int) int { return cmp.Compare(needsDelay(a), needsDelay(b)) }))
	first := inOrder[0]
	countsUp := first.Against >= 0 && spans[first.Against].From == spans[first.Index].From
	if len(reordered) < len(inOrder) || len(reordered) == len(inOrder) && !countsUp {
		return reordered
	}
	return inOrder
}

// timing is the earliest time of each step that satisfies the spans so far: a
// system of difference constraints, solved as they come.
type timing struct {
	clock *Clock
	steps []int
	at    []int64
	edges [][]edge
}

// An edge says that its target is at least gap later than its source.
type edge struct {
	to   int
	gap  int64
	span int // -1 for the clock's own
}

func (c *Clock) solve(spans []Span, order []int) (misfits []Misfit) {
	t := timing{clock: c}
	for _, i := range order {
		t.steps = append(t.steps, spans[i].From, spans[i].To)
	}
	slices.Sort(t.steps)
	t.steps = slices.Compact(t.steps)
	for _, i := range order {
		s := spans[i]
		from, to := t.node(s.From), t.node(s.To)
		passed := t.at[to] - t.at[from]
		against, ok := t.require(from, edge{to, s.Least, i})
		if ok {
			if against, ok = t.require(to, edge{from, -s.Most, i}); !ok {
				t.edges[from] = t.edges[from][:len(t.edges[from])-1]
			}
		}
		if !ok {
			misfits = append(misfits, Misfit{Index: i, Passed: passed, Against: against})
		}
	}
	return misfits
}

// node returns a step's place in the system, adding steps up to it.
func (t *timing) node(step int) int {
	index, _ := slices.BinarySearch(t.steps, step)
	for n := len(t.at); n <= index; n++ {
		t.at, t.edges = append(t.at, 0), append(t.edges, nil)
		if n > 0 {
			least, most := t.clock.Between(t.steps[n-1], t.steps[n])
			t.at[n] = t.at[n-1] + least
			t.edges[n-1], t.edges[n] = append(t.edges[n-1], edge{n, least, -1}), append(t.edges[n], edge{n - 1, -most, -1})
		}
	}
	return index
}

// require adds an edge and moves steps later until all hold. If that comes
// round to move the edge's own source, no timing exists, and nothing changes.
func (t *timing) require(source int, e edge) (against int, ok bool) {
	type push struct {
		node    int
		at      int64
		through int
	}
	var undo []push
	for queue := []push{{e.to, t.at[source] + e.gap, -1}}; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		if p.at <= t.at[p.node] {
			continue
		}
		if p.node == source {
			for _, old := range slices.Backward(undo) {
				t.at[old.node] = old.at
			}
			return p.through, false
		}
		undo, t.at[p.node] = append(undo, push{node: p.node, at: t.at[p.node]}), p.at
		for _, next := range t.edges[p.node] {
			if p.at+next.gap > t.at[next.to] {
				queue = append(queue, push{next.to, p.at + next.gap, max(p.through, next.span)})
			}
		}
	}
	t.edges[source] = append(t.edges[source], e)
	return -1, true
}
