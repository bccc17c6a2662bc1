package report

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/rehearse/rehearse/harness/result"
)

// smallRun is the most cases for which those that pass still get a line.
const smallRun = 40

func writeText(w *bufio.Writer, r *result.Report, opts Options) error {
	p := &printer{w, opts}
	for i := range r.Runs {
		if i > 0 {
			p.line()
		}
		p.run(&r.Runs[i])
	}
	switch {
	case len(r.Runs) > 1:
		p.matrix(caseMatrix(r), p.Verbose)
		if p.Claims {
			p.matrix(claimMatrix(r), true)
		}
	case len(r.Runs) == 1 && p.Claims:
		p.claims(&r.Runs[0])
	}
	p.stale(r.Stale)
	p.closing(r)
	return nil
}

func (p *printer) run(run *result.Run) {
	if run.Server.Name != "" {
		p.line(p.paint(dim, "Server: "+DescribeServer(run.Server)))
	}
	listAll := p.Verbose || len(run.Cases) <= smallRun
	spaced := false
	for i := range run.Cases {
		c := &run.Cases[i]
		list := findings(c, func(check *result.Check) bool {
			return p.Verbose || isNews(check)
		})
		detailed := len(list) > 0 || c.Error != ""
		if !listAll && !detailed && len(c.Notes) == 0 {
			continue
		}
		if detailed || spaced {
			p.line()
		}
		p.caseLine(c)
		p.caseDetails(c, list)
		spaced = detailed
	}
}

func (p *printer) caseLine(c *result.Case) {
	tally := c.Tally()
	v := tallyVerdict(tally)
	summary := describeTally(tally) + describeExtras(*c)
	if v == skipped && len(c.Checks) > 0 && c.Checks[0].Reason != "" {
		summary += ": " + oneLine(head(c.Checks[0].Reason, titleColumns))
	}
	p.line(p.badge(v), " ", oneLine(c.Name), "  ", p.paint(dim, summary))
}

func (p *printer) caseDetails(c *result.Case, list []finding) {
	if c.ErrorKnown {
		p.block("known", c.Error)
	} else {
		p.block("error", c.Error)
	}
	for _, note := range c.Notes {
		p.block("note", note)
	}
	for _, f := range list {
		p.headline(f.Check)
		if !f.Known || p.Verbose {
			p.explain(c.Kind, f)
		} else if len(f.KnockOns) > 0 {
			p.row("knock-on", count(len(f.KnockOns), "step"))
		}
	}
	// A student needs to see what their program did, without asking for it.
	if mistaken := c.Kind == result.Exercise && c.Tally().Fail > 0; mistaken || p.Verbose {
		p.timeline(c.Timeline)
		p.block("output", c.Output)
	}
}

// describeExtras counts what a tally does not: " (2 steered, 1 flaky)".
func describeExtras(cases ...result.Case) string {
	var steered, updated, flaky, runs int
	for _, c := range cases {
		for i := range c.Checks {
			check := &c.Checks[i]
			if check.Steered != "" {
				steered++
			}
			if check.Updated {
				updated++
			}
			if isFlaky(check) {
				flaky++
			}
			if check.Repeats != nil {
				runs = max(runs, check.Repeats.Runs)
			}
		}
	}
	var parts []string
	if steered > 0 {
		parts = append(parts, itoa(steered)+" steered")
	}
	if updated > 0 {
		parts = append(parts, itoa(updated)+" updated")
	}
	if runs > 1 {
		parts = append(parts, fmt.Sprintf("%d flaky in %d runs", flaky, runs))
	}
	if parts == nil {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

const staleAdvice = "The baseline lists problems that are gone. Run with --write-baseline to drop them."

func (p *printer) stale(entries []result.StaleEntry) {
	if len(entries) == 0 {
		return
	}
	p.line()
	p.line(staleAdvice)
	for _, entry := range entries {
		p.line(p.paint(bold, oneLine(entry.File)), ": ", p.paint(cyan, "stale"), ": ", oneLine(head(entry.Title, titleColumns)))
	}
}

func (p *printer) closing(r *result.Report) {
	p.line()
	if len(r.Runs) == 0 {
		p.line(describeTally(result.Tally{}))
	}
	for i := range r.Runs {
		run := &r.Runs[i]
		tally := run.Tally()
		where := ""
		if run.Server.Name != "" {
			where = " on " + oneLine(serverName(run.Server))
		}
		if run.Seconds > 0 {
			where += fmt.Sprintf(", %.2f s", run.Seconds)
		}
		p.line(p.paint(tallyVerdict(tally).style(), describeTally(tally)), describeExtras(run.Cases...),
			" in ", countCases(run.Cases), where)
	}
}

// countCases is "3 files and 2 labs".
func countCases(cases []result.Case) string {
	var nouns []string
	counts := map[string]int{}
	for i := range cases {
		noun := string(cases[i].Kind)
		if cases[i].Kind == result.Transcript || cases[i].Kind == result.Audit {
			noun = "file"
		}
		if counts[noun]++; counts[noun] == 1 {
			nouns = append(nouns, noun)
		}
	}
	for i, noun := range nouns {
		nouns[i] = strings.Replace(count(counts[noun], noun), "quizs", "quizzes", 1)
	}
	switch last := len(nouns) - 1; last {
	case -1:
		return "0 files"
	case 0:
		return nouns[0]
	default:
		return strings.Join(nouns[:last], ", ") + " and " + nouns[last]
	}
}
