package lifetime

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/rehearse/rehearse/harness/internal/reply/replytest"
)

// possible tries every timing of a short page.
func possible(spans []Span, steps int, slack int64, at []int64) bool {
	if len(at) == steps {
		return !slices.ContainsFunc(spans, func(s Span) bool { return at[s.To]-at[s.From] < s.Least || at[s.To]-at[s.From] > s.Most })
	}
	for gap := range slack + 1 {
		if possible(spans, steps, slack, append(at, at[len(at)-1]+gap)) {
			return true
		}
	}
	return false
}

func TestFitAgreesWithTryingEveryTiming(t *testing.T) {
	const steps, slack = 6, 3
	var clock Clock
	for range steps {
		clock.Advance(0, slack)
	}
	span := rapid.Custom(func(t *rapid.T) Span {
		from, least := rapid.IntRange(0, steps-1).Draw(t, "from"), rapid.Int64Range(-1, 6).Draw(t, "least")
		return Span{from, rapid.IntRange(from, steps-1).Draw(t, "to"), least, least + rapid.Int64Range(0, 2).Draw(t, "width")}
	})
	replytest.Check(t, func(t *rapid.T) {
		spans := slices.SortedStableFunc(slices.Values(rapid.SliceOfN(span, 1, 6).Draw(t, "spans")), func(a, b Span) int { return cmp.Compare(a.To, b.To) })
		misfits := clock.Fit(spans)
		var kept []Span
		for i, s := range spans {
			if !slices.ContainsFunc(misfits, func(m Misfit) bool { return m.Index == i }) {
				kept = append(kept, s)
			}
		}
		if !possible(kept, steps, slack, []int64{0}) {
			t.Fatalf("no timing fits the spans that were accepted: %v", kept)
		}
		for _, m := range misfits {
			if possible(append(slices.Clone(kept), spans[m.Index]), steps, slack, []int64{0}) {
				t.Fatalf("%v was refused, but fits with %v", spans[m.Index], kept)
			}
		}
	})
}
