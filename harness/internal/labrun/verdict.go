package labrun

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"

	"github.com/rehearse/rehearse/harness/internal/golden"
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
		stop := r.declaredCheck("the lab ends in time", result.Unverified, outcome.Err.Error())
		stop.Category = result.Broken
		if late {
			stop.Category = result.SlowMachine
			stop.File, stop.Line, stop.Title = r.source(missed.File), missed.Line, "the probe falls inside its window"
		}
		why := stoppedEarly(stop.Category)
		out.Checks = slices.Concat(out.Checks, []result.Check{stop}, knockOn(stop, r.excusedClaims(why)))
		if r.hasGolden {
			out.Checks = append(out.Checks, knockOn(stop, r.golden.CompareStart(out.Output, why))...)
		}
	case errors.Is(outcome.Err, errProgramFailed):
		out.Checks = append(out.Checks, knockOn(out.Checks[0], r.excusedClaims(stoppedEarly(result.Broken)))...)
	default:
		failure := r.broken(outcome.Err)
		out.Error, out.Checks = failure.Error, append(out.Checks, failure.Checks...)
	}
	return out
}

func stoppedEarly(category result.Category) result.Excuse {
	return result.Excuse{Category: category, Reason: "the program stopped early"}
}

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
	checks := r.golden.Compare(out.Output)
	switch {
	case r.course == nil && !r.hasGolden:
		return r.judgeWithoutOutputBlock(out.Output)
	case !r.hasGolden:
		checks = []result.Check{{
			File: r.golden.File, Line: 1, Title: "golden file", Status: result.Fail, Got: out.Output,
			Reason: "the lab has no golden file", Hint: "rehearse check --update records one",
		}}
	}
	if r.lab.Func == nil {
		checks = append(checks, citeOutput(r.golden, checks, r.claims)...)
		if len(checks) == 0 {
			checks = append(checks, r.declaredCheck(r.lab.Title, result.Ran, ""))
		}
		return checks
	}
	for _, check := range r.claimChecks(result.Fail, "the lab lists this claim, but none of its checks cites it") {
		if !slices.ContainsFunc(out.Checks, func(made result.Check) bool { return made.Claim == check.Claim }) {
			checks = append(checks, check)
		}
	}
	return checks
}

// judgeWithoutOutputBlock does not let output pass unseen: the page may well
// show it, in a block that was not recognised.
func (r *labRun) judgeWithoutOutputBlock(output string) []result.Check {
	verdict := result.Check{Status: result.Ran}
	if len(golden.Lines(output)) > 0 {
		verdict = result.Check{
			Status: result.Unverified, Category: result.Unread, Reason: "the program printed something, but no output block follows it",
			Hint: "show the output in a ```text block, before the next heading",
		}
	}
	return r.notRun(verdict).Checks
}

// citeOutput gives a program's claims the verdict on its whole output, which
// is all the evidence that it has.
func citeOutput(g golden.Golden, lines []result.Check, claims []string) (checks []result.Check) {
	verdict := result.Check{File: g.File, Line: g.FirstLine, Title: "the whole output", Status: result.Pass}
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
	return result.Case{Kind: result.Lab, Name: r.name, Checks: checks}
}

// notRun is the case of a lab that was held back. It still cites its claims,
// which lack a verdict rather than evidence.
func (r *labRun) notRun(verdict result.Check) result.Case {
	checks := r.claimChecks(verdict.Status, verdict.Reason)
	if len(checks) == 0 {
		checks = append(checks, r.declaredCheck(r.lab.Title, verdict.Status, verdict.Reason))
	}
	for i := range checks {
		checks[i].Category, checks[i].Needs, checks[i].Hint = verdict.Category, verdict.Needs, verdict.Hint
	}
	return r.newCase(checks)
}

// broken is the case of a lab that could not be run to its end.
func (r *labRun) broken(err error) result.Case {
	why := result.Excuse{Category: result.Broken, Reason: "the lab could not be run"}
	if errors.Is(err, exec.ErrNotFound) {
		why.Category = result.Program
	}
	out := r.newCase(r.excusedClaims(why))
	out.Error = fmt.Sprintf("%s:%d: %v", r.file, r.lab.Line, err)
	return out
}

func (r *labRun) claimChecks(status result.Status, reason string) (checks []result.Check) {
	for _, id := range r.claims {
		check := r.declaredCheck("claim "+id, status, reason)
		check.Claim = id
		checks = append(checks, check)
	}
	return checks
}

func (r *labRun) excusedClaims(why result.Excuse) []result.Check {
	checks := r.claimChecks(result.Unverified, why.Reason)
	for i := range checks {
		checks[i].Excuse(why)
	}
	return checks
}

func (r *labRun) declaredCheck(title string, status result.Status, reason string) result.Check {
	return result.Check{File: r.file, Line: r.lab.Line, Title: title, Status: status, Reason: reason}
}
