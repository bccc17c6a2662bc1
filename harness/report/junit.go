package report

import (
	"bufio"
	"fmt"

	"github.com/rehearse/rehearse/harness/result"
)

// writeJUnit writes a suite for each case and a test for each check. Whatever
// makes the exit code nonzero is a failure or an error, so that a red job never
// comes with a green test report.
func writeJUnit(w *bufio.Writer, r *result.Report, opts Options) error {
	m := markup{w}
	var total junitCounts
	seconds := 0.0
	for _, run := range r.Runs {
		seconds += run.Seconds
		for i := range run.Cases {
			total.add(&run.Cases[i])
		}
	}
	m.raw(`<?xml version="1.0" encoding="UTF-8"?>` + "\n")
	m.put(`<testsuites name="rehearse" tests="$" failures="$" errors="$" time="$">`+"\n",
		itoa(total.tests), itoa(total.failures), itoa(total.errors), fmt.Sprintf("%.3f", seconds))
	suites := uniqueNames{}
	for _, run := range r.Runs {
		for _, c := range checkedCases(&run) {
			name := c.Name
			if len(r.Runs) > 1 {
				name += " [" + serverName(run.Server) + "]"
			}
			junitSuite(m, suites.take(name), run.Server, c, opts)
		}
	}
	m.raw("</testsuites>\n")
	return nil
}

type junitCounts struct{ tests, failures, errors, skipped int }

func (n *junitCounts) add(c *result.Case) {
	t := c.Tally()
	n.tests += t.Checks() + t.Errors
	n.failures += t.Fail
	n.errors += t.Unverified + t.Errors
	n.skipped += t.Skipped + t.Known + t.Tolerated
}

// uniqueNames numbers repeated names, since GitLab drops all tests of a name
// but one. A line number would do too, but would rename a test when it moves.
type uniqueNames map[string]int

func (seen uniqueNames) take(name string) string {
	if seen[name]++; seen[name] > 1 {
		return name + " #" + itoa(seen[name])
	}
	return name
}

func junitSuite(m markup, name string, server result.Server, c *result.Case, opts Options) {
	var n junitCounts
	n.add(c)
	m.put(`  <testsuite name="$" tests="$" failures="$" errors="$" skipped="$" time="$">`+"\n",
		name, itoa(n.tests), itoa(n.failures), itoa(n.errors), itoa(n.skipped), fmt.Sprintf("%.3f", c.Seconds))
	m.put(`    <properties><property name="server" value="$"/></properties>`+"\n", DescribeServer(server))
	if c.Error != "" {
		m.put(`    <testcase classname="$" name="can be run">`, name)
		if c.ErrorKnown {
			m.put(`<skipped message="known: $"/>`, c.Error)
		} else {
			m.put(`<error type="error" message="$">$</error>`, firstLine(c.Error), c.Error)
		}
		m.raw("</testcase>\n")
	}
	tests := make(uniqueNames, len(c.Checks))
	for i := range c.Checks {
		check := &c.Checks[i]
		m.put(`    <testcase classname="$" name="$" file="$" line="$"`,
			name, tests.take(head(check.Title, titleColumns)), opts.repositoryPath(check.File), itoa(check.Line))
		switch checkVerdict(check) {
		case failed:
			kind := failed
			if check.AuditFinding {
				kind = audited
			}
			m.put(`><failure type="$" message="$">$</failure>`, string(kind), summary(c.Kind, check), plainFinding(c.Kind, finding{Check: check}))
		case unverified:
			m.put(`><error type="unverified" message="$">$</error>`, summary(c.Kind, check), plainFinding(c.Kind, finding{Check: check}))
		case known, tolerated:
			m.put(`><skipped message="$: $"/>`, statusLabel(check), summary(c.Kind, check))
		case skipped:
			m.put(`><skipped message="$"/>`, check.Reason)
		default:
			m.raw("/>\n")
			continue
		}
		m.raw("</testcase>\n")
	}
	if c.Output != "" {
		m.put("    <system-out>$</system-out>\n", c.Output)
	}
	m.raw("  </testsuite>\n")
}

// summary says in one line what is wrong, after the category if there is one.
func summary(kind result.Kind, c *result.Check) string {
	if c.Category != "" {
		return string(c.Category) + ": " + complaint(kind, c)
	}
	return complaint(kind, c)
}

func complaint(kind result.Kind, c *result.Check) string {
	switch {
	case c.Reason != "":
		return head(firstLine(c.Reason), titleColumns)
	case c.Want != "" || c.Got != "":
		return wantLabel(kind) + " " + visible(c.Want, lineColumns) + ", actual " + visible(c.Got, lineColumns)
	}
	return string(c.Status)
}
