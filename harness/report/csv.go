package report

import (
	"bufio"
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/rehearse/rehearse/harness/result"
)

func writeCSV(w *bufio.Writer, r *result.Report, _ Options) error {
	rows := gradeRows(gradesOf(r))
	if len(rows) == 1 {
		rows = checkRows(r)
	}
	// Without the mark, Excel reads a Thai name in the machine's own code page.
	if slices.ContainsFunc(slices.Concat(rows...), func(cell string) bool {
		return strings.ContainsFunc(cell, func(r rune) bool { return r > unicode.MaxASCII })
	}) {
		_, _ = w.WriteRune('\ufeff')
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func gradeRows(g grades) (rows [][]string) {
	for _, cells := range g.table(asText) {
		row := []string{asText(cells[0].text)}
		for _, cell := range cells[1:] {
			row = append(row, cell.text)
		}
		rows = append(rows, row)
	}
	return rows
}

func checkRows(r *result.Report) [][]string {
	rows := [][]string{{"Server", "Case", "File", "Line", "Check", "Status", "Category", "Reason"}}
	for _, run := range r.Runs {
		server := asText(strings.TrimSpace(serverName(run.Server)))
		for _, c := range run.Cases {
			if c.Error != "" {
				rows = append(rows, []string{server, asText(c.Name), "", "", "", string(broken), "", asText(c.Error)})
			}
			for _, check := range c.Checks {
				rows = append(rows, []string{
					server, asText(c.Name), asText(check.File), itoa(check.Line), asText(check.Title),
					string(check.Status), string(check.Category), asText(check.Reason),
				})
			}
		}
	}
	return rows
}

// notText matches what a spreadsheet would take for a formula, a number, a date or a truth value.
var notText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:\PL|(?:true|false)$|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[\W\d]*\d$)`)
})

// asText puts an apostrophe before a cell that would not stay text.
func asText(cell string) string {
	if cell = oneLine(cell); notText().MatchString(cell) {
		return "'" + cell
	}
	return cell
}
