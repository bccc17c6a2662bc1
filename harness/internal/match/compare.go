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
