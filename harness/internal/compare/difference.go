package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// difference names the items that part two replies in which order does not matter.
func (c *Comparer) difference(want, got *reply.Value, size int, shape *command.Shape) string {
	p := pairing{Comparer: c, got: got.Items[:len(got.Items)/size*size], size: size, shape: shape, taken: make([]bool, len(got.Items))}
	var extra, missing [][]reply.Value
	c.Suppose(func() bool {
		extra = p.byName(slices.Collect(slices.Chunk(slices.DeleteFunc(slices.Clone(want.Items), IsElision), size)))
		return false
	})
	extra = slices.DeleteFunc(extra, func(group []reply.Value) bool { return group[0].Kind == reply.Placeholder })
	for at := 0; at < len(p.got) && !slices.ContainsFunc(want.Items, IsElision); at += size {
		if !p.taken[at] {
			missing = append(missing, p.got[at:at+size])
		}
	}
	var parts []string
	if len(extra) > 0 {
		parts = append(parts, "has extra "+list(extra))
	}
	if len(missing) > 0 {
		parts = append(parts, "is missing "+list(missing))
	}
	if parts == nil {
		return fmt.Sprintf("order does not matter here, but the actual reply has %d items", len(got.Items))
	}
	return "order does not matter here, but the page " + strings.Join(parts, ", and ")
}

func list(groups [][]reply.Value) string {
	const mostNamed = 5
	var named []string
	for _, group := range groups[:min(len(groups), mostNamed)] {
		named = append(named, fmt.Sprintf("%.60s", strings.Join(strings.Fields(reply.Format(reply.Terminal, group...)), " ")))
	}
	if len(groups) > mostNamed {
		named = append(named, fmt.Sprintf("%d more", len(groups)-mostNamed))
	}
	return strings.Join(named, ", ")
}
