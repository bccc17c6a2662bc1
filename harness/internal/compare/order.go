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
	size := 1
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
