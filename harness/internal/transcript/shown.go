package transcript

import (
	"slices"
	"strings"
	"unicode"

	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// readReply reads the reply under a command. With shapedOnly, bare text is not
// a reply: it is the next line of a shell script.
func (b *blockReader) readReply(step *Step, noBreak, shapedOnly bool) {
	step.Block, step.End = b.block, &b.block.Lines[max(0, b.at-1)]
	from := b.at
	b.at = b.endOfReply(step, shapedOnly)
	lines := b.block.Lines[from:b.at]
	if step.PrintStyle() == reply.Terminal {
		step.Shown = b.withoutAsides(lines)
	} else {
		step.Shown = b.rawLines(lines, step.Command.PrintsRaw)
	}
	if step.Command.Timeout != nil && slices.ContainsFunc(lines, saysBlocked) {
		step.extras().ShowsBlocked = true
	}
	if len(step.Shown) == 0 {
		return
	}
	if noBreak {
		step.Shown = slices.Clone(step.Shown)
		for i := range step.Shown {
			step.Shown[i].Text = strings.ReplaceAll(step.Shown[i].Text, noBreakSpace, " ")
		}
	}
	b.scratch = step.appendLines(slices.Grow(b.scratch[:0], len(step.Shown)))
	step.setWant(b.scratch)
	if last := b.scratch[len(b.scratch)-1]; strings.ContainsAny(last, "#/") && step.PrintStyle() == reply.Terminal {
		if stated, hinted := pauseIn(reply.Remark(last)); stated+hinted > 0 {
			step.extras().MayPause = max(step.MayPause, stated, hinted)
			b.next().MayPause = max(b.next().MayPause, stated, hinted)
		}
	}
}

func saysBlocked(l document.Line) bool {
	text := strings.ToLower(strings.TrimSpace(l.Text))
	return isAside(text) && (strings.Contains(text, "blocked") || strings.Contains(text, "blocks") || strings.Contains(text, "阻塞"))
}

func (s *Step) setWant(lines []string) {
	first := strings.TrimSpace(lines[0])
	switch {
	case strings.HasPrefix(first, "Could not connect to "), strings.HasPrefix(first, "Error: "):
		s.extras().Filtered = "the page shows redis-cli failing to reach a server"
	case s.Command.PrintsRaw && reply.Recognize(first) == reply.Unshaped && len(lines) > 1:
		s.Want = []reply.Value{{Kind: reply.Status, Text: strings.Join(lines, "\n")}}
		return
	}
	want, err := reply.Parse(lines)
	if err != nil {
		s.extras().Unreadable = err.Error()
		want = []reply.Value{{Kind: reply.Status, Text: strings.Join(lines, "\n")}}
	}
	if slices.ContainsFunc(want, func(v reply.Value) bool { return v.Kind != reply.Elision }) {
		s.Want = want
	}
}

// WithReply returns the step as if the page showed those values.
func (s *Step) WithReply(want []reply.Value) Step {
	changed := *s
	changed.Want, changed.Shown = want, nil
	return changed
}

// endOfReply returns the line after the last that can belong to the reply.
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
		if text = strings.TrimSpace(text); text[0] != '"' && text[0] != '(' && b.endsReply(step, i, text, afterBlank || started) {
			break
		}
		if (shapedOnly || b.isProse()) && !isAside(text) && reply.Recognize(text) == reply.Unshaped && !reply.IsElision(text) {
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

func (b *blockReader) endsReply(step *Step, at int, text string, apart bool) bool {
	if _, isDirective := directiveIn(&b.block.Lines[at]); isDirective || b.promptAt(at).kind != noPrompt {
		return true
	}
	if !b.survey.bare || text[0] <= '9' || step.PrintStyle() != reply.Terminal && !step.Promptless {
		return false
	}
	// Right under a prompted command, one lower-case word is more likely its reply.
	return (apart || step.Promptless || isUpper(firstWord(text)) && strings.Contains(text, " ")) && isBareCommand(text)
}

// withoutAsides keeps the lines that redis-cli printed as the reply.
func (b *blockReader) withoutAsides(lines []document.Line) []document.Line {
	kept, afterBlank, afterProse := lines[:0:0], false, false
	for i, l := range lines {
		text := strings.TrimSpace(l.Text)
		keep := false
		switch {
		case text == "":
		case !afterProse && (text[0] == '"' || text[0] >= '1' && text[0] <= '9' && reply.IsItem(text)), text == "OK", strings.HasPrefix(text, "(integer) "):
			keep = true
		case isAside(text):
			b.noteAside(text)
		case reply.IsElision(text):
			b.notePause(text)
			keep = true
		case afterProse:
			b.noteClient(text)
			keep = reply.Recognize(text) == reply.Certain
		case isProseAfter(kept, text, afterBlank):
			afterProse, b.prose = true, lines[i:]
			b.noteClient(text)
		default:
			keep = true
		}
		if keep && len(kept) == i { // so far the reply is the block's own lines: no copy
			kept = lines[: i+1 : i+1]
		} else if keep {
			kept = append(kept, l)
		}
		afterBlank = text == ""
	}
	return kept
}

// isProseAfter tells an explanation from more of the reply.
func isProseAfter(kept []document.Line, text string, afterBlank bool) bool {
	if text[0] == '(' || reply.IsItem(text) || reply.Recognize(text) > reply.Unshaped || isErrorCode(firstWord(text)) {
		return false
	}
	if len(kept) == 0 {
		return afterBlank && (isSentence(text) || endsSentence(text)) && !strings.HasPrefix(text, "Background ")
	}
	above := strings.TrimSpace(kept[len(kept)-1].Text)
	switch {
	case reply.Recognize(kept[0].Text) == reply.Unshaped || strings.HasSuffix(text, `"`) && strings.Count(above, `"`)%2 == 1:
		return afterBlank && (isSentence(text) || endsSentence(text)) || len(kept) == 1 && isNumber(above) && isSentence(text) && endsSentence(text)
	case strings.HasPrefix(above, "(error)") && !afterBlank && text[0] <= unicode.MaxASCII && !unicode.IsUpper(rune(text[0])):
		return false // a long error, wrapped
	}
	return isSentence(text) || endsSentence(text) || afterBlank && !isNumber(text[:1])
}

// rawLines keeps unquoted output, in which a blank line or a "#" can be data.
func (b *blockReader) rawLines(lines []document.Line, hasHeadings bool) (kept []document.Line) {
	for _, l := range lines {
		text := strings.TrimSpace(l.Text)
		isHeading := hasHeadings && strings.HasPrefix(text, "# ") && isWord(text[2:]) && !unicode.IsLower(rune(text[2]))
		isData := isHeading || hasHeadings && !strings.HasPrefix(text, "# ") && !isClientNote(text) || isRawValue(text)
		if isData || !isAside(text) {
			kept = append(kept, l)
		} else {
			b.notePause(text)
		}
	}
	for len(kept) > 0 && !hasText(kept[len(kept)-1]) {
		kept = kept[:len(kept)-1]
	}
	return kept
}

func isRawValue(text string) bool {
	return len(text) > 1 && !strings.Contains(text, " ") && text[1] <= unicode.MaxASCII && !isRuler(text) && !isClientNote(text)
}
