package outside

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/rule"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// Act is what a client that the page does not show must have done.
type Act struct {
	// Commands do it, and go before that step. If there are none, it cannot be staged.
	Commands [][]string
	Before   int
	// What completes "another client ...".
	What string
}

// OtherClient returns the act that a false step needs, if it is one that needs another client.
func OtherClient(run *observe.Run, at int) (Act, bool) {
	step, seen := &run.Steps[at], &run.Seen[at]
	act := Act{Before: at}
	switch {
	case blocks(step) && step.Command.Module != "" && len(step.Want) == 1 && len(step.Args) > 1:
		if act.Commands = addsSamples(step.Args[1], &step.Want[0], &slices.Concat(seen.Replies, []reply.Value{{}})[0]); act.Commands != nil {
			act.Before, act.What = at+1, "adds samples"
		}
	case blocks(step) && !seen.InMulti && (seen.Outcome == observe.Forever || len(seen.Replies) == 1 && seen.Replies[0].Kind == reply.Nil):
		act = wakes(step, at)
	case step.Command.Name == "MONITOR":
		if len(step.Want) > 1 && !sendsAnyOf(run.Steps[at+1:], step.Want[1:]) {
			act.What = "sends these commands"
		}
	case step.Command.Listens || step.Action == transcript.Listen:
		act = publishes(step, seen.Replies, at)
	case len(step.Want) > 1 && reply.IsInvalidation(step.Want[0]) && !slices.ContainsFunc(run.Steps, func(s transcript.Step) bool { return s.Conn != step.Conn }):
		act.What = "changes the key"
	case len(step.Want) != 1 || len(seen.Replies) != 1:
	case step.Command.Name == "EXEC" && step.Want[0].Kind == reply.Nil && seen.Replies[0].IsAggregate():
		act = spoils(run.Steps, at)
	case step.Command.Name == "GET" && step.Want[0].IsText() && !seen.InMulti && spoiltAfter(run.Steps, at):
		act.Commands, act.What = [][]string{{"SET", step.Args[1], step.Want[0].Text}}, "changes the watched key"
	case step.Command.Group == "pubsub" && !slices.ContainsFunc(run.Steps[:at], func(s transcript.Step) bool { return s.Command.Listens }):
		act = subscribes(Difference{step.Command, step.Args, &step.Want[0], &seen.Replies[0]}, at)
	case (step.Command.Name == "CLIENT KILL" || step.Command.Name == "CLIENT UNBLOCK") && step.Conn == "":
		if n, _ := step.Want[0].AsInt(); (n > 0 || step.Want[0].Text == "OK") && (seen.Replies[0].Text == "0" || strings.Contains(seen.Replies[0].Text, "No such client")) {
			act.What = "is connected"
		}
	}
	return act, act.What != ""
}

func blocks(step *transcript.Step) bool {
	if step.Command.Timeout == nil {
		return false
	}
	_, blocks := step.Command.Timeout(step.Args)
	return blocks
}

// wakes returns the write that answers a blocked command.
func wakes(step *transcript.Step, at int) Act {
	act := Act{Before: at, What: "wakes it"}
	if step.Want == nil {
		return act
	}
	want := step.Want[0]
	if len(step.Want) > 1 { // printed raw
		want = reply.List(step.Want...)
	}
	shown, keys := Difference{Want: &want}.texts(), step.Command.Keys(step.Args)
	switch group := step.Command.Group; {
	case group == "stream":
		act.Before++ // it waits for entries newer than those that are there
		for _, stream := range want.Items {
			for i := 0; len(stream.Items) == 2 && slices.Contains(keys, stream.Items[0].Text) && i < len(stream.Items[1].Items); i++ {
				if id, fields, ok := rule.AsEntry(&stream.Items[1].Items[i]); ok {
					act.Commands = append(act.Commands, append([]string{"XADD", stream.Items[0].Text, id.String()}, fields...))
				}
			}
		}
	case group == "list" && len(shown) == 1 && !want.IsAggregate():
		act.Commands = [][]string{{"RPUSH", keys[0], shown[0]}}
	case len(shown) < 2 || !slices.Contains(keys, shown[0]):
	case group == "list":
		act.Commands = [][]string{append([]string{"RPUSH"}, shown...)}
	case group == "sorted-set" && len(shown) == 3:
		act.Commands = [][]string{{"ZADD", shown[0], shown[2], shown[1]}}
	}
	if act.Commands == nil {
		return Act{}
	}
	return act
}

// publishes returns the messages that a subscriber shows and did not get.
func publishes(step *transcript.Step, got []reply.Value, at int) (act Act) {
	if act.Before = at; step.Action != transcript.Listen {
		act.Before++
	}
	frames := step.Want
	if !slices.ContainsFunc(frames, reply.Value.IsAggregate) { // printed raw
		frames = framesOf(frames)
	}
	for _, frame := range frames[min(len(got), len(frames)):] {
		if texts := (Difference{Want: &frame}).texts(); len(texts) >= 3 && strings.HasSuffix(texts[0], "message") {
			publish := map[string]string{"smessage": "SPUBLISH"}[texts[0]]
			act.Commands, act.What = append(act.Commands, []string{cmp.Or(publish, "PUBLISH"), texts[len(texts)-2], texts[len(texts)-1]}), "publishes"
		}
	}
	return act
}

