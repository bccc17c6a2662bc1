package claims

import (
	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/internal/grade"
	"github.com/rehearse/rehearse/harness/result"
)

// judgeExercises returns a case for each exercise whose judge cannot be read or
// cites a claim that the course does not declare. It runs no program.
func judgeExercises(c *course.Course) (faults []result.Case) {
	for _, e := range c.Exercises {
		fault := result.Case{Kind: result.Course, Name: c.ID(e.Name), Checks: []result.Check{}}
		examiner, err := grade.ExaminerOf(c, e)
		if err != nil {
			fault.Error = err.Error()
		}
		for _, check := range examiner.Judge {
			citation := result.Check{File: c.Path(e.File(course.JudgeName)), Line: check.Line, Claim: Qualify(c, check.Claim)}
			if check.Line == 0 {
				citation.File, citation.Line = c.Path(course.ManifestName), e.Line
			}
			if check.Claim != "" {
				fault.Checks = append(fault.Checks, unknownClaims(c, []result.Check{citation})...)
			}
		}
		if fault.Error != "" || len(fault.Checks) > 0 {
			faults = append(faults, fault)
		}
	}
	return faults
}
