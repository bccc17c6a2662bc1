package transcript

import (
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// endOfReply returns the line after the last that can belong to the reply. With
// shapedOnly, bare text is not a reply: it is the next line of a shell script.
func (b *blockReader) endOfReply(step *Step, shapedOnly bool) int {
	afterBlank, started := false, false
	end := b.at
	for i := b.at; i < len(b.block.Lines); i++ {
		l := &b.block.Lines[i]
		text := trimIndent(l.Text)
		if text == "" {
			afterBlank = true
			continue
		}
		if reply.IsItem(text) && !b.isProse() && !shapedOnly {
			end, afterBlank, started = i+1, false, true
			continue
		}
		if text = strings.TrimSpace(text); mayStartStep(text) && b.endsReply(step, i, text, afterBlank || started) {
			break
		}
		if (shapedOnly || b.isProse()) && isBareText(text) {
			outdented := len(l.Text)-len(text) < len(step.Indent)
			infoLine := step.Command.PrintsRaw && !isSentence(text)
			if shapedOnly || outdented || afterBlank && !infoLine || !started && endsSentence(text) && !isErrorCode(firstWord(text)) {
				break
			}
		}
		if b.isProse() && afterBlank && isComment(text) && !step.Command.PrintsRaw {
			break // may be a heading
		}
		end, afterBlank, started = i+1, false, started || !isComment(text)
	}
	return end
}

// mayStartStep spares the commonest replies the search for a prompt.
func mayStartStep(text string) bool {
	return text != "OK" && text != "QUEUED" && text[0] != '"' && (text[0] != '(' || strings.IndexByte(text, '>') > 0)
}

func isBareText(text string) bool {
	return !isAside(text) && reply.Recognize(text) == reply.Unshaped && !reply.IsElision(text) && labelLength(text) == 0 && !startsWithArrow(text) && !isMarkedReply(text)
}

func (b *blockReader) endsReply(step *Step, at int, text string, apart bool) bool {
	if command.IsRoot(text) && step.Command.ReadsIndex { // the name of a whole document, printed raw, and no shell's prompt
		return false
	}
	if _, isDirective := directiveIn(&b.block.Lines[at]); isDirective || b.promptAt(at).kind != noPrompt {
		return true
	}
	switch {
	case text[0] <= '9' || step.Action == Local || reply.AnnouncesBulk(b.block.Lines[at-1].Text):
		return false
	case step.PrintStyle() != reply.Terminal && !step.Promptless:
		return false
	case b.survey.bare: // right under a prompted command, one lower-case word is more likely its reply
		return (apart || step.Promptless || isUpper(firstWord(text)) && strings.Contains(text, " ")) && isBareCommand(text)
	}
	return b.lostItsPrompt(at, text) && (apart || strings.Contains(text, " "))
}

// lostItsPrompt reports whether a line among prompted commands is one too.
func (b *blockReader) lostItsPrompt(at int, text string) bool {
	if !isBareCommand(text) || readsAsEnglish(text) {
		return false
	}
	weight := b.weighAt(b.block, at, prompt{typed: text})
	return weight == answered || weight == convincing && !b.isProse() && isUpper(firstWord(text)) && fits(splitLine(text, splitRules{remarks: true}).args)
}
