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
		m.put(`<p class="muted">$ on $</p>`, countCases(r.Runs[i].Cases), DescribeServer(r.Runs[i].Server))
	}
	m.raw("</header>\n")
	if len(r.Runs) > 1 {
		m.raw("<h2>By server</h2>")
		m.matrix(caseMatrix(r))
		m.matrix(claimMatrix(r))
	}
	if len(r.Stale) > 0 {
		m.put(`<h2>Stale baseline entries</h2><p>$</p><ul>`, staleAdvice)
		for _, entry := range r.Stale {
			m.put("<li>$: <code>$</code></li>", entry.File, entry.Title)
		}
		m.raw("</ul>\n")
	}
	for i := range r.Runs {
		m.run(&r.Runs[i], opts.Verbose || tally.Checks() <= checksListed)
	}
	m.raw("</main></body></html>\n")
	return nil
}

func (m markup) badge(v verdict, text string) {
	m.put(`<span class="badge $">$</span>`, string(v), text)
}

func (m markup) matrix(grid *matrix) {
	if len(grid.rows) == 0 {
		return
	}
	table, _ := grid.table(true)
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
}

func (m markup) run(run *result.Run, all bool) {
	m.put("<h2>Results on $</h2>\n", serverName(run.Server))
	worstFirst := []verdict{failed, broken, unverified, known, passed, ran, skipped}
	groups := make([][]*result.Case, len(worstFirst))
	for i := range run.Cases {
		rank := slices.Index(worstFirst, tallyVerdict(run.Cases[i].Tally()))
		groups[rank] = append(groups[rank], &run.Cases[i])
	}
	for _, c := range slices.Concat(groups...) {
		m.oneCase(c, all)
	}
	if claims := claimsOf(run); len(claims) > 0 {
		m.put("<h2>Claims on $</h2>\n", serverName(run.Server))
		for i := range claims {
			m.claim(&claims[i])
		}
	}
}

// fold opens a <details> and its summary, unfolded if the verdict is bad news.
func (m markup) fold(v verdict) {
	if v == failed || v == broken || v == unverified {
		m.raw(`<details class="case" open><summary>`)
	} else {
		m.raw(`<details class="case"><summary>`)
	}
	m.badge(v, string(v))
}

func (m markup) oneCase(c *result.Case, all bool) {
	tally := c.Tally()
	m.fold(tallyVerdict(tally))
	m.put(`<span><strong>$</strong> <span class="muted">$</span></span></summary>`, c.Name, describeTally(tally)+describeExtras(*c))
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
	m.fold(claim.verdict())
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
