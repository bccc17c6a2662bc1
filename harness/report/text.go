package report

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/result"
)

func writeText(w *bufio.Writer, r *result.Report, opts Options) error {
	p, grades := &printer{w: w, Options: opts}, gradesOf(r)
	if p.class = grades.isClass(); len(r.Runs) > 1 && !p.class {
		p.matrix(caseMatrix(r), p.Verbose)
		if p.Claims {
			p.matrix(claimMatrix(r), true)
		}
	}
	for i := range r.Runs {
		p.gap()
		p.run(&r.Runs[i])
	}
	if len(r.Runs) == 1 && p.Claims {
		p.claims(&r.Runs[0])
	}
	p.stale(r.Stale)
	if p.closing(r); p.class {
		p.grid(grades.table(grades.shortName))
	}
	return nil
}

func (p *printer) run(run *result.Run) {
	if run.Server.Name != "" {
		p.line(p.paint(dim, "Server: "+DescribeServer(run.Server)))
	}
	l := newListing(run, p.Options)
	groups, omits := l.grouped()
	opening := true
	for g := range groupCount {
		if len(groups[g]) == 0 {
			continue
		}
		// What opens the report speaks for itself, unless it could be taken for a failure.
		if !opening || g == auditFindings {
			p.heading(g.heading())
		} else if first := groups[g][0]; len(first.findings) > 0 || first.Error != "" {
			p.gap()
		}
		p.group(l, g, groups[g])
		opening = false
	}
	// Where nothing was checked, the author needs to know why.
	if p.Verbose || len(run.Cases) <= fewCases && run.Tally().Checks() == 0 {
		p.leftAlone(run)
	}
	if omits || slices.ContainsFunc(l.cases, isDocument) {
		p.categories(countCategories(l.cases), omits)
	}
}

func (p *printer) group(l listing, g group, entries []entry) {
	// A large site's known failures take a line each.
	terse := g == knownFailures && !p.Verbose && len(l.cases) > smallRun
	spaced := false
	for i, e := range entries {
		introduced := e.first && (!terse || e.Error != "" || len(e.Notes) > 0)
		detailed := introduced && (len(e.findings) > 0 || e.Error != "")
		if i > 0 && (detailed || spaced) {
			p.gap()
		}
		if introduced {
			p.introduce(e.Case)
		}
		for _, f := range e.findings {
			p.finding(e.Kind, f, l.asksFor(f.Check) || !f.Known)
		}
		// A student needs to see what their program did, without asking for it.
		if e.first && (p.Verbose || (e.Kind == result.Exercise && !p.class || e.Kind == result.Probe) && e.Tally().Fail > 0) {
			p.timeline(e.Timeline)
			p.block("output", e.Output)
		}
		spaced = detailed
	}
}

// introduce writes what concerns a whole case.
func (p *printer) introduce(c *result.Case) {
	v := caseVerdict(c)
	summary := describeTally(c.Tally()) + describeExtras(*c)
	if v == skipped && len(c.Checks) > 0 && c.Checks[0].Reason != "" {
		summary += ": " + oneLine(head(c.Checks[0].Reason, titleColumns))
	}
	p.line(p.badge(v), " ", oneLine(c.Name), "  ", p.paint(dim, summary))
	if c.ErrorKnown {
		p.block("known", c.Error)
	} else {
		p.block("error", c.Error)
	}
	for _, note := range c.Notes {
		p.block("note", note)
	}
}

func (p *printer) finding(kind result.Kind, f finding, inFull bool) {
	p.headline(f.Check)
	if inFull {
		p.explain(kind, f)
	} else if len(f.KnockOns) > 0 {
		p.row("knock-on", count(len(f.KnockOns), "step"))
	}
}

// describeExtras counts what a tally does not: " (2 steered, 1 flaky)".
func describeExtras(cases ...result.Case) string {
	var audited, steered, updated, flaky, runs int
	for _, c := range cases {
		for i := range c.Checks {
			check := &c.Checks[i]
			if check.AuditFinding {
				audited++
			}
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
	for _, part := range []counted{{audited, "found by audit"}, {steered, "steered"}, {updated, "updated"}} {
		parts = part.appendTo(parts)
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
	p.gap()
	p.line(staleAdvice)
	for _, entry := range entries {
		p.line(p.paint(bold, oneLine(entry.File)), ": ", p.paint(cyan, "stale"), ": ", oneLine(head(entry.Title, titleColumns)))
	}
}

func (p *printer) closing(r *result.Report) {
	p.gap()
	if len(r.Runs) == 0 {
		p.line(describeTally(result.Tally{}))
	}
	for i := range r.Runs {
		run := &r.Runs[i]
		if line := coverageOf(run).describe(); line != "" {
			p.line(line)
		}
		tally := run.Tally()
		where := ""
		if run.Server.Name != "" {
			where = " on " + oneLine(serverName(run.Server))
		}
		if run.Seconds > 0 {
			where += fmt.Sprintf(", %.2f s", run.Seconds)
		}
		p.line(p.paint(tallyVerdict(tally).style(), describeTally(tally)), describeExtras(run.Cases...),
			" in ", countCases(checkedCases(run)), where)
	}
}

// countCases is "3 files and 2 labs".
func countCases(cases []*result.Case) string {
	var nouns []string
	counts := map[string]int{}
	for i := range cases {
		noun := string(cases[i].Kind)
		if isDocument(cases[i]) {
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
