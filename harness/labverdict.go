package harness

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/lab"
	"github.com/rehearse/rehearse/harness/result"
)

// judge turns one run of the lab into its case.
func (r *labRun) judge(outcome lab.Outcome) result.Case {
	out := r.newCase(outcome.Checks)
	out.Output = outcome.Output
	if outcome.Timeline.Events != nil {
		out.Timeline = &outcome.Timeline
	}
	for i := range out.Checks {
		if check := &out.Checks[i]; check.Claim != "" {
			check.Claim = r.course.ID(check.Claim)
		}
	}

	missed, late := errors.AsType[*lab.MissedWindow](outcome.Err)
	switch {
	case outcome.Err == nil:
		out.Checks = append(out.Checks, r.judgeFinished(out)...)
	case late || errors.Is(outcome.Err, errLabTimeLimit):
		stop := r.manifestCheck("the lab ends in time", result.Unverified, outcome.Err.Error())
		if late {
			stop.File, stop.Line, stop.Title = r.source(missed.File), missed.Line, "the probe falls inside its window"
		}
		out.Checks = slices.Concat(out.Checks, []result.Check{stop}, knockOn(stop, r.claimChecks(result.Unverified, stoppedEarly)))
		if r.hasGolden {
			out.Checks = append(out.Checks, knockOn(stop, r.golden.compareStart(out.Output, stoppedEarly))...)
		}
	case errors.Is(outcome.Err, errProgramFailed):
		out.Checks = slices.Concat(out.Checks, knockOn(out.Checks[0], r.claimChecks(result.Unverified, stoppedEarly)))
	default:
		failure := r.broken(outcome.Err)
		out.Error, out.Checks = failure.Error, append(out.Checks, failure.Checks...)
	}
	return out
}

const stoppedEarly = "the program stopped early"

// knockOn folds the checks that have no verdict under the one that caused it.
func knockOn(cause result.Check, checks []result.Check) []result.Check {
	for i := range checks {
		if checks[i].Status == result.Unverified {
			checks[i].Cause = cause.Line
		}
	}
	return checks
}

// judgeFinished gives the checks on the output and the claims of a lab that ran to its end.
func (r *labRun) judgeFinished(out result.Case) []result.Check {
	checks := r.golden.compare(out.Output)
	if !r.hasGolden {
		checks = []result.Check{{
			File: r.golden.file, Line: 1, Title: "golden file", Status: result.Fail, Got: out.Output,
			Reason: "the lab has no golden file", Hint: "rehearse check --update records one",
		}}
	}
	if r.lab.Func == nil {
		return append(checks, citeOutput(r.golden, checks, r.claimIDs())...)
	}
	for _, check := range r.claimChecks(result.Fail, "the lab lists this claim, but none of its checks cites it") {
		if !slices.ContainsFunc(out.Checks, func(made result.Check) bool { return made.Claim == check.Claim }) {
			checks = append(checks, check)
		}
	}
	return checks
}

// citeOutput gives a program's claims the verdict on its whole output, which
// is all the evidence that it has.
func citeOutput(g golden, lines []result.Check, claims []string) (checks []result.Check) {
	verdict := result.Check{File: g.file, Line: g.firstLine, Title: "the whole output", Status: result.Pass}
	if i := slices.IndexFunc(lines, func(line result.Check) bool { return line.Status == result.Fail }); i >= 0 {
		verdict.Status, verdict.Reason = result.Fail, "the output differs"
		verdict.Line, verdict.Cause = lines[i].Line, lines[i].Line
	} else if len(lines) == 0 {
		verdict.Status, verdict.Reason = result.Ran, "there is no output to prove the claim"
	}
	for _, verdict.Claim = range claims {
		checks = append(checks, verdict)
	}
	return checks
}

func (r *labRun) newCase(checks []result.Check) result.Case {
	return result.Case{Kind: result.Lab, Name: r.course.ID(r.lab.Name), Checks: checks}
}

// notRun is the case of a lab that was held back. It still cites its claims,
// which lack a verdict rather than evidence.
func (r *labRun) notRun(verdict result.Check) result.Case {
	checks := r.claimChecks(verdict.Status, verdict.Reason)
	if len(checks) == 0 {
		checks = append(checks, r.manifestCheck(r.lab.Title, verdict.Status, verdict.Reason))
	}
	for i := range checks {
		checks[i].Needs, checks[i].Hint = verdict.Needs, verdict.Hint
	}
	return r.newCase(checks)
}

// broken is the case of a lab that could not be run to its end.
func (r *labRun) broken(err error) result.Case {
	out := r.newCase(r.claimChecks(result.Unverified, "the lab could not be run"))
	out.Error = fmt.Sprintf("%s:%d: lab %s: %v", r.course.Path(course.ManifestName), r.lab.Line, r.lab.Name, err)
	return out
}

func (r *labRun) claimIDs() (ids []string) {
	for _, id := range r.lab.Claims {
		ids = append(ids, qualifyClaim(r.course, id))
	}
	return ids
}

func (r *labRun) claimChecks(status result.Status, reason string) (checks []result.Check) {
	for _, id := range r.claimIDs() {
		check := r.manifestCheck("claim "+id, status, reason)
		check.Claim = id
		checks = append(checks, check)
	}
	return checks
}

func (r *labRun) manifestCheck(title string, status result.Status, reason string) result.Check {
	return result.Check{File: r.course.Path(course.ManifestName), Line: r.lab.Line, Title: title, Status: status, Reason: reason}
}

// ProveVariant runs a broken variant of a lab. The case's one check passes when
// the variant fails the check that it is meant to.
func (s *Session) ProveVariant(ctx context.Context, c *course.Course, l course.Lab, v course.Variant) result.Case {
	ran := s.RunLab(ctx, c, l, LabOptions{Variant: v.Name})
	verdict := result.Check{
		File: c.Path(course.ManifestName), Line: v.Line, Title: fmt.Sprintf("variant %s fails %q", v.Name, v.Fails),
		Status: result.Fail, Reason: "the lab has no check with that title",
	}
	if check, ok := firstCheck(ran, v.Fails, result.Fail); ok {
		verdict.Status, verdict.Reason, verdict.Want, verdict.Got = result.Pass, "", check.Want, check.Got
	} else if check, ok := firstCheck(ran, "", result.Skipped, result.Unverified); ok {
		verdict.Status, verdict.Reason = check.Status, check.Reason
	} else if _, ok := firstCheck(ran, v.Fails, result.Pass); ok {
		verdict.Reason = "the check passed although the lab was broken"
	}
	return result.Case{
		Kind: result.Audit, Name: ran.Name + " --variant " + v.Name, Checks: []result.Check{verdict},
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
