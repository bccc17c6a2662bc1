package report

import (
	"html/template"
	"strings"

	"github.com/rehearse/rehearse/harness/result"
)

// The parts of the HTML report, for other pages to show. They need
// [Stylesheet], and no script.

func part(write func(markup)) template.HTML {
	var b strings.Builder
	write(markup{&b})
	return template.HTML(b.String())
}

// Chart draws the remaining life of each key and field over time, one lane
// each, with the commands marked above.
func Chart(timeline *result.Timeline) template.HTML {
	return part(func(m markup) { m.chart(timeline) })
}

// Events lists a timeline's commands and notes: the chart, in words.
func Events(timeline *result.Timeline) template.HTML {
	return part(func(m markup) { m.events(timeline) })
}

// Checks lists a case's verdicts, each problem explained.
func Checks(c *result.Case) template.HTML {
	return part(func(m markup) { m.checks(c, true) })
}

// Badge is one check's verdict.
func Badge(check *result.Check) template.HTML {
	return part(func(m markup) { m.badge(checkVerdict(check), statusLabel(check)) })
}

// Explanation is one check's replies, reason and hint; empty if it has none.
func Explanation(kind result.Kind, check *result.Check) template.HTML {
	return part(func(m markup) { m.explain(kind, finding{Check: check}) })
}

// Summary is a case's verdict and tally, and the server that it ran on.
func Summary(c *result.Case, server result.Server) template.HTML {
	return part(func(m markup) {
		tally := c.Tally()
		m.badge(tallyVerdict(tally), string(tallyVerdict(tally)))
		m.put(" $ on $", describeTally(tally), serverName(server))
	})
}
