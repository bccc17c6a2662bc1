// Package observetest writes down runs, for the tests of what only reads them.
package observetest

import (
	"strconv"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

// Run returns the record of a replay that took no time, on one connection. The
// page is a .redis file, with " | " for a line end. Where the server's reply
// differs from the page's, it follows after " <> ".
func Run(t testing.TB, page string) *observe.Run {
	t.Helper()
	var documented, actual []string
	for line := range strings.SplitSeq(page, " | ") {
		shown, got, differs := strings.Cut(line, " <> ")
		if !differs {
			got = shown
		}
		documented, actual = append(documented, shown), append(actual, got)
	}
	run := observe.NewRun(read(t, documented), result.Server{Name: "redis", Version: "8.8.0"})
	var db int
	var inMulti bool
	var queued []observe.Call
	for i, step := range read(t, actual).Steps {
		seen := &run.Seen[i]
		seen.Replies, seen.DB, seen.InMulti = step.Want, int32(db), inMulti
		seen.Note().Moved, seen.Note().Fresh = step.Pause, step.Fresh
		switch name := step.Command.Name; {
		case name == "EXEC":
			seen.Note().Calls, queued, inMulti = queued, nil, false
		case inMulti:
			seen.Note().Calls, queued = []observe.Call{{Step: i, Queued: true}}, append(queued, observe.Call{Step: i})
		case name == "MULTI":
			inMulti = true
		case name == "SELECT":
			db, _ = strconv.Atoi(step.Args[1])
		}
	}
	return run
}

func read(t testing.TB, lines []string) *transcript.Page {
	t.Helper()
	doc, err := document.Parse(document.Redis, []byte(strings.Join(lines, "\n")))
	if err != nil {
		t.Fatal(err)
	}
	page, err := transcript.Read(doc, transcript.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return page
}
