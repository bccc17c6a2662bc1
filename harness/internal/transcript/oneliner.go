package transcript

import (
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
)

func (b *blockReader) readShell(p prompt) error {
	first, text := b.line().Number, p.typed
	if pause := sleepOf(text); pause > 0 {
		b.next().Pause = min(b.next().Pause+pause, someTime)
	}
	for b.at++; strings.HasSuffix(text, `\`) && b.more() && len(text) <= longestShellLine; b.at++ {
		text = text[:len(text)-1] + strings.TrimSpace(strings.TrimPrefix(trimIndent(b.line().Text), "> "))
	}
	calls, incomplete := invocations(text)
	const reach = 200 // lines that a quoted script may take
	for end, longer := b.at, text; incomplete && end < min(b.at+reach, len(b.block.Lines)); end++ {
		var longerCalls []invocation
		longer += "\n" + strings.TrimPrefix(b.block.Lines[end].Text, p.indent)
		if longerCalls, incomplete = invocations(longer); !incomplete {
			calls, text, b.at = longerCalls, longer, end+1
		}
	}
	for i, call := range calls {
		switch {
		case call.tool:
		case !call.Once && call.unrunnable == "":
			b.style, b.next().Launch = call.style, &call.Launch
		default:
			if err := b.addOneLiner(first, text, p, call, i == len(calls)-1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *blockReader) addOneLiner(line int, text string, p prompt, call invocation, last bool) error {
	step := b.newStep(line, prompt{indent: p.indent})
	step.Text, step.Args, step.Command, step.Style = text, call.args, command.Lookup(call.args), call.style
	call.Once = true
	step.extras().Launch, step.Unrunnable = &call.Launch, call.unrunnable
	if split := splitLine(text, splitRules{}); split.placeholder != "" && call.unrunnable != "" {
		step.Unrunnable = split.placeholder + " is a placeholder"
	}
	if err := step.setRepeat(call.repeat); err != nil {
		return err
	}
	if last {
		b.readReply(&step, false, p.implied)
	}
	if step.Redirected = call.filtered; call.filtered && len(step.Shown) > 0 {
		step.Filtered = "the output shown went through the shell, and shell lines are never executed"
	}
	b.inGroup = true
	return b.add(step)
}
