package match

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/result"
)

// Weakness is something that a passing step does not really prove, or will not for long.
type Weakness struct {
	Step int
	// Altered is a different reply that passes too; empty for a mere warning.
	Altered string
	Why     string
}

type audit struct {
	weaknesses []Weakness
	// timed are alterations that pass unless the page's clock rules them out.
	timed []timedAlteration
}

type timedAlteration struct {
	Weakness
	claims []timeClaim
}

// edgeMS is how close to a boundary a probe may come before latency decides it.
const edgeMS = 40

// mostAltered bounds the values altered in one reply, since each costs a comparison of all.
const mostAltered = 64

func (j *judge) warn(why string) { j.weaknesses = append(j.weaknesses, Weakness{Step: j.at, Why: why}) }

// Alterations returns the nearest wrong values for one value of a reply.
func Alterations(v reply.Value) []reply.Value {
	if n, err := strconv.ParseInt(v.Text, 10, 62); err == nil && v.Kind != reply.Placeholder {
		return []reply.Value{{Kind: v.Kind, Text: strconv.FormatInt(n-1, 10)}, {Kind: v.Kind, Text: strconv.FormatInt(n+1, 10)}}
	}
	switch {
	case v.Kind == reply.Elision, v.IsAggregate() && len(v.Items) > 0:
		return nil
	case v.IsAggregate():
		return []reply.Value{{Kind: v.Kind, Items: []reply.Value{reply.String("x"), reply.String("x")}}}
	case v.Kind == reply.Nil:
		return []reply.Value{reply.String("x")}
	}
	// In text, change the last digit, or else the start: its end may be dots or a remark.
	for i, c := range slices.Backward([]byte(v.Text)) {
		if c >= '0' && c <= '9' && v.Kind != reply.Status && v.Kind != reply.Error {
			return []reply.Value{{Kind: v.Kind, Text: v.Text[:i] + string('0'+(c-'0'+1)%10) + v.Text[i+1:]}}
		}
	}
	return []reply.Value{{Kind: v.Kind, Text: "x" + v.Text}}
}

// alter changes each value of a true reading in turn, and notes the first change that passes.
func (j *judge) alter(reading []reply.Value) {
	j.warnOfEdges()
	altered := reply.List(reply.Clone(reading)...)
	var values []*reply.Value
	for v := range altered.Walk() {
		values = append(values, v)
	}
	style := j.steps[j.at].PrintStyle()
	for i := 1; i < len(values); i += 1 + len(values)/mostAltered {
		v := values[i]
		original := *v
		if v.Kind == reply.Placeholder || v.Kind == reply.Elision {
			if v.Text == "" {
				j.weaknesses = append(j.weaknesses, Weakness{j.at, reply.Format(style, altered.Items...), "any value passes where the page shows dots or a placeholder"})
				return
			}
			continue
		}
		for _, wrong := range Alterations(original) {
			*v, v.Position = wrong, original.Position
			if !j.try(altered.Items) {
				continue
			}
			survivor := Weakness{j.at, reply.Format(style, altered.Items...), "this value differs from run to run, so only its form is checked"}
			if len(j.trialClaims) == 0 || j.calls[0].command.Lifetime == nil && j.calls[0].inner == nil {
				j.weaknesses = append(j.weaknesses, survivor)
				return
			}
			if survivor.Why = "a typing delay could explain it; under @clock strict the lifetime is exact"; j.strict {
				survivor.Why = "the time that the commands themselves take could explain it"
			}
			j.timed = append(j.timed, timedAlteration{survivor, slices.Clone(j.trialClaims)})
		}
		*v = original
	}
}

// warnOfEdges runs after a true reading, whose claims are still on trial.
func (j *judge) warnOfEdges() {
	for _, claim := range j.trialClaims {
		stated, longest := j.clock.Between(claim.From, claim.To)
		if left := claim.lifeMS - stated; (stated > 0 || longest == 0) && claim.rounding.of(left) != claim.rounding.of(left-edgeMS) && (j.strict || claim.rounding.unit > 1) {
			j.warn(fmt.Sprintf("%v is left here, on the edge between two replies; the machine's speed decides which", ms(left)))
			return
		}
	}
}

// settleAlterations finds which altered lifetimes the rest of the page's clock
// allows, and names the dates that will pass.
func (j *judge) settleAlterations() {
	const reach = 100 // claims on each side; farther ones hardly bind
	survived := map[int]bool{}
	for _, alteration := range j.timed {
		step := alteration.Step
		from, _ := slices.BinarySearchFunc(j.claims, step, func(c timeClaim, step int) int { return c.To - step })
		to := from
		for to < len(j.claims) && j.claims[to].To == step {
			to++
		}
		nearby := slices.Concat(j.claims[max(0, from-reach):from], alteration.claims, j.claims[to:min(to+reach, len(j.claims))])
		if !survived[step] && len(j.clock.Fit(spansOf(nearby))) == 0 {
			survived[step], j.weaknesses = true, append(j.weaknesses, alteration.Weakness)
		}
	}
	for j.at = range j.steps {
		step := &j.steps[j.at]
		for _, effect := range step.Command.AppendEffects(nil, step.Args, nil) {
			if effect.Absolute && effect.MS > j.nowMS {
				j.warn(fmt.Sprintf("this date passes on %s, and the page changes its meaning then", time.UnixMilli(effect.MS).UTC().Format(time.DateOnly)))
				break
			}
		}
	}
	j.weaknesses = slices.DeleteFunc(j.weaknesses, func(w Weakness) bool { return w.Altered != "" && j.checks[w.Step].Status != result.Pass })
}
