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
	block   *document.Block
	survey  survey
	at      int // the next line to read
	speaker speaker
	// inGroup is true once the current run of steps has one.
	inGroup bool
	// dots is the latest line whose dots may stand for commands.
	dots int
	// prompt is that of promptLine, counted from 1: the line that ends a reply is read next.
	prompt     prompt
	promptLine int
}

// speaker is the program whose output the lines without a prompt are.
type speaker uint8

const (
	redis speaker = iota
	otherProgram
	tool // redis-cli in a mode such as --scan
)

func (b *blockReader) more() bool           { return b.at < len(b.block.Lines) }
func (b *blockReader) line() *document.Line { return &b.block.Lines[b.at] }
func (b *blockReader) isProse() bool        { return b.block.Kind == document.Prose }

func (b *blockReader) readLines() error {
	for b.more() {
		if err := b.readLine(); err != nil {
			return err
		}
	}
	return b.addUnread(b.block)
}

func (b *blockReader) readLine() error {
	p := b.promptAt(b.at)
	if p.kind == noPrompt {
		return b.readOther()
	}
	if err := b.addUnread(b.block); err != nil {
		return err
	}
	switch b.speaker = otherProgram; p.kind {
	case redisPrompt:
		b.speaker = redis
		return b.readStep(p)
	case shellPrompt:
		return b.readShell(p)
	default:
		ours := p.kind == sharedPrompt && b.survey.shared && command.IsName(firstWord(p.typed)) && !command.StartsSQL(firstWord(p.typed))
		if !b.isProse() && b.survey.certain && (ours || b.weighAt(b.block, b.at, p) >= convincing) {
			b.noteUnreadCommand(*b.line(), p.typed, "it may be a command, or be meant for another program")
		}
		b.at++
		return nil
	}
}

// promptAt returns the prompt on a line, having settled whose it is.
func (b *blockReader) promptAt(at int) prompt {
	if at+1 != b.promptLine {
		b.promptLine, b.prompt = at+1, b.settlePrompt(at)
	}
	return b.prompt
}

func (b *blockReader) settlePrompt(at int) prompt {
	text := b.block.Lines[at].Text
	p := b.prompts.read(text)
	if b.survey.borrowed && isBorrowedPrompt(p) {
		p.kind = redisPrompt
	}
	switch p.kind {
	case noPrompt:
		typed := trimIndent(text)
		indent := text[:len(text)-len(typed)]
		if !b.isProse() && strings.Contains(text, "-cli") && isInvocation(text) {
			return prompt{kind: shellPrompt, indent: indent, typed: typed, implied: true}
		}
		if damaged, ok := cutDamagedPrompt(strings.TrimSpace(typed)); ok && (b.weighAt(b.block, at, damaged) == answered || !b.isProse() && damaged.node != "") {
			damaged.indent = indent
			return damaged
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
		if b.isProse() && !command.IsName(firstWord(p.typed)) && (isSentence(p.typed) || p.name != "") && b.weighAt(b.block, at, p) < answered {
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
	ours := b.speaker == redis
	switch shape := reply.Recognize(text); {
	case text == "":
	case isDirective:
		if near, _ := use.resembles(); b.forBlock.Skip == "" && (near != "" || !b.isProse() && (b.survey.prompts > 0 || ours)) {
			b.at++
			return b.obey(use)
		}
	case b.listens && shape > reply.Unshaped:
		return b.readArrivals(prompt{indent: indent}, b.at-1)
	case ours && (b.survey.bare && isBareCommand(text) || (!b.isProse() || b.inGroup) && b.lostItsPrompt(b.at, text)):
		if err := b.addUnread(b.block); err != nil {
			return err
		}
		return b.readStep(prompt{indent: indent, typed: strings.TrimSpace(text), implied: true})
	case b.format == document.Redis && ours && shape > reply.Unshaped:
		return document.Errorf(l.Number, "a reply with no command above it; a command follows a prompt such as \"redis> \"")
	case b.isProse() && (!b.inGroup || !isComment(text)):
		b.readProse(text, shape)
	case b.speaker != tool && (shape == reply.Certain || ours && shape == reply.Likely):
		b.noteUnread(*l, "it reads as a reply, but no command stands above it")
	case ours && isBareCommand(text) && !readsAsEnglish(text):
		b.noteUnreadCommand(*l, text, "it may be a command, but has no prompt")
	default:
		b.noteAside(text)
	}
	b.at++
	return nil
}

// readProse reads running text around the sessions that were pasted into it.
func (b *blockReader) readProse(text string, shape reply.Confidence) {
	const reach = 3 // lines between a command and what may still be its reply
	if last := len(b.page.Steps) - 1; shape == reply.Certain && last >= 0 && b.page.Steps[last].Block == b.block &&
		(b.page.Steps[last].Want == nil && b.line().Number <= b.page.Steps[last].Line+2*reach || b.line().Number == b.lastUnread+1) {
		b.noteUnread(*b.line(), "it reads as a reply, but text parts it from the command above")
		return
	}
	if b.inGroup {
		b.endGroup()
	}
	b.inGroup, b.dots = false, 0
	b.noteClient(text)
	b.prose = b.block.Lines[max(0, b.at-5) : b.at+1]
}

func (b *blockReader) readStep(p prompt) error {
	if p.typed == "" || isComment(p.typed) || reply.IsElision(p.typed) || p.typed == "^C" {
		b.notePause(p.typed)
		b.noteDots(document.Line{Text: p.typed, Number: b.line().Number})
		if b.at++; p.typed == "" && b.more() && reply.Recognize(b.line().Text) > reply.Unshaped {
			return b.readArrivals(p, b.at-1)
		}
		return nil
	}
	step := b.newStep(b.line().Number, p)
	if b.dots != 0 {
		step.extras().AfterDots = b.dots
	}
	if p.implied {
		step.extras().Promptless = true
	} else if b.page.Prompt == "" && p.conn == "" && p.db == nil && !p.continues {
		if head, _, marked := strings.Cut(b.line().Text, ">"); marked && len(head) < len(b.line().Text)-len(p.typed) {
			b.page.Prompt = trimIndent(head) + "> "
		}
	}
	line := b.readCommand(p)
	if err := step.setCommand(line); err != nil {
		return err
	}
	if line.remark != "" {
		b.noteTimeNear(&step, line.remark)
	}
	b.readReply(&step, p, line.remark, false)
	if step.Action == Quit && len(step.Want) == 1 && step.Command.Name == "QUIT" && step.Want[0].Text == "OK" {
		step.Action = Send // a client that passes it on
	}
	if step.Action == Quit {
		b.style, b.speaker, b.connected = reply.Terminal, otherProgram, Server{}
	}
	b.inGroup = true
	return b.add(step)
}

// readArrivals reads reply lines that follow no command.
func (b *blockReader) readArrivals(p prompt, above int) error {
	step := b.newStep(b.line().Number, p)
	step.Action, step.Text = Listen, strings.TrimSpace("(arrives on "+step.Conn)+")"
	if step.Conn == "" {
		step.Text = "(arrives)"
	}
	b.readReply(&step, p, "", false)
	step.End = &b.block.Lines[max(0, above)]
	b.inGroup = true
	return b.add(step)
}
