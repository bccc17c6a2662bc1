package transcript

import (
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/result"
)

func (b *blockReader) readShell(p prompt) error {
	first, text := b.line().Number, p.typed
	if pause := sleepOf(text); pause > 0 {
		b.next().Pause = min(b.next().Pause+pause, someTime)
	}
	for b.at++; strings.HasSuffix(text, `\`) && b.more() && len(text) <= longestShellLine; b.at++ {
		text = text[:len(text)-1] + strings.TrimSpace(strings.TrimPrefix(trimIndent(b.line().Text), "> "))
	}
	text, remark := cutShellRemark(text)
	calls, incomplete := invocations(text)
	const reach = 200 // lines that a quoted script may take
	for end, longer := b.at, text; incomplete && end < min(b.at+reach, len(b.block.Lines)); end++ {
		var longerCalls []invocation
		longer += "\n" + strings.TrimPrefix(b.block.Lines[end].Text, p.indent)
		if longerCalls, incomplete = invocations(longer); !incomplete {
			calls, text, b.at = longerCalls, longer, end+1
		}
	}
	if len(calls) == 0 && runsClient(text) {
		b.next().AfterProgram = true
	}
	for i, call := range calls {
		switch {
		case call.tool:
			b.speaker = tool
			b.leaveAlone(first, 1, "a mode of redis-cli that sends no command of the page's")
		case !call.Once && call.unrunnable == "":
			b.style, b.next().Launch, b.speaker = call.style, &call.Launch, redis
			b.connected = Server{Node: call.address(), Product: call.product}
		default:
			step, err := b.oneLiner(first, strings.TrimSpace(text+remark), p, call)
			if err != nil {
				return err
			}
			if step.Block, step.End = b.block, &b.block.Lines[b.at-1]; i == len(calls)-1 {
				b.readReply(&step, prompt{}, strings.TrimSpace(remark), p.implied)
			}
			if err := b.addOneLiner(step, call); err != nil {
				return err
			}
		}
		if call.unrunnable != "" && len(call.args) == 0 { // a file of commands is a program too
			b.next().AfterProgram = true
		}
	}
	return nil
}

// cutShellRemark parts a shell line from a comment, or from an arrow to its reply.
func cutShellRemark(line string) (typed, remark string) {
	var open byte
	for i := 1; i < len(line); i++ {
		if open = quoteOpenAfter(open, line[i-1:i]); open != 0 && line[i-1] == '\\' {
			i++
		} else if open == 0 && line[i-1] == ' ' && (line[i] == '#' || startsWithArrow(line[i:]) && line[i] != '>') {
			typed = strings.TrimRight(line[:i], " ")
			return typed, line[len(typed):]
		}
	}
	return line, ""
}

func (b *blockReader) oneLiner(line int, text string, p prompt, call invocation) (Step, error) {
	b.connected = Server{}
	step := b.newStep(line, prompt{indent: p.indent, node: call.address(), product: call.product})
	step.Text, step.Args, step.Command, step.Style = text, call.args, command.Lookup(call.args), call.style
	call.Once = true
	step.extras().Launch = &call.Launch
	if call.unrunnable != "" {
		step.Unrunnable = result.Excuse{Category: result.Shell, Reason: call.unrunnable}
		if split := splitLine(text, splitRules{}); split.placeholder != "" {
			step.Unrunnable = standIn(split.placeholder)
		}
	}
	return step, step.setRepeat(call.repeat)
}

func (b *blockReader) addOneLiner(step Step, call invocation) error {
	if step.Redirected = call.filtered; call.filtered && len(step.Shown) > 0 {
		step.Filtered = result.Excuse{Category: result.Shell, Reason: "the output shown went through the shell, and shell lines are never executed"}
	}
	b.inGroup = true
	return b.add(step)
}
