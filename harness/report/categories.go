package report

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/harness/result"
)

// meanings say what keeps the checks of each category from a verdict.
var meanings = map[result.Category]string{
	result.FreshStart:   `true on an empty server, as with isolate = "section"`,
	result.ExistingData: "reads data that the page never creates",
	result.OtherClient:  "needs a client that the page does not show",
	result.OtherServer:  "written for Valkey or another server",
	result.Module:       "needs a module that this server lacks",
	result.Version:      "needs another version of the server",
	result.Topology:     "needs a cluster, a replica or other set-up",
	result.Placeholder:  "has a stand-in such as <key>",
	result.Shell:        "the shell or redis-cli gives input or output",
	result.Unsafe:       "never run, for safety",
	result.Unread:       "cannot be read as a command or a reply",
	result.Program:      "needs a program that is missing or not allowed",
	result.SlowMachine:  "this machine was too slow",
	result.Chance:       "depends on the date or on chance",
	result.AfterSkip:    "depends on a skipped step",
	result.AfterFailure: "means nothing until another check passes",
	result.Broken:       "the run broke off, or passed a limit",
	result.Unanswered:   "a question that was not answered",
}

// A spread counts some checks, in all and by case.
type spread struct {
	total int
	cases []caseCount
}

type caseCount struct {
	*result.Case
	n int
}

// add takes the checks of one case before those of the next.
func (s *spread) add(c *result.Case) {
	if len(s.cases) == 0 || s.cases[len(s.cases)-1].Case != c {
		s.cases = append(s.cases, caseCount{Case: c})
	}
	s.total++
	s.cases[len(s.cases)-1].n++
}

// A categoryCount is the unverified checks of one category.
type categoryCount struct {
	category result.Category
	spread
	known, tolerated int
}

func (n *categoryCount) name() string { return cmp.Or(string(n.category), "other") }

// open counts those that make the run fail.
func (n *categoryCount) open() int { return n.total - n.known - n.tolerated }

// setting is the line of rehearse.toml that settles the category, or why it needs none.
func (n *categoryCount) setting() string {
	switch {
	case n.tolerated > 0:
		return "tolerated"
	case n.category == "":
		return ""
	}
	return tolerateLine(n.category)
}

func (n *categoryCount) meaning() string {
	if n.known == 0 {
		return meanings[n.category]
	}
	return strings.TrimSpace(meanings[n.category] + " (" + itoa(n.known) + " known)")
}

func tolerateLine(categories ...result.Category) string {
	quoted := make([]string, len(categories))
	for i, category := range categories {
		quoted[i] = strconv.Quote(string(category))
	}
	return "tolerate = [" + strings.Join(quoted, ", ") + "]"
}

// countCategories lists the categories of the cases, those with most to settle first.
func countCategories(cases []*result.Case) []*categoryCount {
	counts := map[result.Category]*categoryCount{}
	for _, c := range cases {
		for i := range c.Checks {
			check := &c.Checks[i]
			if check.Status != result.Unverified {
				continue
			}
			n := counts[check.Category]
			if n == nil {
				n = &categoryCount{category: check.Category}
				counts[check.Category] = n
			}
			if n.add(c); check.Tolerated {
				n.tolerated++
			} else if check.Known {
				n.known++
			}
		}
	}
	return slices.SortedFunc(maps.Values(counts), func(a, b *categoryCount) int {
		return cmp.Or(b.open()-a.open(), b.total-a.total, cmp.Compare(a.category, b.category))
	})
}

// settleAll is the one line that settles every category and keeps those that
// are tolerated. It is empty where a row's own line would do.
func settleAll(counts []*categoryCount) string {
	var categories []result.Category
	for _, n := range counts {
		if n.category != "" && n.open()+n.tolerated > 0 {
			categories = append(categories, n.category)
		}
	}
	if len(categories) < 2 || counts[0].open() == 0 {
		return ""
	}
	return tolerateLine(categories...)
}

const settleAllAdvice = "To accept all that is unverified, in rehearse.toml:"

func (p *printer) categories(counts []*categoryCount, unlisted bool) {
	if len(counts) == 0 {
		return
	}
	p.heading("Unverified, by category")
	var totalWidth, nameWidth, settingWidth int
	for _, n := range counts {
		totalWidth, nameWidth, settingWidth = max(totalWidth, len(itoa(n.total))), max(nameWidth, len(n.name())), max(settingWidth, len(n.setting()))
	}
	for _, n := range counts {
		tone := yellow
		if n.open() == 0 {
			tone = cyan
		}
		p.line(strings.Repeat(" ", 2+totalWidth-len(itoa(n.total))), itoa(n.total), "  ", p.paint(tone, pad(oneLine(n.name()), nameWidth)),
			"  ", pad(oneLine(n.setting()), settingWidth), "  ", p.paint(dim, n.meaning()))
	}
	if all := settleAll(counts); all != "" {
		p.line(settleAllAdvice, " ", oneLine(all))
	}
	if unlisted {
		p.line(p.paint(dim, "To see the steps and their hints, add --list CATEGORY or --verbose, or check one file."))
	}
}
