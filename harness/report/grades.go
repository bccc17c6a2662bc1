package report

import (
	"cmp"
	"path"
	"slices"

	"github.com/rehearse/rehearse/harness/result"
)

// grades are the verdicts of a report by workspace and exercise.
type grades struct {
	workspaces, exercises []string
	// verdicts has a workspace that could not be read under the exercise "".
	verdicts map[[2]string]verdict
}

// gradesOf gives an exercise that was graded on several servers its worst verdict.
func gradesOf(r *result.Report) grades {
	g, tallies := grades{verdicts: map[[2]string]verdict{}}, map[[2]string]result.Tally{}
	for _, run := range r.Runs {
		for _, c := range run.Cases {
			if c.Workspace == "" {
				continue
			}
			if !slices.Contains(g.workspaces, c.Workspace) {
				g.workspaces = append(g.workspaces, c.Workspace)
			}
			if c.Exercise != "" && !slices.Contains(g.exercises, c.Exercise) {
				g.exercises = append(g.exercises, c.Exercise)
			}
			cell := [2]string{c.Workspace, c.Exercise}
			tally := tallies[cell]
			tally.Add(c)
			tallies[cell], g.verdicts[cell] = tally, tallyVerdict(tally)
		}
	}
	return g
}

func (g grades) isClass() bool { return len(g.workspaces) > 1 }

// shortName drops an exercise's course, unless another course has one of that name.
func (g grades) shortName(exercise string) string {
	if slices.ContainsFunc(g.exercises, func(other string) bool { return other != exercise && path.Base(other) == path.Base(exercise) }) {
		return exercise
	}
	return path.Base(exercise)
}

// table has a row for each workspace. A cell is empty where it lacks the course.
func (g grades) table(columnName func(exercise string) string) (table [][]matrixCell) {
	heading := []matrixCell{{text: "Workspace"}}
	for _, exercise := range g.exercises {
		heading = append(heading, matrixCell{text: columnName(exercise)})
	}
	table = append(table, append(heading, matrixCell{text: "Solved"}))
	for _, workspace := range g.workspaces {
		row, solved := []matrixCell{{text: workspace}}, 0
		for _, exercise := range g.exercises {
			v := cmp.Or(g.verdicts[[2]string{workspace, exercise}], g.verdicts[[2]string{workspace, ""}])
			if row = append(row, matrixCell{string(v), v}); v == passed {
				solved++
			}
		}
		table = append(table, append(row, matrixCell{text: itoa(solved)}))
	}
	return table
}
