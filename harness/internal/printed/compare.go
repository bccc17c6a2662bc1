package printed

import (
	"slices"
	"strings"
)

// A Pair is a word or string that was printed, with what is stated in its place.
type Pair struct{ Stated, Printed string }

// Differs reports whether the two are not the same.
func (p Pair) Differs() bool { return p.Stated != p.Printed }

// A Comparison says how two texts relate.
type Comparison struct {
	// Aligned is true when they have the same form, and so differ at most in their Pairs.
	Aligned bool
	Pairs   []Pair
}

// Equal reports whether the texts spell the same value.
func (c Comparison) Equal() bool { return c.Aligned && !slices.ContainsFunc(c.Pairs, Pair.Differs) }

// Faults counts the pairs that differ.
func (c Comparison) Faults() (n int) {
	for _, pair := range c.Pairs {
		if pair.Differs() {
			n++
		}
	}
	return n
}

// Better reports whether c comes closer than other.
func (c Comparison) Better(other Comparison) bool {
	return c.Aligned && (!other.Aligned || c.Faults() < other.Faults())
}

// An Order is given the words and strings of each item in a printed sequence. It
// says which items could have come in each other's places, or returns nil for none.
type Order func(items [][]string) (movable []bool)

// Compare ignores white space, the kind of quotes, and the order between braces.
// Dots in the stated text stand for anything.
func Compare(stated, printed string, order Order) Comparison {
	elides := hasDots(stated) && !hasDots(printed)
	want, wantOpen := parse(stated, elides)
	got, gotOpen := parse(printed, false)
	var best Comparison
	if elides || wantOpen == gotOpen {
		c := comparer{order}
		best = c.sequence(want, got, false)
		// A long line may be wrapped, and several lines listed on one.
		for _, between := range [][]node{nil, {{kind: mark, text: ","}}} {
			if best.Equal() || len(want) == len(got) {
				break
			}
			if joined := c.sequence(join(want, nil), join(got, between), false); joined.Better(best) {
				best = joined
			}
		}
	}
	if !best.Equal() && elides && fitsDots(stated, printed) {
		return Comparison{Aligned: true}
	}
	return best
}

func hasDots(text string) bool { return strings.Contains(text, "...") || strings.Contains(text, "…") }

func join(lines, between []node) (items []node) {
	for i, line := range lines {
		if i > 0 {
			items = append(items, between...)
		}
		items = append(items, line.items...)
	}
	return items
}

var squeeze = strings.NewReplacer(" ", "", "\t", "", "\n", "", "\r", "", "'", `"`, "…", "...")

// fitsDots is for dots that cut through a word or a string.
func fitsDots(stated, printed string) bool {
	parts, rest := strings.Split(squeeze.Replace(stated), "..."), squeeze.Replace(strings.ReplaceAll(printed, nodeNoise, ""))
	for i, part := range parts {
		at := strings.Index(rest, part)
		if at < 0 || i == 0 && at != 0 || i == len(parts)-1 && !strings.HasSuffix(rest, part) {
			return false
		}
		rest = rest[at+len(part):]
	}
	return true
}

type comparer struct{ order Order }

func (c comparer) node(want, got node) Comparison {
	switch {
	case want.kind != got.kind || want.isBytes != got.isBytes:
		return Comparison{}
	case want.kind == word || want.kind == quoted:
		return Comparison{true, []Pair{{want.text, got.text}}}
	case want.text != got.text:
		return Comparison{}
	}
	return c.sequence(want.items, got.items, got.unordered)
}

func isDots(n node) bool {
	return n.kind == dots || n.kind == phrase && len(n.items) == 1 && n.items[0].kind == dots
}

func (c comparer) sequence(want, got []node, unordered bool) Comparison {
	elided := slices.ContainsFunc(want, isDots)
	if !elided && len(want) != len(got) {
		return Comparison{}
	}
	best := c.inOrder(want, got)
	if best.Equal() || len(got) < 2 {
		return best
	}
	movable := slices.Repeat([]bool{true}, len(got))
	if !unordered {
		if movable = c.movable(got); movable == nil {
			return best
		}
	}
	if moved := c.inAnyOrder(want, got, movable, elided); moved.Aligned {
		return moved
	}
	return best
}

func (c comparer) movable(got []node) []bool {
	if c.order == nil {
		return nil
	}
	items := make([][]string, len(got))
	for i := range got {
		items[i] = got[i].leaves(nil)
	}
	return c.order(items)
}

// inOrder places each run of items between dots where it fits best.
func (c comparer) inOrder(want, got []node) Comparison {
	out, floats := Comparison{Aligned: true}, false
	for len(want) > 0 {
		if isDots(want[0]) {
			want, floats = want[1:], true
			continue
		}
		size := slices.IndexFunc(want, isDots)
		from, to := 0, len(got)-size
		if size < 0 {
			size = len(want)
			from, to = len(got)-size, len(got)-size
		}
		if !floats {
			to = min(to, 0)
		}
		best, bestAt := Comparison{}, 0
		for at := max(0, from); at <= to && !best.Equal(); at++ {
			if run := c.run(want[:size], got[at:]); run.Better(best) {
				best, bestAt = run, at
			}
		}
		if !best.Aligned {
			return best
		}
		out.Pairs, want, got = append(out.Pairs, best.Pairs...), want[size:], got[bestAt+size:]
	}
	return out
}

func (c comparer) run(want, got []node) Comparison {
	out := Comparison{Aligned: true}
	for i := range want {
		item := c.node(want[i], got[i])
		if !item.Aligned {
			return item
		}
		out.Pairs = append(out.Pairs, item.Pairs...)
	}
	return out
}

// inAnyOrder gives each stated item a printed one of its own, equal ones first.
func (c comparer) inAnyOrder(want, got []node, movable []bool, elided bool) Comparison {
	taken, found := make([]bool, len(got)), make([]Comparison, len(want))
	for _, exactly := range []bool{true, false} {
		for i := range want {
			if found[i].Aligned || isDots(want[i]) {
				continue
			}
			best, bestAt := Comparison{}, 0
			for at := 0; at < len(got) && !best.Equal(); at++ {
				if taken[at] || !elided && at != i && (!movable[at] || !movable[i]) {
					continue
				}
				if item := c.node(want[i], got[at]); item.Better(best) {
					best, bestAt = item, at
				}
			}
			if best.Equal() || best.Aligned && !exactly {
				found[i], taken[bestAt] = best, true
			} else if !exactly {
				return Comparison{}
			}
		}
	}
	out := Comparison{Aligned: true}
	for _, item := range found {
		out.Pairs = append(out.Pairs, item.Pairs...)
	}
	return out
}
