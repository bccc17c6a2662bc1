package rewrite

import (
	"io/fs"
	"slices"

	"github.com/rehearse/rehearse/harness/internal/labrun"
	"github.com/rehearse/rehearse/harness/internal/plan"
	"github.com/rehearse/rehearse/harness/result"
)

// readGoldens notes each golden file as it is before the labs run.
func readGoldens(p *plan.Plan) map[string][]byte {
	goldens := map[string][]byte{}
	for _, c := range p.Courses {
		for _, l := range c.Labs {
			goldens[c.Path(l.Golden)], _ = fs.ReadFile(c.FS, l.Golden) // there may be none yet
		}
	}
	return goldens
}

func goldenChanges(p *plan.Plan, cases []result.Case, goldens map[string][]byte) (changes []change) {
	for _, c := range p.Courses {
		for _, l := range c.Labs {
			at := slices.IndexFunc(cases, func(done result.Case) bool { return done.Name == c.ID(l.Name) })
			if at < 0 {
				continue
			}
			if file, content, ok := labrun.GoldenUpdate(c, l, cases[at]); ok {
				changes = append(changes, change{file, goldens[file], content, []result.Case{asRecorded(cases[at])}})
			}
		}
	}
	return changes
}
