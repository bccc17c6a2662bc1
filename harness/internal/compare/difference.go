package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/reply"
)

// rejectItems fails a comparison in which order does not matter. Most such
// failures are only a wrong pairing on the way, so the items are named lazily.
func (c *Comparer) rejectItems(want, got *reply.Value, size int) bool {
	c.why = func() string {
		partial := slices.ContainsFunc(want.Items, IsElision)
		shown := slices.DeleteFunc(slices.Clone(want.Items), IsElision)
		var parts []string
		if extra := unmatched(shown, got.Items, size); extra != "" {
			parts = append(parts, "has extra "+extra)
		}
		if missing := unmatched(got.Items, shown, size); missing != "" && !partial {
			parts = append(parts, "is missing "+missing)
		}
		if parts == nil {
			return fmt.Sprintf("order does not matter here, but the actual reply has %d items", len(got.Items))
		}
		return "order does not matter here, but the page " + strings.Join(parts, ", and ")
	}
	return false
}

// unmatched lists the first few groups of items that have no twin among others.
func unmatched(items, others []reply.Value, size int) string {
	const mostNamed = 5
	twins := map[string]int{}
	for group := range slices.Chunk(others, size) {
		twins[reply.Format(reply.Raw, group...)]++
	}
	var named []string
	count := 0
	for group := range slices.Chunk(items, size) {
		key := reply.Format(reply.Raw, group...)
		if twins[key]--; twins[key] >= 0 || reply.Contains(group, reply.Placeholder) {
			continue
		}
		if count++; count <= mostNamed {
			named = append(named, fmt.Sprintf("%.60s", strings.Join(strings.Fields(reply.Format(reply.Terminal, group...)), " ")))
		}
	}
	if count > mostNamed {
		named = append(named, fmt.Sprintf("%d more", count-mostNamed))
	}
	return strings.Join(named, ", ")
}
