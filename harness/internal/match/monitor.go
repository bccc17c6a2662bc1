package match

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/reply"
)

// isMonitoring reports whether this step's replies are lines of MONITOR.
func (j *judge) isMonitoring() bool {
	return slices.ContainsFunc(j.seen[j.at].Replies, func(v reply.Value) bool { return v.Kind == reply.Status && monitored(v.Text) != v.Text })
}

// monitored drops the time and the client's address from a line of MONITOR.
func monitored(line string) string {
	stamp, rest, _ := strings.Cut(line, " [")
	client, args, ok := strings.Cut(rest, "] ")
	if db, _, _ := strings.Cut(client, " "); ok && formOf(stamp) == decimalForm {
		return db + " " + args
	}
	return line
}

// fitsMonitor looks for the documented lines in order. Others may lie between
// them, since the server also shows the questions that a replay asks.
func fitsMonitor(want, got []reply.Value) bool {
	for _, line := range want {
		at := slices.IndexFunc(got, func(v reply.Value) bool { return monitored(v.Text) == monitored(line.Text) })
		if at >= 0 {
			got = got[at+1:]
		} else if !isElision(line) {
			return false
		}
	}
	return true
}
