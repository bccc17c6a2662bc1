package match

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/transcript"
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

// sendsAnyOf reports whether a later step sends a command, on a key, that one of the lines shows.
func (j *judge) sendsAnyOf(lines []reply.Value) bool {
	return slices.ContainsFunc(j.steps[j.at+1:], func(later transcript.Step) bool {
		var sent strings.Builder
		for _, arg := range later.Args[:min(2, len(later.Args))] {
			sent.WriteString(" " + reply.Quote(arg))
		}
		return sent.String() != "" && slices.ContainsFunc(lines, func(line reply.Value) bool {
			return strings.Contains(strings.ToLower(line.Text), "]"+strings.ToLower(sent.String()))
		})
	})
}

// hideSockets gives MONITOR's lines an ordinary client address, since the real
// one is a path of this machine.
func hideSockets(lines []reply.Value) {
	for i, line := range lines {
		if before, rest, ok := strings.Cut(line.Text, " unix:"); ok && monitored(line.Text) != line.Text {
			_, args, _ := strings.Cut(rest, "] ")
			lines[i].Text = before + " 127.0.0.1:50000] " + args
		}
	}
}
