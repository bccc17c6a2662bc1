package judge

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

func TestMixesBringEveryTwoTraitsTogether(t *testing.T) {
	for seed := range uint64(50) {
		dice := NewDice(seed)
		axes := make([]Axis, 2+dice.IntN(7))
		for a := range axes {
			for i := range 1 + dice.IntN(6) {
				axes[a] = append(axes[a], Trait(fmt.Sprint(a, "/", i)))
			}
		}
		cases := mixes(axes, dice)
		for _, first := range slices.Concat(axes...) {
			for _, second := range slices.Concat(axes...) {
				met := slices.ContainsFunc(cases, func(c Case) bool { return slices.Contains(c, first) && slices.Contains(c, second) })
				if rivals := first[0] == second[0]; first != second && met == rivals {
					t.Fatalf("seed %d: %s and %s meet: %v", seed, first, second, met)
				}
			}
		}
	}
}

func TestCrossStartsWithTheSimplest(t *testing.T) {
	if got := fmt.Sprint(Cross(Axis{"a", "b"}, Axis{"x"})); got != "[[] [a] [b] [x] [a x] [b x]]" {
		t.Error(got)
	}
}

func TestCountdownTakesWholeSecondsAndNoMore(t *testing.T) {
	start := time.UnixMilli(1_000_900)
	call := &Call{Before: State{At: start}, After: State{At: start.Add(5 * time.Millisecond)}}
	want := timer{Countdown: Countdown{Length: 60_900 * time.Millisecond, From: time.UnixMilli(5_000_000)}}
	for deadline, fits := range map[int64]bool{1_059_999: false, 1_060_000: true, 1_062_805: true, 1_062_806: false, 5_060_900: true, 5_000_000: false} {
		if call.fits(want, time.UnixMilli(deadline)) != fits {
			t.Errorf("the deadline %d fits: %v", deadline, !fits)
		}
	}
}