func framesOf(lines []reply.Value) (frames []reply.Value) {
	for len(lines) > 0 {
		size := 3
		if lines[0].Text == "pmessage" {
			size++
		}
		size = min(size, len(lines))
		frames, lines = append(frames, reply.List(lines[:size]...)), lines[size:]
	}
	return frames
}

// subscribes returns the subscriptions that a reply counts or lists.
func subscribes(d Difference, at int) Act {
	const most = 10 // each takes a line
	act, subscribe := Act{Before: at, What: "is subscribed"}, "SUBSCRIBE"
	if strings.Contains(d.Command.Name, "SHARD") || d.Command.Name == "SPUBLISH" {
		subscribe = "SSUBSCRIBE"
	}
	total := int64(0)
	add := func(count int64, args ...string) {
		if total += max(0, count); total <= most {
			act.Commands = append(act.Commands, slices.Repeat([][]string{args}, int(max(0, count)))...)
		}
	}
	switch name := d.Command.Name; {
	case !d.Command.Accepts(len(d.Args)):
	case strings.HasSuffix(name, "PUBLISH"):
		add(d.more(), subscribe, d.Args[1])
	case strings.HasSuffix(name, "CHANNELS") && len(d.Want.Items) > 0:
		add(1, append([]string{subscribe}, d.texts()...)...)
	case strings.HasSuffix(name, "NUMSUB"):
		for pair := range slices.Chunk(d.Want.Items, 2) {
			count, _ := pair[len(pair)-1].AsInt()
			add(count, subscribe, pair[0].Text)
		}
	case strings.HasSuffix(name, "NUMPAT"):
		for i := range min(d.more(), most+1) {
			add(1, "PSUBSCRIBE", fillerPrefix+strconv.FormatInt(i+1, 10))
		}
	}
	if total > most {
		act.Commands = nil
	} else if total == 0 {
		return Act{}
	}
	return act
}

// spoiltAfter reports whether a step reads a watched key, ahead of a transaction that the page shows failing.
func spoiltAfter(steps []transcript.Step, at int) bool {
	own := &steps[at]
	exec := at + slices.IndexFunc(steps[at:], func(s transcript.Step) bool { return s.Conn == own.Conn && s.Command.Name == "EXEC" })
	if exec < at || len(own.Args) != 2 || len(steps[exec].Want) != 1 || steps[exec].Want[0].Kind != reply.Nil {
		return false
	}
	watch := watchBefore(steps, exec)
	return watch >= 0 && watch < at && slices.Contains(steps[watch].Args[1:], own.Args[1])
}

// watchBefore returns the WATCH that is in force at a step, or -1.
func watchBefore(steps []transcript.Step, at int) int {
	for i := at - 1; i >= 0; i-- {
		switch step := &steps[i]; {
		case step.Conn == steps[at].Conn && step.Command.Name == "WATCH" && len(step.Args) > 1:
			return i
		case step.Conn == steps[at].Conn && slices.Contains([]string{"EXEC", "DISCARD", "UNWATCH", "RESET"}, step.Command.Name), step.Fresh:
			return -1
		}
	}
	return -1
}

// spoils returns the write that makes a watched transaction fail.
func spoils(steps []transcript.Step, at int) Act {
	watch := watchBefore(steps, at)
	if watch < 0 {
		return Act{}
	}
	act, key, value := Act{Before: watch + 1, What: "changes the watched key"}, steps[watch].Args[1], "changed"
	for i := watch + 1; i < len(steps); i++ {
		step := &steps[i]
		if !slices.Contains(step.Command.Keys(step.Args), key) {
			continue
		}
		reads := step.Command.Name == "GET" && len(step.Want) == 1 && step.Want[0].IsText() && step.Want[0].Text != "QUEUED"
		switch {
		case step.Command.Group != "string", i > at && !reads:
			return act
		case reads && i < at:
			act.Before = i + 1
		case reads:
			value, i = step.Want[0].Text, len(steps)
		}
	}
	act.Commands = [][]string{{"SET", key, value}}
	return act
}

// sendsAnyOf reports whether a step sends a command, on a key, that a line of MONITOR shows.
func sendsAnyOf(steps []transcript.Step, lines []reply.Value) bool {
	return slices.ContainsFunc(steps, func(step transcript.Step) bool {
		var sent strings.Builder
		for _, arg := range step.Args[:min(2, len(step.Args))] {
			sent.WriteString(" " + reply.Quote(arg))
		}
		return sent.Len() > 0 && slices.ContainsFunc(lines, func(line reply.Value) bool {
			return strings.Contains(strings.ToLower(line.Text), "]"+strings.ToLower(sent.String()))
		})
	})
}
