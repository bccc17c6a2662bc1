package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/harness/result"
)

// The wording that all formats share.

// A verdict is a status, or an outcome that has none.
type verdict string

const (
	passed     = verdict(result.Pass)
	failed     = verdict(result.Fail)
	ran        = verdict(result.Ran)
	skipped    = verdict(result.Skipped)
	unverified = verdict(result.Unverified)
	known      = verdict("known")
	tolerated  = verdict("tolerated")
	audited    = verdict("audit")
	broken     = verdict("error")
)

func checkVerdict(c *result.Check) verdict {
	switch {
	case c.Tolerated && c.Status == result.Unverified:
		return tolerated
	case c.Known:
		return known
	}
	return verdict(c.Status)
}

// caseVerdict tells a case that only an audit objects to from one that is false.
func caseVerdict(c *result.Case) verdict {
	if worstGroup(c) == auditFindings {
		return audited
	}
	return tallyVerdict(c.Tally())
}

// tallyVerdict is the worst of what was counted.
func tallyVerdict(t result.Tally) verdict {
	switch {
	case t.Fail > 0:
		return failed
	case t.Errors > 0:
		return broken
	case t.Unverified > 0:
		return unverified
	case t.Known > 0:
		return known
	case t.Tolerated > 0:
		return tolerated
	case t.Pass > 0:
		return passed
	case t.Ran > 0:
		return ran
	}
	return skipped
}

func isProblem(c *result.Check) bool {
	return c.Status == result.Fail || c.Status == result.Unverified
}

// isNews reports whether a check is worth showing when passes are not.
func isNews(c *result.Check) bool { return isProblem(c) || c.Updated || isFlaky(c) }

func statusLabel(c *result.Check) string {
	switch {
	case c.Updated:
		return "updated"
	case c.Known || c.Tolerated && c.Status == result.Unverified:
		return string(checkVerdict(c)) + " " + string(c.Status)
	}
	return string(c.Status)
}

// replyLabels names the two sides of a check, and says whether to show them.
func replyLabels(kind result.Kind, c *result.Check) (want, got string, show bool) {
	if c.Updated {
		return "was", "now", true
	}
	if c.Status == result.Unverified {
		// Where the server lacks something, its complaint adds nothing to the reason.
		return wantLabel(kind), "actual", c.Got != "" && c.Needs == ""
	}
	return wantLabel(kind), "actual", c.Status == result.Fail && (c.Want != "" || c.Got != "")
}

func itoa(n int) string { return strconv.Itoa(n) }

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func location(c *result.Check) string {
	if c.Line <= 0 {
		return c.File
	}
	return c.File + ":" + strconv.Itoa(c.Line)
}

// wantLabel says where the expected side of a check comes from.
func wantLabel(kind result.Kind) string {
	if kind == result.Transcript || kind == result.Sample {
		return "documented"
	}
	return "expected"
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// counted is a number of things, in a list that leaves out those with none.
type counted struct {
	n    int
	what string
}

func (c counted) appendTo(list []string) []string {
	if c.n == 0 {
		return list
	}
	return append(list, itoa(c.n)+" "+c.what)
}

func describeTally(t result.Tally) string {
	var parts []string
	for _, part := range []counted{
		{t.Fail, "failed"}, {t.Unverified, "unverified"}, {t.Known, "known"}, {t.Tolerated, "tolerated"},
		{t.Pass, "passed"}, {t.Ran, "ran"}, {t.Skipped, "skipped"}, {t.Errors, "could not run"},
	} {
		parts = part.appendTo(parts)
	}
	if parts == nil {
		return "nothing to check"
	}
	return strings.Join(parts, ", ")
}

// serverName is a server's short name, such as "Valkey 9.1.0".
func serverName(s result.Server) string {
	if s.Name == "" {
		return "no server"
	}
	return strings.TrimSpace(strings.ToUpper(s.Name[:1]) + s.Name[1:] + " " + s.Version)
}

// DescribeServer names a server, where it came from and whether it is the pin.
func DescribeServer(s result.Server) string {
	text := serverName(s)
	if origin := strings.TrimSpace(s.Kind + " " + s.Source); origin != "" {
		text += " (" + origin + ")"
	}
	switch {
	case s.Name == "":
	case s.Pinned:
		text += ", the pinned image"
	default:
		text += strings.TrimRight(", not the pinned image "+s.Pin, " ")
	}
	return oneLine(text)
}

func isFlaky(c *result.Check) bool {
	r := c.Repeats
	return r != nil && r.Failed+r.Unverified > 0 && r.Failed < r.Runs && r.Unverified < r.Runs
}

// describeRepeats is a check's flake rate; empty unless some run went wrong.
func describeRepeats(r *result.Repeats) string {
	if r == nil || r.Runs == 0 {
		return ""
	}
	var parts []string
	rate := func(what string, n int) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%s in %d of %d runs (%.3g%%)", what, n, r.Runs, 100*float64(n)/float64(r.Runs)))
		}
	}
	rate("failed", r.Failed)
	rate("unverified", r.Unverified)
	return strings.Join(parts, ", ")
}

// A remark is one labelled line of explanation under a check.
type remark struct{ Label, Text string }

const hintLabel = "hint"

func remarks(c *result.Check) (list []remark) {
	reason := c.Reason
	if reason == "" && c.Needs != "" {
		reason = "needs " + c.Needs
	}
	for _, r := range []remark{
		{"category", string(c.Category)}, {"reason", reason}, {hintLabel, c.Hint}, {"steered", c.Steered}, {"repeats", describeRepeats(c.Repeats)},
		{"claim", c.Claim}, {"evidence", string(c.Evidence)},
	} {
		if r.Text != "" {
			list = append(list, r)
		}
	}
	return list
}
