package report

import (
	"slices"

	"github.com/rehearse/rehearse/harness/result"
)

// A group is a part of a report. They come in the order in which to act on them.
type group int

const (
	newFailures group = iota // and the cases that could not run
	auditFindings
	newUnverified
	knownFailures
	acceptedUnverified // known or tolerated
	theRest
	groupCount
)

func (g group) heading() string {
	return [groupCount]string{
		"Failures", "Audit findings: true, but they prove less than they seem to", "Unverified",
		"Known failures", "Unverified, and known or tolerated", "The rest",
	}[g]
}

func groupOf(c *result.Check) group {
	switch {
	case !isProblem(c):
		return theRest
	case c.Known && c.Status == result.Fail:
		return knownFailures
	case c.Known || c.Tolerated:
		return acceptedUnverified
	case c.AuditFinding:
		return auditFindings
	case c.Status == result.Fail:
		return newFailures
	}
	return newUnverified
}

// errorGroup is where a case belongs for its Error alone.
func errorGroup(c *result.Case) group {
	switch {
	case c.Error == "":
		return theRest
	case c.ErrorKnown:
		return knownFailures
	}
	return newFailures
}

// worstGroup is the first group that a case has something in.
func worstGroup(c *result.Case) group {
	worst := errorGroup(c)
	for i := range c.Checks {
		worst = min(worst, groupOf(&c.Checks[i]))
	}
	return worst
}

// isLeftAlone reports whether a case is there only to be counted in the coverage.
func isLeftAlone(c *result.Case) bool {
	return len(c.LeftAlone) > 0 && len(c.Checks) == 0 && c.Error == "" && len(c.Notes) == 0
}

// checkedCases lists a run's cases, without those that were left alone.
func checkedCases(run *result.Run) (cases []*result.Case) {
	for i := range run.Cases {
		if !isLeftAlone(&run.Cases[i]) {
			cases = append(cases, &run.Cases[i])
		}
	}
	return cases
}

const (
	// smallRun is the most cases for which those that pass still get a line.
	smallRun = 40
	// fewCases is the most cases for which every unverified check is listed.
	fewCases = 5
	// fewUnverified is the most new unverified findings that any run lists unasked.
	fewUnverified = 10
)

// A listing says which of a run's checks a report for people spells out.
type listing struct {
	Options
	cases []*result.Case
	// showsNew is set where the new unverified checks are few.
	showsNew bool
}

func newListing(run *result.Run, opts Options) listing {
	l := listing{Options: opts, cases: checkedCases(run)}
	found := 0
	for _, c := range l.cases {
		if found += len(findings(c, func(check *result.Check) bool { return groupOf(check) == newUnverified })); found > fewUnverified {
			break
		}
	}
	l.showsNew = found <= fewUnverified
	return l
}

func (l listing) asksFor(c *result.Check) bool {
	return l.Verbose || c.Status == result.Unverified && slices.Contains(l.List, c.Category)
}

// shows reports whether a finding that begins with this check is listed.
func (l listing) shows(c *result.Check) bool {
	if c.Status != result.Unverified || l.asksFor(c) || len(l.cases) <= fewCases {
		return true
	}
	return groupOf(c) == auditFindings || groupOf(c) == newUnverified && l.showsNew
}

// An entry is what one case has in one group.
type entry struct {
	*result.Case
	findings []finding
	// first marks the case's first entry, which says what concerns all of it.
	first bool
}

// grouped sorts the findings to be shown, and says whether it left any out.
func (l listing) grouped() (groups [groupCount][]entry, omits bool) {
	for _, c := range l.cases {
		var parts [groupCount][]finding
		for _, f := range findings(c, func(check *result.Check) bool { return l.Verbose || isNews(check) }) {
			if l.shows(f.Check) || slices.ContainsFunc(f.KnockOns, l.asksFor) {
				parts[groupOf(f.Check)] = append(parts[groupOf(f.Check)], f)
			} else {
				omits = true
			}
		}
		first := true
		for g := range groupCount {
			remarkable := g != theRest || l.Verbose || len(l.cases) <= smallRun || len(c.Notes) > 0
			if len(parts[g]) > 0 || first && remarkable && g >= errorGroup(c) {
				groups[g], first = append(groups[g], entry{c, parts[g], first}), false
			}
		}
	}
	return groups, omits
}
