package rule

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/compare"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// names holds the real values of the page's placeholders, as "<@name>", and of its client ids.
type names struct {
	values map[string]string
	// onPage is whether any reply has a placeholder; nil until a command seems to hold one.
	onPage *bool
}

// namesValues reports whether a step's reply gives a value that later commands may use.
func namesValues(step *transcript.Step) bool {
	return step.Want != nil && (step.Command.Name == "CLIENT ID" || step.Command.Name == "HELLO" || reply.Contains(step.Want, reply.Placeholder))
}

// Pipelines reports whether later steps can be sent before this one is answered.
func (s *Set) Pipelines(step *transcript.Step) bool {
	return s.streams.toActual == nil && !namesValues(step)
}

// Capture learns the values that a step's replies give to the page's names.
func (s *Set) Capture(step *transcript.Step, replies []reply.Value) {
	if !namesValues(step) {
		return
	}
	c := compare.Comparer{NowMS: time.Now().UnixMilli()}
	if step.Command.Pick == nil && step.Command.Scan == nil { // of which only the placeholders can agree
		c.Sequence(step.Want, len(replies), 1, func(want *reply.Value, at int) bool {
			return c.Fits(want, &replies[at], step.Command.Shape(step.Args))
		})
	}
	for i := range min(len(step.Want), len(replies)) { // a wrong value beside a placeholder must not lose it
		captureByPosition(&c, &step.Want[i], &replies[i])
	}
	if s.names.values == nil {
		s.names.values = map[string]string{}
	}
	maps.Copy(s.names.values, c.Names())
}

func captureByPosition(c *compare.Comparer, want, got *reply.Value) {
	if want.Kind == reply.Placeholder {
		c.FitsPlaceholder(want, got)
	}
	for i := 0; want.IsAggregate() && i < min(len(want.Items), len(got.Items)) && !compare.IsElision(want.Items[i]); i++ {
		captureByPosition(c, &want.Items[i], &got.Items[i])
	}
}

// Substitute returns a step's arguments with real values in place of the page's
// names for them, or nil if it can use none. It returns a placeholder that has no
// value, if there is one.
func (s *Set) Substitute(step *transcript.Step) (args []string, missing string) {
	if len(s.names.values) == 0 && s.streams.toActual == nil && strings.IndexByte(step.Text, '<') < 0 {
		return nil, ""
	}
	args = slices.Clone(step.Args)
	takesClientID := strings.HasPrefix(step.Command.Name, "CLIENT ") && step.Command.Name != "CLIENT PAUSE"
	for i, arg := range args {
		id := strings.TrimPrefix(arg, "(")
		if actual, ok := s.names.values[arg]; ok && takesClientID {
			args[i] = actual
		} else if actual, ok := s.streams.toActual[id]; ok && step.Command.Group == "stream" {
			args[i] = arg[:len(arg)-len(id)] + actual
		} else if args[i], missing = s.fillPlaceholders(arg); missing != "" {
			return nil, missing
		}
	}
	return args, ""
}

func (s *Set) fillPlaceholders(arg string) (filled, missing string) {
	var out strings.Builder
	for at := strings.Index(arg, "<@"); at >= 0; at = strings.Index(arg, "<@") {
		name, rest, ok := reply.CutPlaceholder(arg[at:])
		value, captured := s.names.values["<@"+name+">"]
		switch {
		case captured && ok:
			out.WriteString(arg[:at] + value)
			arg = rest
		case ok && s.anyPlaceholders():
			return "", "<@" + name + ">"
		default: // data, such as a chat mention
			out.WriteString(arg[:at+2])
			arg = arg[at+2:]
		}
	}
	return out.String() + arg, ""
}

func (s *Set) anyPlaceholders() bool {
	if s.names.onPage == nil {
		s.names.onPage = new(slices.ContainsFunc(s.run.Steps, func(step transcript.Step) bool { return reply.Contains(step.Want, reply.Placeholder) }))
	}
	return *s.names.onPage
}
