package transcript

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/result"
)

// readReply reads the reply under a command, or else in the remark after it.
func (b *blockReader) readReply(step *Step, p prompt, remark string, shapedOnly bool) {
	step.Block, step.End = b.block, &b.block.Lines[max(0, b.at-1)]
	from := b.at
	b.at = b.endOfReply(step, shapedOnly)
	lines := b.block.Lines[from:b.at]
	if step.Command.Timeout != nil && slices.ContainsFunc(lines, saysBlocked) {
		step.extras().ShowsBlocked = true
	}
	if step.PrintStyle() == reply.Terminal {
		b.sortLines(step, lines)
	} else {
		step.Shown = b.rawLines(lines, step.Command.PrintsRaw)
	}
	goesOn := step.Inline && len(step.Shown) > 0 && reply.IsItem(step.Shown[0].Text) && !strings.HasPrefix(step.Shown[0].Text, "1)")
	if remark != "" && (len(step.Shown) == 0 || step.Certainty != Sure || goesOn) && step.Action == Send && step.takeInline(*step.End, remark) {
		step.takeCommentedItems(*step.End, lines)
	}
	if len(step.Shown) == 0 {
		return
	}
	if p.noBreak {
		step.Shown = slices.Clone(step.Shown)
		for i := range step.Shown {
			step.Shown[i].Text = strings.ReplaceAll(step.Shown[i].Text, noBreakSpace, " ")
		}
	}
	b.scratch = step.appendLines(slices.Grow(b.scratch[:0], len(step.Shown)))
	if step.setWant(b.scratch); p.desktop {
		unquoteNumbers(step.Want)
	}
	if last := b.scratch[len(b.scratch)-1]; strings.ContainsAny(last, "#/") && step.PrintStyle() == reply.Terminal {
		b.noteTimeNear(step, reply.Remark(last))
	}
}

