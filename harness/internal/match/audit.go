package match

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/rule"
	"github.com/rehearse/rehearse/harness/internal/state"
	"github.com/rehearse/rehearse/harness/result"
)

// Weakness is something that a passing step does not really prove, or will not for long.
type Weakness struct {
	Step int
	// Altered is a different reply that passes too; empty for a mere warning.
	Altered string
	Why     string
	// Category is that of a warning.
	Category result.Category
}

// auditor alters the replies that pass, to find those that would pass anyway.
type auditor struct {
	judge      *judge
	weaknesses []Weakness
	// timed are alterations that pass unless the rest of the page's clock rules them out.
	timed []timedAlteration
}

type timedAlteration struct {
	Weakness
	spans []state.Span
}

// edgeMS is how close to a boundary a probe may come before latency decides it.
const edgeMS = 40

// mostAltered bounds the values altered in one reply, since each costs a comparison of all.
const mostAltered = 64

func (a *auditor) warn(step int, category result.Category, why string) {
	a.weaknesses = append(a.weaknesses, Weakness{Step: step, Why: why, Category: category})
}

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

// holds is the judge's own, which first tries alterations of a true reading.
func (a *auditor) holds(reading []reply.Value) bool {
	j := a.judge
	if _, ok := a.suppose(reading); ok {
		a.alter(reading)
	}
	if !j.holds(reading) {
		return false
	}
	a.warnOfEdges()
	return true
}

// suppose tries a reading without keeping it, and returns what it says of the clock.
func (a *auditor) suppose(reading []reply.Value) (spans []state.Span, ok bool) {
	j := a.judge
	ok = j.trial.Suppose(func() bool {
		holds := j.holds(reading)
		for _, claim := range j.trial.Claims {
			spans = append(spans, claim.Span)
		}
		return holds
	})
	return spans, ok
}

// alter changes each value of a true reading in turn, and notes the first change that passes.
func (a *auditor) alter(reading []reply.Value) {
	j := a.judge
	altered := reply.List(reply.Clone(reading)...)
	values := slices.Collect(altered.Walk())
	survivor := func(why string) Weakness {
		return Weakness{Step: j.at, Altered: reply.Format(j.step.PrintStyle(), altered.Items...), Why: why}
	}
	for i := 1; i < len(values); i += 1 + len(values)/mostAltered {
		v := values[i]
		original := *v
		if v.Kind == reply.Placeholder || v.Kind == reply.Elision {
			if v.Text == "" {
				a.weaknesses = append(a.weaknesses, survivor("any value passes where the page shows dots or a placeholder"))
				return
			}
			continue
		}
		for _, wrong := range Alterations(original) {
			*v, v.Position = wrong, original.Position
			switch spans, passes := a.suppose(altered.Items); {
			case !passes:
			case spans == nil:
				a.weaknesses = append(a.weaknesses, survivor("this value differs from run to run, so only its form is checked"))
				return
			case j.run.Strict:
				a.timed = append(a.timed, timedAlteration{survivor("the time that the commands themselves take could explain it"), spans})
			default:
				a.timed = append(a.timed, timedAlteration{survivor("a typing delay could explain it; under @clock strict the lifetime is exact"), spans})
			}
		}
		*v = original
	}
}

// warnOfEdges runs after a true reading.
func (a *auditor) warnOfEdges() {
	j := a.judge
	for _, claim := range j.trial.Claims {
		stated, longest := j.model.Clock.Between(claim.Span.From, claim.Span.To)
		left, r := claim.Least-stated, claim.Rounding
		if (stated > 0 || longest == 0) && r.Of(left) != r.Of(left-edgeMS) && (j.run.Strict || r.Unit > 1) {
			a.warn(j.at, result.SlowMachine, fmt.Sprintf("%v is left here, on the edge between two replies; the machine's speed decides which", rule.Millis(left)))
			return
		}
	}
	if len(j.calls) == 0 || !j.step.Command.ReadOnly || j.step.Command.Lifetime != nil {
		return
	}
	c := &j.calls[0]
	var met []*state.Deadline
	for _, lapse := range c.Lapsed {
		met = append(met, lapse.Deadline)
	}
	for _, target := range c.Command.Targets(c.Args) {
		met = append(met, j.model.DeadlineOf(c.DB, target), j.model.DeadlineOf(c.DB, command.Target{Key: target.Key}))
	}
	if slices.ContainsFunc(met, func(d *state.Deadline) bool {
		if d == nil || !d.Known() {
			return false
		}
		stated, _ := j.model.Clock.Between(d.SetAt, j.at)
		return stated > 0 && max(d.Least-stated, stated-d.Least) < edgeMS
	}) {
		a.warn(j.at, result.SlowMachine, fmt.Sprintf("this probe is within %d ms of the deadline, so the machine's speed decides its reply", edgeMS))
	}
}

// conclude finds which altered lifetimes the rest of the page's clock allows,
// and names the dates that will pass.
func (a *auditor) conclude() []Weakness {
	j := a.judge
	survived := map[int]bool{}
	for _, alteration := range a.timed {
		if step := alteration.Step; !survived[step] && j.model.Clock.AllowsInstead(step, alteration.spans) {
			survived[step], a.weaknesses = true, append(a.weaknesses, alteration.Weakness)
		}
	}
	for at := range j.run.Steps {
		step := &j.run.Steps[at]
		for _, effect := range step.Command.AppendEffects(nil, step.Args, nil) {
			if effect.Absolute && effect.MS > j.Now.UnixMilli() {
				a.warn(at, result.Chance, fmt.Sprintf("this date passes on %s, and the page changes its meaning then", time.UnixMilli(effect.MS).UTC().Format(time.DateOnly)))
				break
			}
		}
	}
	return slices.DeleteFunc(a.weaknesses, func(w Weakness) bool { return w.Altered != "" && j.Checks[w.Step].Status != result.Pass })
}
