package transcript

import (
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// blockReader walks the lines of one block.
type blockReader struct {
	*reader
	block  *document.Block
	survey survey
	at     int // the next line to read
	// foreign is true in another program's output.
	foreign bool
	// inGroup is true once the current run of steps has one.
	inGroup bool
}

func (b *blockReader) more() bool           { return b.at < len(b.block.Lines) }
func (b *blockReader) line() *document.Line { return &b.block.Lines[b.at] }
func (b *blockReader) isProse() bool        { return b.block.Kind == document.Prose }

func (b *blockReader) readLines() error {
	for b.more() {
		if err := b.readLine(); err != nil {
			return err
		}
	}
	return nil
}

func (b *blockReader) readLine() error {
	p := b.promptAt(b.at)
	switch p.kind {
	case redisPrompt:
		b.foreign = false
		return b.readStep(p)
	case shellPrompt:
		b.foreign = true
		return b.readShell(p)
	case foreignPrompt, sharedPrompt:
		b.foreign = true
		b.at++
		return nil
	default:
		return b.readOther()
	}
}

// promptAt returns the prompt on a line, having settled whose it is.
func (b *blockReader) promptAt(at int) prompt {
	text := b.block.Lines[at].Text
	p := b.prompts.read(text)
	switch p.kind {
	case noPrompt:
		if !b.isProse() && strings.Contains(text, "-cli") && isInvocation(text) {
			typed := trimIndent(text)
			return prompt{kind: shellPrompt, indent: text[:len(text)-len(typed)], typed: typed, implied: true}
		}
	case sharedPrompt:
		first, _, _ := strings.Cut(p.typed, " ")
		switch {
		case b.format == document.Redis && !isShellCommand(first), b.survey.shared && p.typed == "" && !b.isProse():
			p.kind = redisPrompt
		case !b.isProse() && isShellCommand(first):
			p.kind = shellPrompt
		case b.survey.shared && b.isCommandAt(at, p):
			p.kind = redisPrompt
		}
	case foreignPrompt:
		if first, _, _ := strings.Cut(p.typed, " "); b.format == document.Redis && (command.IsName(first) || b.weighAt(b.block, at, p) == answered) {
			p.kind = redisPrompt // there is no other program in a .redis file
		}
	case redisPrompt:
		if b.isProse() && !command.IsName(firstWord(p.typed)) && isSentence(p.typed) && b.weighAt(b.block, at, p) < answered {
			return prompt{}
		}
	case shellPrompt:
	}
	return p
}

func firstWord(text string) string {
	word, _, _ := strings.Cut(text, " ")
	return word
}

// isCommandAt decides on one shared prompt in a block that holds a Redis session.
func (b *blockReader) isCommandAt(at int, p prompt) bool {
	if b.isProse() { // a quotation needs a reply under it, or a step next to it
		weight := b.weighAt(b.block, at, p)
		return weight == answered || weight == convincing && (b.inGroup || p.indent != "" || b.format == document.Text) ||
			weight == plausible && b.inGroup || weight >= plausible && b.answeredBelow(at)
	}
	name := strings.Fields(p.typed)
	if len(name) > 1 && isNumber(name[0]) {
		name = name[1:]
	}
	return command.IsName(name[0]) && !isExpression("", name) || isWord(name[0]) && !isExpression(p.typed, name) && !isCall(p.typed)
}

// answeredBelow reports whether the prompts right under a line lead to a reply.
func (b *blockReader) answeredBelow(at int) bool {
	const reach = 20
	for i := at + 1; i < min(at+reach, len(b.block.Lines)); i++ {
		p := b.prompts.read(b.block.Lines[i].Text)
		if p.kind != sharedPrompt {
			return false
		}
		if b.weighAt(b.block, i, p) == answered {
			return true
		}
	}
	return false
}

// isCall recognises code such as "await client.get('k')".
func isCall(typed string) bool { return strings.Contains(typed, "(") && strings.HasSuffix(typed, ")") }

// readOther reads a line that has no prompt and belongs to no reply.
func (b *blockReader) readOther() error {
	l := b.line()
	text := trimIndent(l.Text)
	indent := l.Text[:len(l.Text)-len(text)]
	use, isDirective := directiveIn(l)
	switch {
	case text == "":
	case isDirective:
		if near, _ := use.resembles(); b.forBlock.Skip == "" && (near != "" || !b.isProse() && (b.survey.prompts > 0 || !b.foreign)) {
			b.at++
			return b.obey(use)
		}
	case b.listens && reply.Recognize(text) > reply.Unshaped:
		return b.readArrivals(prompt{indent: indent}, b.at-1)
	case b.survey.bare && !b.foreign && isBareCommand(text):
		return b.readStep(prompt{indent: indent, typed: strings.TrimSpace(text), implied: true})
	case b.format == document.Redis && !b.foreign && reply.Recognize(text) > reply.Unshaped:
		return document.Errorf(l.Number, "a reply with no command above it; a command follows a prompt such as \"redis> \"")
	case b.isProse() && (!b.inGroup || !isComment(text)):
		if b.inGroup {
			b.endGroup()
		}
		b.inGroup = false
		b.noteClient(text)
		b.prose = b.block.Lines[max(0, b.at-5) : b.at+1]
	default:
		b.noteAside(text)
	}
	b.at++
	return nil
}

func (b *blockReader) readStep(p prompt) error {
	if p.typed == "" || isComment(p.typed) || reply.IsElision(p.typed) || p.typed == "^C" {
		b.notePause(p.typed)
		if b.at++; p.typed == "" && b.more() && reply.Recognize(b.line().Text) > reply.Unshaped {
			return b.readArrivals(p, b.at-1)
		}
		return nil
	}
	step := b.newStep(b.line().Number, p)
	if p.implied {
		step.extras().Promptless = true
	} else if b.page.Prompt == "" && p.conn == "" && p.db == 0 {
		b.page.Prompt = trimIndent(b.line().Text[:strings.IndexByte(b.line().Text, '>')]) + "> "
	}
	line := b.readCommand(p)
	if err := step.setCommand(line); err != nil {
		return err
	}
	if line.remark != "" {
		b.noteRemark(&step, line.remark)
	}
	b.readReply(&step, p.noBreak, false)
	if step.Action == Quit && len(step.Want) == 1 && step.Command.Name == "QUIT" && step.Want[0].Text == "OK" {
		step.Action = Send // a client that passes it on
	}
	if step.Action == Quit {
		b.style, b.foreign = reply.Terminal, true
	}
	b.inGroup = true
	return b.add(step)
}

// noteRemark reads a remark on a command's own line. "After 5 seconds" is about
// this step; "wait 5 seconds" may be about this one or the next.
func (b *blockReader) noteRemark(step *Step, remark string) {
	stated, hinted := pauseIn(remark)
	if stated+hinted == 0 || step.Command.Timeout != nil {
		return
	}
	if lower := strings.ToLower(remark); stated > 0 && step.Command.ReadOnly && (strings.Contains(lower, "after") || strings.Contains(lower, "later")) {
		step.extras().Pause += stated
		return
	}
	step.extras().MayPause = max(step.MayPause, stated, hinted)
	b.next().MayPause = max(stated, hinted)
}

// readArrivals reads reply lines that follow no command.
func (b *blockReader) readArrivals(p prompt, above int) error {
	step := b.newStep(b.line().Number, p)
	step.Action, step.Text = Listen, strings.TrimSpace("(arrives on "+step.Conn)+")"
	if step.Conn == "" {
		step.Text = "(arrives)"
	}
	b.readReply(&step, p.noBreak, false)
	step.End = &b.block.Lines[max(0, above)]
	b.inGroup = true
	return b.add(step)
}
