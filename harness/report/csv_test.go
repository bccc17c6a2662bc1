package report_test

import (
	"encoding/csv"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/harness/report"
	"github.com/rehearse/rehearse/harness/result"
)

func csvOf(t *testing.T, r *result.Report) [][]string {
	t.Helper()
	var text strings.Builder
	if err := report.Write(&text, report.CSV, r, report.Options{}); err != nil {
		t.Fatal(err)
	}
	if !report.Recognise(strings.NewReader(text.String())) {
		t.Errorf("not recognised as a report:\n%s", text.String())
	}
	rows, err := csv.NewReader(strings.NewReader(text.String())).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestCSVKeepsNamesAsText(t *testing.T) {
	for name, want := range map[string]string{
		"ann": "ann", "mary": "mary", "สมชาย": "สมชาย", `o'b, "j"`: `o'b, "j"`, "a\n=1": `a\n=1`,
		"=1+1": "'=1+1", "+1": "'+1", "-x": "'-x", "@sum": "'@sum", " =1": "' =1",
		"007": "'007", "1e5": "'1e5", "3-4": "'3-4", "True": "'True", "june-5": "'june-5",
	} {
		graded := result.Case{Workspace: name, Exercise: "c/e", Checks: []result.Check{{Status: result.Pass}}}
		rows := csvOf(t, result.NewReport(result.Run{Cases: []result.Case{graded}}))
		if got := strings.Join(rows[1], "|"); got != want+"|pass|1" {
			t.Errorf("%q: got the row %q", name, got)
		}
		if marked := rows[0][0] != "Workspace"; marked != (name == "สมชาย") {
			t.Errorf("%q: the heading starts with %q", name, rows[0][0])
		}
	}
}

func TestCSVOfAnotherReportHasEachCheck(t *testing.T) {
	tally := sample().Tally()
	if rows := csvOf(t, sample()); len(rows) != 1+tally.Checks()+tally.Errors || rows[0][2] != "File" {
		t.Errorf("%d rows for %+v", len(rows), tally)
	}
}
