package golden

import (
	"slices"

	"github.com/rehearse/rehearse/harness/internal/match"
	"github.com/rehearse/rehearse/harness/internal/page"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/result"
)

// Audit alters each line that a passing lab printed, and holds the result
// against its output as a golden file would be.
func Audit(c *result.Case) {
	printed := Lines(c.Output)
	for i := range c.Checks {
		check := &c.Checks[i]
		if check.Status != result.Pass || check.Want != check.Got || !slices.Contains(printed, check.Want) {
			continue
		}
		for _, wrong := range match.Alterations(reply.String(check.Want)) {
			if !slices.ContainsFunc(Golden{Lines: []string{wrong.Text}}.Compare(check.Got), func(line result.Check) bool { return line.Status == result.Fail }) {
				check.Status, check.Got, check.Reason = result.Fail, wrong.Text, page.SurvivedReason+"the comparison ignores the difference"
				check.AuditFinding = true
			}
		}
	}
}
