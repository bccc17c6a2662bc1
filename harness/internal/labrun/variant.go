package labrun

import (
	"context"
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/result"
)

// ProveVariant runs a broken variant of a lab. The case's one check passes when
// the variant fails the check that it is meant to.
func (s Runner) ProveVariant(ctx context.Context, c *course.Course, l course.Lab, v course.Variant) result.Case {
	ran := s.Lab(ctx, c, l, Options{Variant: v.Name})
	verdict := result.Check{
		File: c.Path(course.ManifestName), Line: v.Line, Title: fmt.Sprintf("variant %s fails %q", v.Name, v.Fails),
		Status: result.Fail, Reason: "the lab has no check with that title",
	}
	if check, ok := firstCheck(ran, v.Fails, result.Fail); ok {
		verdict.Status, verdict.Reason, verdict.Want, verdict.Got = result.Pass, "", check.Want, check.Got
	} else if check, ok := firstCheck(ran, "", result.Skipped, result.Unverified); ok {
		verdict.Status, verdict.Category, verdict.Reason = check.Status, check.Category, check.Reason
	} else if _, ok := firstCheck(ran, v.Fails, result.Pass); ok {
		verdict.Reason = "the check passed although the lab was broken"
	}
	return result.Case{
		Kind: result.Lab, Name: ran.Name + " --variant " + v.Name, Checks: []result.Check{verdict},
		Error: ran.Error, Notes: ran.Notes, Seconds: ran.Seconds,
	}
}

// firstCheck finds a check by status and, unless that is empty, by title.
func firstCheck(c result.Case, title string, statuses ...result.Status) (result.Check, bool) {
	for _, check := range c.Checks {
		if (title == "" || check.Title == title) && slices.Contains(statuses, check.Status) {
			return check, true
		}
	}
	return result.Check{}, false
}
