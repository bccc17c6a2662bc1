package state

import (
	"math"
	"slices"
)

// Forever is a Span's Most where it has none.
const Forever = math.MaxInt64 / 4

// Span is a claim that from Least to Most milliseconds passed between two steps.
type Span struct {
	From, To    int
	Least, Most int64
}

// Conflict is why a span cannot hold.
type Conflict struct {
	Span
	// Against is the step whose reply rules it out, or -1 if the page's pauses alone do.
	Against int
	// SameStart is true if that reply is about a lifetime set at the same step.
	SameStart bool
	// TooLong is true if the span needs more time to pass than can, and false if less than must.
	TooLong bool
}

// Clock is the page's one clock: a system of difference constraints on when each
// step was typed. It always holds one timing that satisfies them all.
type Clock struct {
	// least and most are the sums of the gaps from the first step, and at is that timing.
	least, most, at []int64
	// newest is the latest edge out of each step, counted from 1.
	newest []int32
	edges  []edge
	// moves is what the timing was before each change since the last commit.
	moves []move
	// hintedAt is the latest step before which the page says that time passes, and vagueAt without insisting on how much.
	hintedAt, vagueAt int
	// proofs counts the edges that need more time to pass than the page states.
	proofs int
	// While a what-if runs, the claims of one step are ignored, and steps past horizon too.
	ignored, horizon int
}

// An edge says that a step is at least gap later than another. One that points
// forward proves that time passed; one that points back, that no more did.
type edge struct {
	from, to, next int32
	gap            int64
}

func (e *edge) claimant() int { return int(max(e.from, e.to)) }

type move struct {
	step int
	at   int64
}

func newClock(steps int) Clock {
	sums := make([]int64, 3*steps)
	return Clock{
		least: sums[:0:steps], most: sums[steps : steps : 2*steps], at: sums[2*steps : 2*steps], newest: make([]int32, 0, steps),
		ignored: -1, horizon: math.MaxInt, hintedAt: -1,
	}
}

// advance adds the next step: at least stated passes before it, and at most that plus slack.
func (c *Clock) advance(stated, slack int64) {
	var least, most, at int64
	if last := len(c.at) - 1; last >= 0 {
		least, most, at = c.least[last], c.most[last], c.at[last]
	}
	c.least, c.most, c.at = append(c.least, least+stated), append(c.most, most+stated+slack), append(c.at, at+stated)
	c.newest, c.moves = append(c.newest, 0), c.moves[:0]
}

// Between returns how little and how much time the page's pauses let pass from one step to a later one.
func (c *Clock) Between(from, to int) (least, most int64) {
	return c.least[to] - c.least[from], c.most[to] - c.most[from]
}

// Passed returns the time between two steps in the timing that the clock holds:
// each step as early as the replies so far allow.
func (c *Clock) Passed(from, to int) int64 { return c.at[to] - c.at[from] }

// Proved reports whether some reply has shown more time to pass than the page states.
func (c *Clock) Proved() bool { return c.proofs > 0 }

// HintedSince reports whether the page says that time passes after that step.
func (c *Clock) HintedSince(step int) bool { return c.hintedAt > step }

// VagueSince is HintedSince for a pause that need not have passed.
func (c *Clock) VagueSince(step int) bool { return c.vagueAt > step }

// mark is a state of the clock to go back to, within one step.
type mark struct{ edges, moves int }

func (c *Clock) mark() mark { return mark{len(c.edges), len(c.moves)} }

func (c *Clock) undo(to mark) {
	for _, m := range slices.Backward(c.moves[to.moves:]) {
		c.at[m.step] = m.at
	}
	for _, e := range slices.Backward(c.edges[to.edges:]) {
		if c.newest[e.from] = e.next; e.to > e.from {
			c.proofs--
		}
	}
	c.edges, c.moves = c.edges[:to.edges], c.moves[:to.moves]
}

