package compare

import (
	"slices"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// OrderLike puts the items of a reply in the order that the page has them,
// wherever order does not matter, so that mending it changes few lines.
func OrderLike(got, want *reply.Value, shape *command.Shape) {
	if want == nil || shape == nil || shape.Rule != command.Unordered && shape.Rule != command.Pairs {
		return
	}
	size := labelSize(got)
	if shape.Rule == command.Pairs {
		size = 2
	}
	places := map[string]int{}
	for at := 0; at < len(want.Items); at += size {
		places[firstText(&want.Items[at])] = at - len(want.Items) // those that it lacks go last
	}
	groups := slices.Collect(slices.Chunk(got.Items, size))
	slices.SortStableFunc(groups, func(a, b []reply.Value) int { return places[firstText(&a[0])] - places[firstText(&b[0])] })
	got.Items = slices.Concat(groups...)
}

// Nearest returns a real reply with the page's own value wherever that fits, so
// that mending one field does not rewrite the sizes and times around it.
func (c *Comparer) Nearest(want, got *reply.Value, shape *command.Shape) reply.Value {
	switch {
	case want == nil || want.Kind != got.Kind:
		return *got
	case !reply.Contains(want.Items, reply.Elision) && c.Suppose(func() bool { return c.Fits(want, got, shape) }):
		return *want
	}
	near := reply.Value{Kind: got.Kind, Text: got.Text}
	if shape == nil || shape.Rule != command.Pairs && shape.Rule != command.Excerpt {
		for i, shown := range Place(want, len(got.Items)) {
			near.Items = append(near.Items, c.Nearest(shown, &got.Items[i], shape.ItemAt(i)))
		}
		return near
	}
	for pair := range slices.Chunk(got.Items, 2) {
		shown := Field(want, pair[0].Text)
		if len(pair) == 2 && (shown != nil || shape.Rule == command.Pairs) {
			near.Items = append(near.Items, pair[0], c.Nearest(shown, &pair[1], shape.ValueOf(pair[0].Text)))
		}
	}
	if len(near.Items) == 0 {
		return *got
	}
	OrderLike(&near, want, shape)
	return near
}

// Place returns, for each of count real items, the documented one that stands for it, or nil.
func Place(want *reply.Value, count int) []*reply.Value {
	placed := make([]*reply.Value, count)
	for _, s := range stretches(want.Items, labelSize(want)) {
		if s.start < 0 && s.last {
			s.start = count - len(s.items)
		}
		for i := 0; s.start >= 0 && i < len(s.items) && s.start+i < count; i++ {
			placed[s.start+i] = &s.items[i]
		}
	}
	return placed
}
