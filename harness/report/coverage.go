package report

import (
	"strings"

	"github.com/rehearse/rehearse/harness/result"
)

// coverage says what became of the Redis examples that a run found: the
// commands in its documents, and the results that its samples state. A baseline or a tolerance changes none of it.
type coverage struct {
	Found      int `json:"found"`
	Proved     int `json:"proved"`
	Ran        int `json:"ran"`
	False      int `json:"false"`
	Weak       int `json:"weak,omitempty"` // an audit's findings
	Unverified int `json:"unverified"`
	Skipped    int `json:"skipped"`
	LeftAlone  int `json:"left_alone"`
	// SamplesLeftAlone are not among those found: what they state has not been read.
	SamplesLeftAlone int `json:"samples_left_alone,omitempty"`
}

func isDocument(c *result.Case) bool { return c.Kind == result.Transcript || c.Kind == result.Audit }

func coverageOf(run *result.Run) (n coverage) {
	for i := range run.Cases {
		c := &run.Cases[i]
		if !isDocument(c) && c.Kind != result.Sample {
			continue
		}
		n.Found += len(c.Checks)
		for j := range c.Checks {
			*n.counter(&c.Checks[j])++
		}
		for _, omission := range c.LeftAlone {
			n.LeftAlone += omission.Commands
			n.SamplesLeftAlone += omission.Samples
		}
	}
	n.Found += n.LeftAlone
	return n
}

func (n *coverage) counter(c *result.Check) *int {
	switch {
	case c.AuditFinding:
		return &n.Weak
	case c.Status == result.Pass:
		return &n.Proved
	case c.Status == result.Ran:
		return &n.Ran
	case c.Status == result.Fail:
		return &n.False
	case c.Status == result.Skipped:
		return &n.Skipped
	}
	return &n.Unverified
}

// describe is the coverage in one line, or "" for a run that found nothing.
func (n coverage) describe() string {
	var parts []string
	if n.Found > 0 {
		parts = append(parts, n.describeExamples())
	}
	if n.SamplesLeftAlone > 0 {
		parts = append(parts, count(n.SamplesLeftAlone, "sample")+" in client code left alone (samples = true under [[files]] in rehearse.toml runs them)")
	}
	if parts == nil {
		return ""
	}
	return "Coverage: " + strings.Join(parts, "; ")
}

func (n coverage) describeExamples() string {
	// The share is rounded down, so that 100% means all.
	parts := []string{itoa(n.Proved) + " proved (" + itoa(100*n.Proved/n.Found) + "%)"}
	for _, part := range []counted{
		{n.Ran, "only run"}, {n.False, "false"}, {n.Weak, "weak"}, {n.Unverified, "unverified"}, {n.Skipped, "skipped"}, {n.LeftAlone, "left alone"},
	} {
		parts = part.appendTo(parts)
	}
	return "of " + count(n.Found, "Redis example") + " found, " + strings.Join(parts, ", ")
}

const leftAloneHeading = "Left alone"

// omissions gives the place and the reason of each run of commands that was left alone.
func omissions(run *result.Run) (list []remark) {
	for i := range run.Cases {
		for _, o := range run.Cases[i].LeftAlone {
			reason := o.Reason
			if o.Commands > 0 {
				reason += " (" + count(o.Commands, "command") + ")"
			}
			list = append(list, remark{run.Cases[i].Name + ":" + itoa(o.Line), reason})
		}
	}
	return list
}

func (p *printer) leftAlone(run *result.Run) {
	for i, omission := range omissions(run) {
		if i == 0 {
			p.heading(leftAloneHeading)
		}
		p.line(p.paint(bold, oneLine(omission.Label)), ": ", p.paint(dim, "left alone"), ": ", oneLine(omission.Text))
	}
}
