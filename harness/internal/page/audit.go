package page

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/match"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/rule"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

// SurvivedReason leads the reason of a check that an audit fails.
const SurvivedReason = "an altered reply passes too: "

// Audit is Check that also fails each reply that would still pass if altered.
func (s Checker) Audit(ctx context.Context, p *Page) result.Case {
	start := time.Now()
	t, err := s.Judge(ctx, p, ToAudit)
	if err == nil && len(t.Steps) > 0 {
		t.Weaknesses = append(t.Weaknesses, s.looseStreamIDs(ctx, p, t)...)
	}
	for _, weakness := range t.Weaknesses {
		switch check := &t.Checks[weakness.Step]; {
		case weakness.Altered != "" && check.Status != result.Fail:
			check.Hint = cmp.Or(check.Hint, check.Reason) // keep a warning that came first
			check.Status, check.Got, check.Reason, check.Varies = result.Fail, weakness.Altered, SurvivedReason+weakness.Why, true
			check.AuditFinding = true
		case check.Status == result.Pass || check.Status == result.Ran:
			check.Excuse(result.Excuse{Category: weakness.Category, Reason: weakness.Why})
			check.AuditFinding = true
		case check.Status == result.Fail && weakness.Altered == "":
			check.Hint = cmp.Or(check.Hint, weakness.Why)
		}
	}
	c := s.CaseOf(p, t, err, start)
	c.Kind = result.Audit
	return c
}

// looseStreamIDs finds the generated ids that nothing on the page pins down. The
// server is steered to a documented id, so only another replay can tell: those
// that the page shows once are all moved a millisecond, and tried together.
func (s Checker) looseStreamIDs(ctx context.Context, p *Page, t Verdict) (loose []match.Weakness) {
	generatesID := func(step transcript.Step) bool { return step.Command.GeneratedID(step.Args) > 0 }
	if !slices.ContainsFunc(t.Steps, generatesID) {
		return nil
	}
	shown := map[string]int{}
	for _, step := range t.Steps {
		for v := range new(reply.List(step.Want...)).Walk() {
			shown[v.Text]++
		}
		for _, arg := range step.Args {
			shown[strings.TrimPrefix(arg, "(")]++
		}
	}
	altered := &transcript.Page{Steps: slices.Clone(t.Steps), Strict: p.Strict}
	for i, step := range t.Steps {
		if len(step.Want) != 1 || !generatesID(step) || t.Checks[i].Status != result.Pass || shown[step.Want[0].Text] > 1 {
			continue
		}
		if id, ok := rule.ParseStreamID(step.Want[0].Text); ok {
			id.MS++
			altered.Steps[i] = step.WithReply([]reply.Value{reply.String(id.String())})
			loose = append(loose, match.Weakness{Step: i, Altered: reply.Quote(id.String()), Why: "Redis generates this id, and no later step shows it again"})
		}
	}
	if len(loose) == 0 {
		return nil
	}
	q := s.inquire(ctx, p, ToCheck)
	q.base = altered
	again := q.try(reading{})
	return slices.DeleteFunc(loose, func(w match.Weakness) bool { return again.Checks[w.Step].Status != result.Pass })
}
