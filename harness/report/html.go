package report

import (
	"bufio"
	_ "embed"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/result"
)

//go:embed report.css
var stylesheet string

// Stylesheet is the CSS of the HTML report, for pages that show its parts.
func Stylesheet() string { return stylesheet }

// checksListed is the most checks for which a page lists the passing ones too.
const checksListed = 5000

func writeHTML(w *bufio.Writer, r *result.Report, opts Options) error {
	m := markup{w}
	tally := r.Tally()
	m.put(`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>rehearse: $</title><style>`, describeTally(tally))
	m.raw(stylesheet)
	m.put(`</style></head><body><main class="report"><header><p class="muted">rehearse report</p><h1 class="$">$</h1>`,
		string(tallyVerdict(tally)), describeTally(tally))
	for i := range r.Runs {
		m.put(`<p class="muted">$ on $</p>`, countCases(checkedCases(&r.Runs[i])), DescribeServer(r.Runs[i].Server))
		if line := coverageOf(&r.Runs[i]).describe(); line != "" {
			m.put("<p>$</p>", line)
		}
	}
	m.raw("</header>\n")
	if len(r.Runs) > 1 {
		m.raw("<h2>By server</h2>")
		m.matrix(caseMatrix(r), opts.Verbose)
		m.matrix(claimMatrix(r), true)
	}
	ids := anchors{}
	for i := range r.Runs {
		m.run(&r.Runs[i], opts, opts.Verbose || tally.Checks() <= checksListed, ids)
	}
	if len(r.Stale) > 0 {
		m.put(`<h2>Stale baseline entries</h2><p>$</p><ul>`, staleAdvice)
		for _, entry := range r.Stale {
			m.put("<li>$: <code>$</code></li>", entry.File, entry.Title)
		}
		m.raw("</ul>\n")
	}
	m.raw("</main></body></html>\n")
	return nil
}

func (m markup) badge(v verdict, text string) {
	m.put(`<span class="badge $">$</span>`, string(v), text)
}

func (m markup) matrix(grid *matrix, all bool) {
	if len(grid.rows) == 0 {
		return
	}
	table, omitted := grid.table(all)
	m.raw(`<div class="scroll" tabindex="0"><table class="matrix">`)
	for n, row := range table {
		m.raw("<tr>")
		for _, cell := range row {
			switch {
			case n == 0:
				m.put(`<th scope="col">$</th>`, cell.text)
			case cell.verdict == "":
				m.put("<td>$</td>", cell.text)
			default:
				m.put(`<td><span class="badge $">$</span></td>`, string(cell.verdict), cell.text)
			}
		}
		m.raw("</tr>\n")
	}
	m.raw("</table></div>\n")
	for _, note := range omitted {
		m.put(`<p class="muted">$</p>`, note)
	}
}

func (m markup) run(run *result.Run, opts Options, all bool, ids anchors) {
	m.put("<h2>Results on $</h2>\n", serverName(run.Server))
	l := newListing(run, opts)
	if len(l.cases) > 1 || slices.ContainsFunc(l.cases, isDocument) {
		m.index(l.cases, ids)
	}
	var groups [groupCount][]*result.Case
	for _, c := range l.cases {
		g := worstGroup(c)
		groups[g] = append(groups[g], c)
	}
	for g := range groupCount {
		if n := len(groups[g]); n > 0 && (g != theRest || n < len(l.cases)) {
			m.put("<h3>$</h3>", g.heading())
		}
		for _, c := range groups[g] {
			open := g <= auditFindings || g == newUnverified && slices.ContainsFunc(c.Checks, func(check result.Check) bool {
				return check.Status == result.Unverified && l.shows(&check)
			})
			m.oneCase(c, ids.of(c), open, all)
		}
	}
	if left := omissions(run); len(left) > 0 {
		m.put(`<h3>$</h3><details class="case"><summary>$</summary><ul class="checks">`, leftAloneHeading, count(coverageOf(run).LeftAlone+coverageOf(run).SamplesLeftAlone, "example"))
		for _, omission := range left {
			m.put(`<li><code>$</code> <span class="muted">$</span></li>`+"\n", omission.Label, omission.Text)
		}
		m.raw("</ul></details>\n")
	}
	if claims := claimsOf(run); len(claims) > 0 {
		m.put("<h2>Claims on $</h2>\n", serverName(run.Server))
		for i := range claims {
			m.claim(&claims[i])
		}
	}
}

// fold opens a <details> and its summary.
func (m markup) fold(v verdict, open bool) {
	if open {
		m.raw(`<details class="case" open><summary>`)
	} else {
		m.raw(`<details class="case"><summary>`)
	}
	m.badge(v, string(v))
}

func (m markup) oneCase(c *result.Case, id string, open, all bool) {
	m.fold(caseVerdict(c), open)
	m.put(`<span><strong>$</strong> <span class="muted">$</span></span></summary>`, c.Name, describeTally(c.Tally())+describeExtras(*c))
	// A browser unfolds what holds a link's target.
	m.put(`<div class="target" id="$"></div>`, id)
	if c.Timeline != nil {
		m.chart(c.Timeline)
		m.raw("<details><summary>Commands and notes</summary>")
		m.events(c.Timeline)
		m.raw("</details>")
	}
	if c.Output != "" {
		m.put(`<pre class="output">$</pre>`, c.Output)
	}
	m.checks(c, all)
	m.raw("</details>\n")
}

func (m markup) claim(claim *provedClaim) {
	v := claim.verdict()
	m.fold(v, v == failed || v == broken || v == unverified)
	m.put(`<span><strong>$</strong> $</span></summary><ul class="checks">`, claim.ID, claim.Text)
	if len(claim.Evidence) == 0 {
		m.put(`<li class="muted">$</li>`, noEvidence)
	}
	for _, c := range claim.Evidence {
		for i := range c.Checks {
			check := &c.Checks[i]
			m.raw("<li>")
			m.headline(check, strings.TrimSuffix(evidencePlace(&c, check)+" · "+evidenceAside(check), " · "))
			m.raw("</li>")
		}
	}
	m.raw("</ul></details>\n")
}
