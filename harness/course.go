package harness

import (
	"context"
	"io/fs"
	"slices"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/internal/claims"
	"github.com/rehearse/rehearse/harness/internal/labrun"
	"github.com/rehearse/rehearse/harness/internal/plan"
	"github.com/rehearse/rehearse/harness/result"
)

// LoadCourse reads the course in a folder that holds course.toml. A copy of a
// built-in course pairs its own lessons and golden files with the Go labs of
// opts.Courses.
func LoadCourse(dir string, opts Options) (*course.Course, error) {
	return plan.LoadCourse(dir, opts.Courses)
}

// LabOptions shape one run of a lab: its Variant, and where its output
// (Stdout), events (Observe) and reruns (Rerun) are told as they happen.
type LabOptions = labrun.Options

// RunLab runs a lab on a clean server, and holds its output against its golden
// file. Cancelling ctx ends the lab and frees the server.
func (s *Session) RunLab(ctx context.Context, c *course.Course, l course.Lab, opts LabOptions) result.Case {
	return s.labs().Lab(ctx, c, l, opts)
}

// ProveVariant runs a broken variant of a lab. The case's one check passes when
// the variant fails the check that it is meant to.
func (s *Session) ProveVariant(ctx context.Context, c *course.Course, l course.Lab, v course.Variant) result.Case {
	return s.labs().ProveVariant(ctx, c, l, v)
}

// Evidence runs what proves one of a course's claims, given by its bare id, and
// returns the checks that cite it. It stops at the first lab or document that
// gives a verdict, and tries labs first, since they were written to be watched.
func (s *Session) Evidence(ctx context.Context, c *course.Course, claim string) (evidence []result.Check) {
	claim = claims.Qualify(c, claim)
	settles := func(found result.Case) bool {
		for _, check := range found.Checks {
			if check.Claim != "" && claims.Qualify(c, check.Claim) == claim {
				check.Claim = claim
				evidence = append(evidence, check)
			}
		}
		status, _ := claims.Verdict(claim, evidence)
		return status == result.Pass || status == result.Fail || ctx.Err() != nil
	}
	for _, l := range c.Labs {
		proves := slices.ContainsFunc(l.Claims, func(id string) bool { return claims.Qualify(c, id) == claim })
		if proves && settles(s.RunLab(ctx, c, l, LabOptions{})) {
			return evidence
		}
	}
	documents, _ := c.Documents() // Load has seen to its errors
	for _, file := range documents {
		if content, err := fs.ReadFile(c.FS, file); err == nil && settles(s.CheckDocument(ctx, c.Path(file), content)) {
			break
		}
	}
	return evidence
}
