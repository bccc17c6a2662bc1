// Package claims holds a course's claims, quiz and judges against the checks that cite them.
package claims

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/internal/plan"
	"github.com/rehearse/rehearse/harness/internal/suggest"
	"github.com/rehearse/rehearse/harness/result"
)

// Judge holds the courses' claims against the checks that cite them.
// It returns the claims, and a case for each course with a citation of an
// unknown id or a claim that nothing proves; the latter only if the run was
// complete. It also turns the bare ids in cases into COURSE/ID, in place.
func Judge(courses []*course.Course, cases []result.Case, complete bool) (claims []result.Claim, faults []result.Case) {
	citations := map[*course.Course][]result.Check{}
	for _, c := range cases {
		for i := range c.Checks {
			check := &c.Checks[i]
			if owner := citedCourse(courses, *check); owner != nil {
				check.Claim = Qualify(owner, check.Claim)
				citations[owner] = append(citations[owner], *check)
			}
		}
	}
	for _, c := range courses {
		for _, claim := range c.Claims {
			claims = append(claims, result.Claim{ID: c.ID(claim.ID), Text: claim.Text})
		}
		checks := unknownClaims(c, citations[c])
		if complete {
			checks = append(checks, unprovedClaims(c, citations[c])...)
		}
		if len(checks) > 0 {
			faults = append(faults, result.Case{Kind: result.Course, Name: c.Name, Checks: checks})
		}
		faults = slices.Concat(faults, judgeExercises(c), judgeQuiz(c, citations[c], complete))
	}
	return claims, faults
}

// Qualify turns a bare id into COURSE/ID.
func Qualify(c *course.Course, id string) string {
	if strings.Contains(id, "/") {
		return id
	}
	return c.ID(id)
}

// citedCourse is the course that a check's claim names or, failing that, the
// innermost one whose folder holds the check's file. It is nil if the check
// cites nothing, or a course that is not being checked.
func citedCourse(courses []*course.Course, check result.Check) *course.Course {
	if check.Claim == "" {
		return nil
	}
	var home *course.Course
	for _, c := range courses {
		if plan.Within(c.Dir, check.File) && (home == nil || plan.Within(home.Dir, c.Dir)) {
			home = c
		}
	}
	name, _, qualified := strings.Cut(check.Claim, "/")
	if !qualified || home != nil && home.Name == name {
		return home
	}
	if i := slices.IndexFunc(courses, func(c *course.Course) bool { return c.Name == name }); i >= 0 {
		return courses[i]
	}
	return home
}

func unknownClaims(c *course.Course, citations []result.Check) (checks []result.Check) {
	var ids []string
	for _, claim := range c.Claims {
		ids = append(ids, claim.ID)
	}
	for i, citation := range citations {
		id := strings.TrimPrefix(citation.Claim, c.ID(""))
		// One directive can cover a whole block of steps.
		repeat := i > 0 && citations[i-1].Claim == citation.Claim && citations[i-1].File == citation.File
		if repeat || slices.Contains(ids, id) {
			continue
		}
		check := result.Check{
			File: citation.File, Line: citation.Line, Title: "claim " + citation.Claim, Status: result.Fail,
			Reason: fmt.Sprintf("%s declares no claim %q", c.Path(course.ManifestName), id),
		}
		if near := suggest.Nearest(id, ids); near != "" {
			check.Hint = fmt.Sprintf("did you mean %q?", near)
		}
		checks = append(checks, check)
	}
	return checks
}

func unprovedClaims(c *course.Course, citations []result.Check) (checks []result.Check) {
	for _, claim := range c.Claims {
		// A step that merely ran proves nothing; a skipped one would, elsewhere.
		evidence := func(check result.Check) bool { return check.Claim == c.ID(claim.ID) && check.Status != result.Ran }
		if slices.ContainsFunc(citations, evidence) {
			continue
		}
		checks = append(checks, result.Check{
			File: c.Path(course.ManifestName), Line: claim.Line, Title: "claim " + c.ID(claim.ID),
			Status: result.Fail, Claim: c.ID(claim.ID), Reason: "the claim has no evidence",
			Hint: fmt.Sprintf("put `# @claim %s` before a step that shows its reply, or list it in a lab's claims", claim.ID),
		})
	}
	return checks
}
