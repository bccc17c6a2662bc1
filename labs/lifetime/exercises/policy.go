package exercises

import (
	"slices"

	"github.com/rehearse/rehearse/harness/judge"
	"github.com/rehearse/rehearse/labs/internal/scenario"
)

func policy() judge.Judge {
	contract := judge.Contract{
		Axes:  []judge.Axis{quietness, ages, idleLimits, capLimits, scenario.Clocks},
		Paths: []judge.Case{{tooQuiet}, {tooOld}}, Pure: true,
		Scenario: func(d *judge.Draw) judge.Scenario {
			s := drawSituation(d)
			return judge.Scenario{
				Op: "evaluate", Prefix: d.Names.Prefix(),
				Args: judge.Args{
					"created_ms": s.now.Add(-s.age).UnixMilli(), "last_activity_ms": s.now.Add(-s.quiet).UnixMilli(), "now_ms": s.now.UnixMilli(),
					"idle_ms": s.idle.Milliseconds(), "absolute_ms": s.absolute.Milliseconds(),
				},
				Model: func(*judge.World) judge.Outcome { return s.decide() },
			}
		},
	}
	return contract.Judge(slices.Concat(judge.Judge{
		contract.Holds("ends idle sessions", "idle", judge.Case{}, judge.Case{tooQuiet}),
		contract.Holds("ends old sessions", "cap", judge.Case{tooOld}),
	}, idleChecks(contract), capChecks(contract))...)
}
