// Package golden holds a program's output against the lines that it should print.
package golden

import (
	"cmp"
	"strings"

	"github.com/rehearse/rehearse/harness/result"
)

// maxAlignment bounds the table that lines up two outputs. Past it, they are
// compared line by line.
const maxAlignment = 4 << 20

// A Golden is the output that a program should print, and where that is written.
type Golden struct {
	File      string
	FirstLine int
	Lines     []string
}

// Lines splits text into lines. White space at the end of a line or of
// the text does not count: no reader sees it, and editors change it unasked.
func Lines(text string) (lines []string) {
	const invisible = " \t\r\n"
	for line := range strings.Lines(strings.TrimRight(text, invisible)) {
		lines = append(lines, strings.TrimRight(line, invisible))
	}
	return lines
}

// Compare gives one check for each golden line, and one for each stretch of
// output that has no golden line. It is pure.
func (g Golden) Compare(output string) []result.Check {
	got := Lines(output)
	var checks []result.Check
	want, have := 0, 0
	for _, same := range append(commonLines(g.Lines, got), [2]int{len(g.Lines), len(got)}) {
		for ; want < same[0]; want++ {
			check := g.check(want, result.Fail)
			if have < same[1] {
				check.Got, check.Reason = got[have], "the program printed a different line"
				have++
			} else {
				check.Reason = "the program did not print this line"
			}
			checks = append(checks, check)
		}
		if have < same[1] {
			checks = append(checks, g.extra(want, got[have:same[1]]))
		}
		if want < len(g.Lines) {
			check := g.check(want, result.Pass)
			check.Got = check.Want
			checks = append(checks, check)
		}
		want, have = same[0]+1, same[1]+1
	}
	return checks
}

// CompareStart is Compare for a run that stopped early, with the given excuse:
// the lines that it never reached get no verdict.
func (g Golden) CompareStart(output string, why result.Excuse) []result.Check {
	output = output[:strings.LastIndexByte(output, '\n')+1]
	reached := g
	reached.Lines = g.Lines[:min(len(g.Lines), len(Lines(output)))]
	checks := reached.Compare(output)
	for i := len(reached.Lines); i < len(g.Lines); i++ {
		check := g.check(i, result.Unverified)
		check.Excuse(why)
		checks = append(checks, check)
	}
	return checks
}

func (g Golden) check(i int, status result.Status) result.Check {
	return result.Check{
		File: g.File, Line: g.FirstLine + i, Status: status,
		Title: cmp.Or(strings.TrimSpace(g.Lines[i]), "(blank line)"), Want: g.Lines[i],
	}
}

const extraTitle = "extra output"

// extra reports output that belongs before the golden line of the given index.
func (g Golden) extra(before int, lines []string) result.Check {
	line, place := before, "before"
	if before == len(g.Lines) {
		line, place = max(0, before-1), "after"
	}
	return result.Check{
		File: g.File, Line: g.FirstLine + line, Title: extraTitle, Status: result.Fail,
		Got: strings.Join(lines, "\n"), Reason: "the program printed this too, " + place + " this line",
	}
}

// commonLines pairs the indexes of a longest run of lines that a and b share,
// so that one missing line does not fail all that follow it.
func commonLines(a, b []string) (pairs [][2]int) {
	start, end := 0, 0
	for ; start < min(len(a), len(b)) && a[start] == b[start]; start++ {
		pairs = append(pairs, [2]int{start, start})
	}
	for start+end < min(len(a), len(b)) && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	for _, pair := range align(a[start:len(a)-end], b[start:len(b)-end]) {
		pairs = append(pairs, [2]int{start + pair[0], start + pair[1]})
	}
	for ; end > 0; end-- {
		pairs = append(pairs, [2]int{len(a) - end, len(b) - end})
	}
	return pairs
}

func align(a, b []string) (pairs [][2]int) {
	if len(a) > 0 && len(b) > maxAlignment/len(a) {
		for i := range min(len(a), len(b)) {
			if a[i] == b[i] {
				pairs = append(pairs, [2]int{i, i})
			}
		}
		return pairs
	}
	// shared[i][j] is how many lines a[i:] and b[j:] have in common.
	shared := make([][]int32, len(a)+1)
	for i := len(a); i >= 0; i-- {
		shared[i] = make([]int32, len(b)+1)
		for j := len(b) - 1; j >= 0 && i < len(a); j-- {
			if a[i] == b[j] {
				shared[i][j] = shared[i+1][j+1] + 1
			} else {
				shared[i][j] = max(shared[i+1][j], shared[i][j+1])
			}
		}
	}
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] == b[j]:
			pairs = append(pairs, [2]int{i, j})
			i, j = i+1, j+1
		case shared[i+1][j] >= shared[i][j+1]:
			i++
		default:
			j++
		}
	}
	return pairs
}
