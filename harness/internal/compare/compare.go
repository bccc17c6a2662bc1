// Package compare holds a documented value against a real one, by the shape that
// the command table gives it. It is pure.
package compare

import (
	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// Fits reports whether Redis could have given want where it gave got. Inside a
// sample there is no real value, and got is nil.
func (c *Comparer) Fits(want, got *reply.Value, shape *command.Shape) bool {
	switch {
	case want.Kind == reply.Placeholder:
		return got == nil || c.FitsPlaceholder(want, got)
	case shape == nil && got == nil, shape != nil && shape.Rule == command.Anything:
		return true
	case shape == nil, got != nil && (got.Kind == reply.Error || got.Kind == reply.Nil):
		return c.equal(want, got, nil)
	}
	switch shape.Rule {
	case command.Ordered, command.Unordered, command.Pairs, command.Sample, command.Excerpt, command.Ranked:
		return c.fitsAggregate(want, got, shape)
	case command.Scores, command.JSON, command.Double, command.Distance:
		return got == nil || c.equal(want, got, shape)
	case command.Count:
		return got == nil || c.equal(want, got, nil) || want.Kind == reply.Bulk && got.Kind == reply.Integer && want.Text == got.Text
	case command.Size, command.Statistic:
		return got == nil || c.fitsAmounts(want, got, shape)
	default:
		return c.fitsArbitrary(want, got, shape)
	}
}

// FitsPlaceholder captures a real value under the name that want gives it.
func (c *Comparer) FitsPlaceholder(want, got *reply.Value) bool {
	if len(want.Items) == 1 && want.Items[0].Kind != got.Kind && (want.Items[0].Kind != reply.Bulk || !got.IsText()) {
		return false
	}
	if len(want.Items) == 0 && got.Kind == reply.Error {
		return c.Reject("a placeholder does not stand for an error")
	}
	if want.Text == "" {
		return true
	}
	if got.IsAggregate() || got.Kind == reply.Nil {
		return c.Reject("<@" + want.Text + "> can capture only a string or a number")
	}
	return c.bind("<@"+want.Text+">", got.Text) || c.Reject("<@"+want.Text+"> already stands for another value")
}

func (c *Comparer) equal(want, got *reply.Value, shape *command.Shape) bool {
	if got.IsAggregate() {
		return SameAggregate(want, got) && c.inOrder(want, got, shape)
	}
	return equalScalars(want, got) || (shape != nil || got.Kind == reply.Double) && sameDouble(want, got) || shape != nil && sameMeaning(want, got, shape.Rule)
}

// SameAggregate reports whether want is of the kind of aggregate that got is.
func SameAggregate(want, got *reply.Value) bool {
	return want.Kind == got.Kind || want.Kind == reply.Array && got.Kind == reply.Push
}

func (c *Comparer) fitsAggregate(want, got *reply.Value, shape *command.Shape) bool {
	switch {
	case got != nil && !got.IsAggregate():
		return c.equal(want, got, nil)
	case !want.IsAggregate() || got != nil && !SameAggregate(want, got):
		return false
	case got == nil || shape.Rule == command.Sample:
		return c.eachFits(want, shape)
	case shape.Rule == command.Excerpt:
		return c.fitsExcerpt(want, got, shape)
	case shape.Rule == command.Ranked:
		return c.fitsRanked(want, got, shape)
	case shape.Rule == command.Unordered:
		return c.Unordered(want, got, labelSize(got), shape)
	case shape.Rule == command.Pairs:
		return c.Unordered(want, got, 2, shape)
	}
	return c.inOrder(want, got, shape)
}

// eachFits checks items that have no real counterpart.
func (c *Comparer) eachFits(want *reply.Value, shape *command.Shape) bool {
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
		if !c.Fits(&want.Items[i], nil, item) {
			return false
		}
	}
	return true
}

func (c *Comparer) inOrder(want, got *reply.Value, shape *command.Shape) bool {
	return c.Sequence(want.Items, len(got.Items), labelSize(want), func(item *reply.Value, at int) bool {
		if want.Kind == reply.Map && at%2 == 0 {
			return c.Fits(item, &got.Items[at], nil)
		}
		return c.Fits(item, &got.Items[at], shape.ItemAt(at))
	})
}
