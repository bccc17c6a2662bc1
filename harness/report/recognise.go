package report

import (
	"io"
	"regexp"
)

// opening matches how each format begins.
const opening = `^(\{"version":\d+,"exit_code":` +
	`|<\?xml .*\n<testsuites name="rehearse"` +
	`|<!doctype html>\n.*\n.*\n<title>rehearse: ` +
	`|::(error|warning|notice)[ :]` +
	`|\x{feff}?(Workspace,.*,Solved|Server,Case,File,Line,.*)\r?\n` +
	`|File or lab +(Redis|Valkey) \S+ ` +
	`|Server: (Redis|Valkey) \S+ \()`

// Recognise reports whether r holds a report that Write wrote, in any format.
func Recognise(r io.Reader) bool {
	start, _ := io.ReadAll(io.LimitReader(r, 1<<10)) // what cannot be read is no report
	return regexp.MustCompile(opening).Match(start)
}
