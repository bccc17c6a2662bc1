package state

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/rehearse/rehearse/harness/internal/reply/replytest"
)

func holds(s Span, timing []int64) bool {
	passed := timing[s.To] - timing[s.From]
	return s.Least <= passed && passed <= s.Most
}

// The timings are few enough to list them all, and strike out those that each claim rules out.
func TestTheClockAdmitsAClaimJustWhenSomeTimingFitsIt(t *testing.T) {
	replytest.Check(t, func(t *rapid.T) {
		const steps = 7
		clock, timings := newClock(steps), [][]int64{{0}}
		clock.advance(0, 0)
		for to := 1; to < steps; to++ {
			stated, slack := rapid.Int64Range(0, 2).Draw(t, "stated"), rapid.Int64Range(0, 3).Draw(t, "slack")
			clock.advance(stated, slack)
			var longer [][]int64
			for _, timing := range timings {
				for delay := range slack + 1 {
					longer = append(longer, append(slices.Clone(timing), timing[to-1]+stated+delay))
				}
			}
			timings = longer
			for range rapid.IntRange(0, 3).Draw(t, "claims") {
				s := Span{From: rapid.IntRange(0, to-1).Draw(t, "from"), To: to}
				least, most := clock.Between(s.From, to)
				s.Least = rapid.Int64Range(least-1, most+1).Draw(t, "least")
				s.Most = s.Least + rapid.SampledFrom([]int64{0, 1, 2, Forever}).Draw(t, "width")
				fitting := slices.DeleteFunc(slices.Clone(timings), func(timing []int64) bool { return !holds(s, timing) })
				if tested, admitted := clock.Test(s) == nil, clock.admit(s) == nil; tested != admitted || admitted != (len(fitting) > 0) {
					t.Fatalf("%+v: tested %t, admitted %t, and %d timings fit", s, tested, admitted, len(fitting))
				}
				if len(fitting) > 0 {
					timings = fitting
				}
			}
			own := make([]int64, to+1)
			for step := range own {
				own[step] = clock.Passed(0, step)
			}
			if !slices.ContainsFunc(timings, func(timing []int64) bool { return slices.Equal(timing, own) }) {
				t.Fatalf("the clock's own timing, %v, does not fit", own)
			}
		}
	})
}