// unquoteNumbers lets "2" stand for an integer too.
func unquoteNumbers(want []reply.Value) {
	for i := range want {
		for v := range want[i].Walk() {
			if v.Kind == reply.Bulk && isNumber(strings.TrimPrefix(v.Text, "-")) {
				v.Kind = reply.Status
			}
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
		s.extras().Filtered = result.Excuse{Category: result.Topology, Reason: "the page shows redis-cli failing to reach a server"}
	case s.Command.PrintsRaw && reply.Recognize(first) == reply.Unshaped && len(lines) > 1,
		len(lines) > 1 && s.Command.Shape(s.Args) == command.Documents && json.Valid([]byte(strings.Join(lines, "\n"))): // indented, and printed raw
		s.Want = []reply.Value{{Kind: reply.Status, Text: strings.Join(lines, "\n")}}
		return
	}
	want, onWire := reply.ParseWire(lines)
	if !onWire {
		var err error
		if want, err = reply.Parse(lines); err != nil {
			s.extras().Unreadable = err.Error()
			want = []reply.Value{{Kind: reply.Status, Text: strings.Join(lines, "\n")}}
		}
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

// role is what a line under a command is.
type role uint8

const (
	replyLine role = iota
	remarkLine
	unreadLine
)

// sortLines makes each line under a command its reply, a remark, or unread.
func (b *blockReader) sortLines(step *Step, lines []document.Line) {
	if len(lines) == 0 || isAsPrinted(lines) {
		step.Shown = lines[:len(lines):len(lines)]
		return
	}
	firstShaped := slices.IndexFunc(lines, func(l document.Line) bool { return isShaped(withoutLabel(l).Text) })
	s := sorter{step: step, kept: lines[:0:0]}
	for i, whole := range lines {
		l := withoutLabel(whole)
		text := strings.TrimSpace(l.Text)
		if text == "" {
			s.afterBlank = true
			continue
		}
		if dots, ok := commentedDots(l); ok && len(s.kept) > 0 && reply.IsItem(s.kept[0].Text) {
			l, text = dots, dots.Text
		}
		if len(s.kept) == 1 && !reply.IsItem(s.kept[0].Text) && isShaped(s.kept[0].Text) && step.Times() == 1 && !step.Command.Listens {
			b.noteDots(l)
		}
		switch s.roleOf(text, i < firstShaped) {
		case remarkLine:
			b.noteAside(text)
		case unreadLine:
			b.noteUnread(whole, "it may be a reply, but the command above already has one")
		case replyLine:
			if reply.IsElision(text) {
				b.notePause(text)
			}
			if len(l.Text) < len(whole.Text) {
				step.extras().Inline = true
			}
			if len(s.kept) == i && l == whole { // so far the reply is the block's own lines: no copy
				s.kept = lines[: i+1 : i+1]
			} else {
				s.kept = append(s.kept, l)
			}
		}
		s.afterBlank = false
	}
	if step.Shown = s.kept; len(s.kept) == 0 || firstShaped < 0 && startsWithArrow(trimIndent(s.kept[0].Text)) {
		step.Shown = nil
		step.takeCommented(lines)
	} else if certainty := certaintyOf(s.kept); certainty != Sure && step.Action == Send {
		step.extras().Certainty = certainty
	}
}

// isAsPrinted spares the sorting of one value, or of a list, with nothing around it.
func isAsPrinted(lines []document.Line) bool {
	if first := lines[0].Text; len(lines) == 1 {
		return first == "OK" || first == "QUEUED" || strings.HasPrefix(first, `"`) || reply.Recognize(first) == reply.Certain
	}
	return !slices.ContainsFunc(lines, func(l document.Line) bool { return !reply.IsItem(l.Text) }) && isShaped(lines[0].Text)
}

func isShaped(line string) bool { return reply.Recognize(line) > reply.Unshaped }

// withoutLabel takes "Result: ", or an arrow before a reply, off a line.
func withoutLabel(l document.Line) document.Line {
	text := trimIndent(l.Text)
	length := labelLength(text)
	if rest, _ := cutAnyPrefix(text, arrows...); startsWithArrow(text) && isShaped(rest) && !isShaped(text) {
		length = len(text) - len(trimIndent(rest))
	} else if isMarkedReply(text) {
		length = len("> ")
	}
	if length == 0 {
		return l
	}
	return l.Part(len(l.Text)-len(text)+length, len(l.Text))
}

// isMarkedReply recognises "> (integer) 1", where the mark is no prompt.
func isMarkedReply(text string) bool {
	rest, marked := strings.CutPrefix(text, "> ")
	return marked && rest != "" && (rest[0] == '(' || rest[0] == '"' || reply.IsItem(rest) || rest == "OK") && isShaped(rest)
}

// noteDots reads a line that stands where the next command could.
func (b *blockReader) noteDots(l document.Line) {
	if _, commented := commentedDots(l); (commented || reply.IsElision(l.Text) && !pauseIn(l.Text).any()) && b.format != document.Redis {
		b.dots = l.Number
	}
}

// commentedDots returns the dots of a line such as "# ...".
func commentedDots(l document.Line) (document.Line, bool) {
	text := trimIndent(l.Text)
	body, commented := cutAnyPrefix(text, "#", "//")
	if body = trimIndent(body); !commented || !reply.IsElision(body) {
		return l, false
	}
	return l.Part(len(l.Text)-len(body), len(l.Text)), !pauseIn(body).any()
}

// certaintyOf tells how surely bare text under a command is its reply.
func certaintyOf(lines []document.Line) Certainty {
	first := strings.TrimSpace(lines[0].Text)
	switch {
	case isShaped(first) || reply.IsItem(first) || isToken(first) && !endsSentence(first) || isErrorCode(firstWord(first)):
		return Sure
	case isProse(first):
		return Possible
	case len(lines) == 1 && unicode.IsLetter([]rune(first)[0]):
		return Stated
	}
	return Sure
}

// sorter follows the lines under one command.
type sorter struct {
	step *Step
	kept []document.Line
	// afterBlank is true under an empty line, and afterWords once a sentence has ended the reply.
	afterBlank, afterWords bool
}

// roleOf decides on one line. replyBelow means that one in redis-cli's own spelling is still to come.
func (s *sorter) roleOf(text string, replyBelow bool) role {
	switch {
	case reply.IsItem(text) || isShaped(text):
		if !s.afterWords || s.step.Command.Listens || s.continuesList(text) {
			s.afterWords = false
			return replyLine
		}
		if isShaped(text) {
			return unreadLine
		}
		return remarkLine
	case isAside(text):
		return remarkLine
	case reply.IsElision(text) && s.afterWords:
		return remarkLine
	case reply.IsElision(text), s.step.Action == Local:
		return replyLine
	case len(s.kept) == 0:
		if replyBelow && (!isToken(text) || endsSentence(text)) && text[0] != '(' && text[0] != '"' && !isErrorCode(firstWord(text)) || s.afterBlank && isProse(text) {
			return remarkLine
		}
		return replyLine
	}
	found := s.roleOfBareText(text)
	s.afterWords = s.afterWords || found == remarkLine
	return found
}

func (s *sorter) continuesList(text string) bool {
	return reply.IsItem(text) && !strings.HasPrefix(text, "1)") && reply.IsItem(s.kept[0].Text)
}

// roleOfBareText decides on text that follows some of a reply.
func (s *sorter) roleOfBareText(text string) role {
	above := strings.TrimSpace(s.kept[len(s.kept)-1].Text)
	switch {
	case s.afterWords:
	case text[0] == '(' || isErrorCode(firstWord(text)), s.step.Command.Listens && text[0] <= '9':
		return replyLine
	case !isShaped(s.kept[0].Text) || s.isOpen(above, text):
		if s.afterBlank && (isSentence(text) || endsSentence(text) || isHeadingWord(text)) || isProse(text) && isToken(above) && (endsSentence(text) || text[0] > unicode.MaxASCII) {
			return remarkLine
		}
		return replyLine
	case strings.Contains(above, "(error)") && !s.afterBlank && text[0] <= unicode.MaxASCII && !unicode.IsUpper(rune(text[0])):
		return replyLine // a long error, wrapped
	}
	if mayBeValue(text) || isBareCommand(text) && !readsAsEnglish(text) {
		return unreadLine
	}
	return remarkLine
}

func mayBeValue(text string) bool {
	return isToken(text) && !endsSentence(text) && !isCapitalised(text) || text[0] == '"' || text[0] == '{' || text[0] <= '9' && strings.Contains(text, `"`) ||
		text[0] == '[' && strings.ContainsAny(text, `,"`)
}

// isOpen reports whether the reply so far calls for bare text: the rest of a
// wrapped string, an item's value, or the body of a frame of the protocol.
func (s *sorter) isOpen(above, text string) bool {
	first := strings.TrimSpace(s.kept[0].Text)
	quotes := 0
	for _, l := range s.kept[max(0, len(s.kept)-longestWrap):] {
		quotes += strings.Count(l.Text, `"`) - strings.Count(l.Text, `\"`)
	}
	value := strings.TrimSpace(reply.Unnumbered(above))
	unquoted := reply.IsItem(first) && !isShaped(value) && !s.afterBlank && !isProse(text)
	return quotes%2 == 1 || value == "" || strings.HasSuffix(value, "=>") || unquoted || first[0] == '$' || first[0] == '*'
}

// longestWrap is how many lines back an open quote is looked for.
const longestWrap = 50

// rawLines keeps unquoted output, in which a blank line or a "#" can be data.
func (b *blockReader) rawLines(lines []document.Line, hasHeadings bool) (kept []document.Line) {
	for _, l := range lines {
		text := strings.TrimSpace(l.Text)
		isData := hasHeadings && isInfoHeading(text) || hasHeadings && !strings.HasPrefix(text, "# ") && !isClientNote(text) || isRawValue(text)
		if len(kept) == 0 && text != "" && labelLength(text) == len(text) {
			continue
		}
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

func isInfoHeading(text string) bool {
	return strings.HasPrefix(text, "# ") && isWord(text[2:]) && !unicode.IsLower(rune(text[2]))
}

func isRawValue(text string) bool {
	return len(text) > 1 && !strings.Contains(text, " ") && text[1] <= unicode.MaxASCII && !isRuler(text) && !isClientNote(text)
}
