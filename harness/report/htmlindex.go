package report

import (
	"cmp"
	"slices"

	"github.com/rehearse/rehearse/harness/result"
)

// anchors number the cases of a page, so that no name has to stand in a link.
type anchors map[*result.Case]int

func (a anchors) of(c *result.Case) string {
	if a[c] == 0 {
		a[c] = len(a) + 1
	}
	return "case-" + itoa(a[c])
}

// index leads to a run's problems, by cause and by file.
func (m markup) index(cases []*result.Case, ids anchors) {
	troubled := slices.DeleteFunc(slices.Clone(cases), func(c *result.Case) bool { return worstGroup(c) == theRest })
	if len(troubled) > 0 {
		m.byCause(troubled, ids)
		m.byFile(troubled, ids)
	}
}

func (m markup) byCause(cases []*result.Case, ids anchors) {
	var errors spread
	var failures [groupCount]spread
	for _, c := range cases {
		if c.Error != "" {
			errors.add(c)
		}
		for i := range c.Checks {
			if check := &c.Checks[i]; check.Status == result.Fail {
				failures[groupOf(check)].add(c)
			}
		}
	}
	m.raw(`<h3>By cause</h3><div class="index">`)
	m.cause(failed, "fail", "false as it stands", "", failures[newFailures], ids)
	m.cause(broken, "error", "could not be read or run", "", errors, ids)
	m.cause(audited, "audit", "passes, and so does an altered reply", "", failures[auditFindings], ids)
	m.cause(known, "known fail", "false, and listed in the baseline", "", failures[knownFailures], ids)
	counts := countCategories(cases)
	for _, n := range counts {
		tone := unverified
		if n.open() == 0 {
			tone = tolerated
		}
		m.cause(tone, n.name(), n.meaning(), n.setting(), n.spread, ids)
	}
	m.raw("</div>")
	if all := settleAll(counts); all != "" {
		m.put(`<p class="muted">$ <code>$</code></p>`, settleAllAdvice, all)
	}
}

// cause is a row that unfolds into the cases that have it, most affected first.
func (m markup) cause(tone verdict, name, meaning, setting string, where spread, ids anchors) {
	if where.total == 0 {
		return
	}
	m.put(`<details><summary><strong>$</strong><span>`, itoa(where.total))
	m.badge(tone, name)
	m.put(`</span><span>$</span><code>$</code></summary><ul>`, meaning, setting)
	slices.SortStableFunc(where.cases, func(a, b caseCount) int { return b.n - a.n })
	for _, c := range where.cases {
		m.put(`<li><a href="#$">$</a> <span class="muted">$</span></li>`, ids.of(c.Case), c.Name, itoa(c.n))
	}
	m.raw("</ul></details>\n")
}

func (m markup) byFile(cases []*result.Case, ids anchors) {
	var groups [groupCount][]*result.Case
	for _, c := range cases {
		g := worstGroup(c)
		groups[g] = append(groups[g], c)
	}
	m.raw(`<h3>By file</h3><div class="scroll files" tabindex="0"><table>`)
	for _, members := range groups {
		slices.SortFunc(members, func(a, b *result.Case) int { return cmp.Compare(a.Name, b.Name) })
		for _, c := range members {
			m.raw("<tr><td>")
			v := caseVerdict(c)
			m.badge(v, string(v))
			m.put(`</td><td><a href="#$">$</a></td><td class="muted">$</td></tr>`+"\n", ids.of(c), c.Name, describeTally(c.Tally()))
		}
	}
	m.raw("</table></div>\n")
}
