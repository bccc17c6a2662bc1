package claims

import (
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/result"
)

// judgeQuiz holds each answer of a course's quiz against the checks that cite
// its claim. Unless complete, the run may have left evidence out, and a question
// without any is left out too. There is no case if there is nothing to say.
func judgeQuiz(c *course.Course, citations []result.Check, complete bool) []result.Case {
	quiz := result.Case{Kind: result.Quiz, Name: c.ID("quiz"), Checks: []result.Check{}}
	questions, err := c.Quiz()
	if err != nil {
		quiz.Error = err.Error()
	}
	for _, q := range questions {
		check := result.Check{File: c.Path(course.QuizName), Line: q.Line, Title: "question " + q.ID, Claim: Qualify(c, q.Claim)}
		if unknown := unknownClaims(c, []result.Check{check}); len(unknown) > 0 {
			check.Status, check.Reason, check.Hint, check.Claim = result.Fail, unknown[0].Reason, unknown[0].Hint, ""
		} else if status, why := Verdict(check.Claim, citations); status != "" {
			check.Status, check.Category, check.Reason = status, why.Category, why.Reason
		} else if complete {
			check.Status, check.Reason = result.Fail, "the answer rests on a claim that has no evidence"
		} else {
			continue
		}
		quiz.Checks = append(quiz.Checks, check)
	}
	if quiz.Error == "" && len(quiz.Checks) == 0 {
		return nil
	}
	return []result.Case{quiz}
}

// Verdict is what the evidence makes of an answer that rests on the claim.
// The status is empty if there is no evidence.
func Verdict(claim string, citations []result.Check) (status result.Status, why result.Excuse) {
	for _, verdict := range []struct {
		status result.Status
		reason string
	}{
		{result.Fail, "the answer rests on a claim that is false"},
		{result.Pass, ""},
		{result.Unverified, "the answer rests on a claim that could not be verified"},
		{result.Skipped, "the answer rests on a claim whose evidence was skipped"},
	} {
		i := slices.IndexFunc(citations, func(c result.Check) bool { return c.Claim == claim && c.Status == verdict.status })
		if i < 0 {
			continue
		}
		if verdict.status == result.Pass {
			return result.Pass, why
		}
		reason := fmt.Sprintf("%s: see %s:%d", verdict.reason, citations[i].File, citations[i].Line)
		return verdict.status, result.Excuse{Category: citations[i].Category, Reason: reason}
	}
	return "", why
}
