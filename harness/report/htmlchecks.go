package report

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/result"
)

func (m markup) checks(c *result.Case, all bool) {
	if c.Error != "" {
		m.put(`<pre class="output error">$</pre>`, c.Error)
	}
	for _, note := range c.Notes {
		m.put(`<p class="muted">$</p>`, note)
	}
	m.raw(`<ul class="checks">`)
	for _, f := range findings(c, func(check *result.Check) bool { return all || isNews(check) }) {
		m.raw("<li>")
		m.headline(f.Check, location(f.Check))
		if f.Status == result.Pass && !isNews(f.Check) {
			m.observed(f.Check)
		} else {
			m.explain(c.Kind, f)
		}
		m.raw("</li>\n")
	}
	m.raw("</ul>")
}

// observed says in one line what a passing check saw, how, and for which claim.
func (m markup) observed(c *result.Check) {
	asides := slices.DeleteFunc([]string{string(c.Evidence), c.Steered, c.Claim}, func(s string) bool { return s == "" })
	got := ""
	if c.Got != c.Title { // as it is for a line of a lab's output
		got = strings.Join(strings.Fields(head(c.Got, titleColumns)), " ")
	}
	if got != "" || len(asides) > 0 {
		m.put(`<div class="observed"><code>$</code> <span class="muted">$</span></div>`, got, strings.Join(asides, " · "))
	}
}

func (m markup) headline(c *result.Check, place string) {
	m.raw(`<div class="headline">`)
	if groupOf(c) == auditFindings {
		m.badge(audited, string(audited)+" "+statusLabel(c))
	} else {
		m.badge(checkVerdict(c), statusLabel(c))
	}
	m.put(`<code>$</code><span class="muted place">$</span></div>`, head(c.Title, remarkColumns), place)
}

func (m markup) explain(kind result.Kind, f finding) {
	wantLabel, gotLabel, showReplies := replyLabels(kind, f.Check)
	list := remarks(f.Check)
	if !showReplies && len(list) == 0 && len(f.KnockOns) == 0 {
		return
	}
	m.raw(`<dl class="explain">`)
	if showReplies {
		want, got := compare(f.Want, f.Got)
		m.excerpt(wantLabel, "want", want)
		m.excerpt(gotLabel, "got", got)
	}
	for _, r := range list {
		m.put("<dt>$</dt><dd>$</dd>", r.Label, r.Text)
	}
	if len(f.KnockOns) > 0 {
		m.put("<dt>knock-on</dt><dd><details><summary>$</summary>", count(len(f.KnockOns), "later step"))
		for _, c := range f.KnockOns {
			m.headline(c, location(c))
		}
		m.raw("</details></dd>")
	}
	m.raw("</dl>")
}

func (m markup) excerpt(label, class string, e excerpt) {
	if len(e.Lines) == 0 {
		return
	}
	m.put(`<dt>$</dt><dd><pre class="$">`, label, class)
	if e.Above > 0 {
		m.put("<i>$</i>\n", e.noteAbove())
	}
	for _, line := range e.Lines {
		if line.Marked {
			m.put("$<mark>$</mark>\n", line.Same, line.Rest)
		} else {
			m.put("$\n", line.Same)
		}
	}
	if e.Below > 0 {
		m.put("<i>$</i>", e.noteBelow())
	}
	m.raw("</pre></dd>")
}