// Test is admit that changes nothing.
func (c *Clock) Test(s Span) *Conflict {
	defer c.undo(c.mark())
	return c.admit(s)
}

// admit adds a span to the constraints, unless it cannot hold with them.
func (c *Clock) admit(s Span) *Conflict {
	least, most := c.Between(s.From, s.To)
	if s.Most < least || s.Least > most {
		return &Conflict{Span: s, Against: -1, TooLong: s.Least > most}
	}
	before := c.mark()
	// What the latest proof from the same start settles needs no search.
	proof, proved := c.latestProof(s)
	var rival *edge
	tooLong := false
	if s.Most < proved {
		rival = proof
	} else if s.Least > proved {
		rival = c.require(s.From, s.To, s.Least)
		tooLong = rival != nil
	}
	if rival == nil && s.Most < most {
		rival = c.require(s.To, s.From, -s.Most)
	}
	if rival == nil {
		return nil
	}
	conflict := &Conflict{Span: s, Against: rival.claimant(), SameStart: int(min(rival.from, rival.to)) == s.From, TooLong: tooLong}
	c.undo(before)
	return conflict
}

// latestProof returns how much time is known to pass over a span, and the edge that proves it.
func (c *Clock) latestProof(s Span) (proof *edge, proved int64) {
	proved, _ = c.Between(s.From, s.To)
	if n := c.newest[s.From]; n > 0 {
		if e := &c.edges[n-1]; int(e.to) > s.From && int(e.to) <= s.To && e.claimant() != c.ignored {
			since, _ := c.Between(int(e.to), s.To)
			return e, e.gap + since
		}
	}
	return nil, proved
}

// require adds an edge and moves steps later until all hold. If that comes round
// to move the edge's own source, no timing exists, and it returns the latest
// edge on the way that points in the other direction.
func (c *Clock) require(from, to int, gap int64) (rival *edge) {
	type push struct {
		step    int
		at      int64
		through *edge
	}
	for queue := []push{{to, c.at[from] + gap, nil}}; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		if p.at <= c.at[p.step] {
			continue
		}
		if p.step == from {
			if p.through == nil { // only the gaps that the page states
				return &edge{from: int32(from), to: int32(to)}
			}
			return p.through
		}
		c.moves, c.at[p.step] = append(c.moves, move{p.step, c.at[p.step]}), p.at
		reach := func(step int, at int64, through *edge) {
			if step >= 0 && step < min(len(c.at), c.horizon) && at > c.at[step] {
				queue = append(queue, push{step, at, through})
			}
		}
		for n := c.newest[p.step]; n > 0; n = c.edges[n-1].next {
			e, through := &c.edges[n-1], p.through
			if (e.to > e.from) != (to > from) && (through == nil || e.claimant() > through.claimant()) {
				through = e
			}
			if e.claimant() != c.ignored {
				reach(int(e.to), p.at+e.gap, through)
			}
		}
		if next := p.step + 1; next < len(c.at) {
			reach(next, p.at+c.least[next]-c.least[p.step], p.through)
		}
		if p.step > 0 {
			reach(p.step-1, p.at-(c.most[p.step]-c.most[p.step-1]), p.through)
		}
	}
	if c.edges = append(c.edges, edge{int32(from), int32(to), c.newest[from], gap}); to > from {
		c.proofs++
	}
	c.newest[from] = int32(len(c.edges))
	return nil
}

// AllowsInstead reports whether a step could have claimed these spans in place of its own.
func (c *Clock) AllowsInstead(step int, spans []Span) bool {
	const reach = 1000 // steps; farther ones hardly bind
	c.ignored, c.horizon = step, step+reach
	before := c.mark()
	allowed := !slices.ContainsFunc(spans, func(s Span) bool { return c.admit(s) != nil })
	c.undo(before)
	c.ignored, c.horizon = -1, math.MaxInt
	return allowed
}
