package replay

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// namesValues reports whether a step's reply gives a value that later commands may use.
func namesValues(step *transcript.Step) bool {
	return step.Want != nil && (step.Command.Name == "CLIENT ID" || step.Command.Name == "HELLO" || reply.Contains(step.Want, reply.Placeholder))
}

// substitute puts real values in place of the page's names for them. It
// returns a placeholder that has no value, if there is one.
func (p *player) substitute(step *transcript.Step) (args []string, missing string) {
	args = slices.Clone(step.Args)
	takesClientID := strings.HasPrefix(step.Command.Name, "CLIENT ") && step.Command.Name != "CLIENT PAUSE"
	for i, arg := range args {
		if actual, ok := p.names[arg]; ok && takesClientID {
			args[i] = actual
			continue
		}
		id := strings.TrimPrefix(arg, "(")
		if actual, ok := p.ids.toActual[id]; ok && step.Command.Group == "stream" {
			args[i] = arg[:len(arg)-len(id)] + actual
			continue
		}
		if args[i], missing = p.fillPlaceholders(arg); missing != "" {
			return nil, missing
		}
	}
	return args, ""
}

func (p *player) fillPlaceholders(arg string) (filled, missing string) {
	var out strings.Builder
	for at := strings.Index(arg, "<@"); at >= 0; at = strings.Index(arg, "<@") {
		name, rest, ok := reply.CutPlaceholder(arg[at:])
		value, captured := p.names["<@"+name+">"]
		switch {
		case captured && ok:
			out.WriteString(arg[:at] + value)
			arg = rest
		case ok && p.anyPlaceholders():
			return "", "<@" + name + ">"
		default: // data, such as a chat mention
			out.WriteString(arg[:at+2])
			arg = arg[at+2:]
		}
	}
	return out.String() + arg, ""
}

func (p *player) anyPlaceholders() bool {
	if p.hasPlaceholders == nil {
		p.hasPlaceholders = new(slices.ContainsFunc(p.steps, func(s transcript.Step) bool { return reply.Contains(s.Want, reply.Placeholder) }))
	}
	return *p.hasPlaceholders
}
