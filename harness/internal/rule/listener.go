package rule

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/compare"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/state"
)

// isMonitoring reports whether a step's replies are lines of MONITOR.
func isMonitoring(calls []state.Call) bool {
	return slices.ContainsFunc(calls, func(c state.Call) bool { return c.Got.Kind == reply.Status && monitored(c.Got.Text) != c.Got.Text })
}

// monitored drops the time and the client's address from a line of MONITOR.
func monitored(line string) string {
	stamp, rest, _ := strings.Cut(line, " [")
	client, args, ok := strings.Cut(rest, "] ")
	db, _, _ := strings.Cut(client, " ")
	if _, err := strconv.ParseFloat(stamp, 64); ok && err == nil && strings.Contains(stamp, ".") {
		return db + " " + args
	}
	return line
}

// fitsMonitor looks for the documented lines in order. Others may lie between
// them, since the server also shows the questions that a replay asks.
func fitsMonitor(want []reply.Value, calls []state.Call) bool {
	for _, line := range want {
		at := slices.IndexFunc(calls, func(c state.Call) bool { return monitored(c.Got.Text) == monitored(line.Text) })
		if at >= 0 {
			calls = calls[at+1:]
		} else if !compare.IsElision(line) {
			return false
		}
	}
	return true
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

// fitsUnsubscribed accepts the channels of an unsubscription from all of them in
// any order, while the count falls as it must.
func fitsUnsubscribed(t *Trial, want []reply.Value, calls []state.Call) bool {
	const channel, frameSize = 1, 3
	if step := t.step(); !step.Command.Subscribes() || step.Command.Listens || len(step.Args) > 1 || len(want) != len(calls) {
		return false
	}
	shown, actual := reply.List(), reply.List()
	for i, c := range calls {
		if len(want[i].Items) != frameSize || len(c.Got.Items) != frameSize {
			return false
		}
		frame := reply.List(want[i].Items[0], c.Got.Items[channel], want[i].Items[2])
		if !t.Fits(&frame, c.Got, nil) {
			return false
		}
		shown.Items, actual.Items = append(shown.Items, want[i].Items[channel]), append(actual.Items, c.Got.Items[channel])
	}
	return t.Unordered(&shown, &actual, 1, &command.Shape{})
}
