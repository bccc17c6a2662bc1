package match

import (
	"slices"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// comparer holds documented values against real ones.
type comparer struct {
	// bound holds the page's names for values; trial holds those not yet accepted.
	bound map[string]string
	trial []binding
	// nowMS is the Unix time, which no documented date can be far beyond.
	nowMS int64
	// why explains the latest mismatch, where the values alone would not.
	why string
	// corrections say what to write for a real value, where the page's earlier
	// steps have already named it differently.
	corrections map[*reply.Value]string
}

func (c *comparer) correct(got *reply.Value, text string) {
	if c.corrections == nil {
		c.corrections = map[*reply.Value]string{}
	}
	c.corrections[got] = text
}

type binding struct{ name, value string }

func (c *comparer) bind(name, value string) bool {
	known, ok := c.bound[name]
	if at := slices.IndexFunc(c.trial, func(b binding) bool { return b.name == name }); at >= 0 {
		known, ok = c.trial[at].value, true
	}
	if !ok {
		c.trial = append(c.trial, binding{name, value})
	}
	return !ok || known == value
}

func (c *comparer) accept() {
	for _, b := range c.trial {
		if c.bound == nil {
			c.bound = map[string]string{}
		}
		c.bound[b.name] = b.value
	}
	c.trial = c.trial[:0]
}

// attempt runs a comparison that may turn out to be the wrong pairing.
func (c *comparer) attempt(compare func() bool) bool {
	mark := len(c.trial)
	ok := compare()
	if !ok {
		c.trial = c.trial[:mark]
	}
	return ok
}

func (c *comparer) reject(why string) bool {
	c.why = why
	return false
}

// fits reports whether Redis could have given want where it gave got. Inside a
// sample there is no real value, and got is nil.
func (c *comparer) fits(want, got *reply.Value, shape *command.Shape) bool {
	switch {
	case want.Kind == reply.Placeholder:
		return got == nil || c.fitsPlaceholder(want, got)
	case shape == nil && got == nil, shape != nil && shape.Rule == command.Anything:
		return true
	case shape == nil, got != nil && (got.Kind == reply.Error || got.Kind == reply.Nil):
		return c.equal(want, got, nil)
	}
	switch shape.Rule {
	case command.Ordered, command.Unordered, command.Pairs, command.Sample:
		return c.fitsAggregate(want, got, shape)
	case command.Scores:
		return got == nil || c.equal(want, got, shape)
	default:
		return c.fitsArbitrary(want, got, shape)
	}
}

func (c *comparer) fitsPlaceholder(want, got *reply.Value) bool {
	if len(want.Items) == 1 && want.Items[0].Kind != got.Kind && (want.Items[0].Kind != reply.Bulk || !got.IsText()) {
		return false
	}
	if len(want.Items) == 0 && got.Kind == reply.Error {
		return c.reject("a placeholder does not stand for an error")
	}
	if want.Text == "" {
		return true
	}
	if got.IsAggregate() || got.Kind == reply.Nil {
		return c.reject("<@" + want.Text + "> can capture only a string or a number")
	}
	return c.bind("<@"+want.Text+">", got.Text) || c.reject("<@"+want.Text+"> already stands for another value")
}

func (c *comparer) equal(want, got *reply.Value, shape *command.Shape) bool {
	if got.IsAggregate() {
		return sameAggregate(want, got) && c.inOrder(want, got, shape)
	}
	return equalScalars(want, got) || (shape != nil || got.Kind == reply.Double) && sameDouble(want, got)
}

func sameAggregate(want, got *reply.Value) bool {
	return want.Kind == got.Kind || want.Kind == reply.Array && got.Kind == reply.Push
}

func (c *comparer) fitsAggregate(want, got *reply.Value, shape *command.Shape) bool {
	switch {
	case got != nil && !got.IsAggregate():
		return c.equal(want, got, nil)
	case !want.IsAggregate() || got != nil && !sameAggregate(want, got):
		return false
	case got == nil || shape.Rule == command.Sample:
		return c.eachFits(want, shape)
	case shape.Rule == command.Unordered:
		return c.unordered(want, got, 1, shape)
	case shape.Rule == command.Pairs:
		return c.unordered(want, got, 2, shape)
	}
	return c.inOrder(want, got, shape)
}

// eachFits checks items that have no real counterpart.
func (c *comparer) eachFits(want *reply.Value, shape *command.Shape) bool {
	for i := range want.Items {
		item := shape.ItemAt(i)
		switch {
		case want.Items[i].Kind == reply.Elision && shape.Rule != command.Sample:
			return true // positions are lost from here on
		case want.Items[i].Kind == reply.Elision, shape.Rule == command.Pairs && i%2 == 0:
			continue
		case shape.Rule == command.Pairs:
			item = shape.ValueOf(want.Items[i-1].Text)
		}
		if !c.fits(&want.Items[i], nil, item) {
			return false
		}
	}
	return true
}

func (c *comparer) inOrder(want, got *reply.Value, shape *command.Shape) bool {
	return c.sequence(want.Items, len(got.Items), labelSize(want), func(item *reply.Value, at int) bool {
		if want.Kind == reply.Map && at%2 == 0 {
			return c.fits(item, &got.Items[at], nil)
		}
		return c.fits(item, &got.Items[at], shape.ItemAt(at))
	})
}

// labelSize is how many items go with each number that redis-cli prints.
func labelSize(v *reply.Value) int {
	if v.Kind == reply.Map {
		return 2
	}
	return 1
}

func isElision(v reply.Value) bool { return v.Kind == reply.Elision }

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
		length := slices.IndexFunc(items[from:], isElision)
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

// sequence matches documented items, with any dots among them, to count real ones in order.
func (c *comparer) sequence(items []reply.Value, count, labelSize int, fits func(item *reply.Value, at int) bool) bool {
	fitsAt := func(items []reply.Value, start int) bool {
		for i := range items {
			if !fits(&items[i], start+i) {
				return false
			}
		}
		return true
	}
	if !slices.ContainsFunc(items, isElision) {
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
		for from <= to && !c.attempt(func() bool { return fitsAt(s.items, from) }) {
			from++
		}
		if from > to {
			return false
		}
		next = from + len(s.items)
	}
	return true
}

// groupsOf cuts documented items into groups of size, leaving out the dots. A
// group that dots cut short has what is shown of it; one that lost its start
// is dropped. It is false if the page's numbering cannot fit count items.
func groupsOf(want *reply.Value, size, count int) (groups [][]reply.Value, ok bool) {
	elided, shown := slices.ContainsFunc(want.Items, isElision), 0
	for _, s := range stretches(want.Items, labelSize(want)) {
		if end := s.start + len(s.items); s.start >= 0 && (end > count || s.last && end != count) {
			return nil, false
		}
		shown += len(s.items)
		groups = slices.AppendSeq(groups, slices.Chunk(s.items[max(0, s.start)%size:], size))
	}
	return groups, shown == count || elided && shown < count
}

// unordered matches groups of size items, each documented one to a real one of its own.
func (c *comparer) unordered(want, got *reply.Value, size int, shape *command.Shape) bool {
	groups, ok := groupsOf(want, size, len(got.Items))
	if !ok || len(got.Items)%size != 0 {
		return false
	}
	byName := make(map[string][]int, len(got.Items)/size)
	for at := len(got.Items) - size; at >= 0; at -= size {
		name := firstText(&got.Items[at])
		byName[name] = append(byName[name], at)
	}
	taken := make([]bool, len(got.Items))
	take := func(group []reply.Value, at int) bool {
		fits := !taken[at] && c.attempt(func() bool {
			if size == 1 {
				return c.fits(&group[0], &got.Items[at], shape.Item)
			}
			return c.fits(&group[0], &got.Items[at], nil) && (len(group) == 1 || c.fits(&group[1], &got.Items[at+1], shape.ValueOf(got.Items[at].Text)))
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
			return false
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
