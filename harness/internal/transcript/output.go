package transcript

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// output is the replies to a block's commands, shown apart from them.
type output struct {
	// block is an index into the document's blocks; 0 means that there is none.
	block     int
	lines     []document.Line
	certainty Certainty
	inline    bool
}

// longestLeadIn is how many lines of prose may stand between commands and their output.
const longestLeadIn = 3

// outputAfter finds the output of the commands in blocks[at].
func outputAfter(blocks []document.Block, surveys []survey, at int) output {
	var leadIn []string
	for i := at + 1; i < len(blocks); i++ {
		b := &blocks[i]
		if b.Kind == document.Code {
			if surveys[i].holdsCommands() {
				break
			}
			return outputIn(b, i, leadIn)
		}
		for _, l := range b.Lines {
			if b.Kind != document.Prose || !hasText(l) {
				continue
			}
			if value := withoutBackticks(withoutLabel(l)); leadIn == nil && labelLength(trimIndent(l.Text)) > 0 && (isShaped(value.Text) || isNumber(value.Text)) {
				return output{block: i, lines: []document.Line{value}, inline: true}
			}
			if from, to, told := toldReply(l.Text); told && leadIn == nil && strings.HasSuffix(l.Text[:from], "`") {
				return output{block: i, lines: []document.Line{l.Part(from, to)}, inline: true, certainty: Possible}
			}
			if leadIn = append(leadIn, l.Text); len(leadIn) > longestLeadIn || surveys[i].certain {
				return output{}
			}
		}
	}
	return output{}
}

func withoutBackticks(l document.Line) document.Line {
	inner := strings.Trim(l.Text, "`* ")
	start := strings.Index(l.Text, inner)
	return l.Part(start, start+len(inner))
}

func outputIn(b *document.Block, index int, leadIn []string) output {
	found := output{block: index}
	const longestAnnouncement = 160 // any more is a discussion, of who knows what output
	labelled := announcesOutput(leadIn) && len(strings.Join(leadIn, "")) <= longestAnnouncement || b.Language == "output"
	for _, l := range b.Lines {
		text := strings.TrimSpace(l.Text)
		labelled = labelled || found.lines == nil && text != "" && labelLength(text) == len(text)
		if text != "" && (!isAside(text) || isInfoHeading(text)) {
			found.lines = append(found.lines, l)
		}
	}
	switch {
	case found.lines == nil:
		return output{}
	case isShaped(found.lines[0].Text) && (labelled || leadIn == nil):
	case labelled && !isOtherLanguage(b.Language):
		if len(found.lines) > 1 || !isToken(strings.TrimSpace(found.lines[0].Text)) {
			found.certainty = Possible
		}
	case reply.Recognize(found.lines[0].Text) == reply.Certain || strings.TrimSpace(found.lines[0].Text) == "OK":
		found.certainty = Possible
	default:
		return output{}
	}
	return found
}

// announcesOutput reports whether prose says that the reply follows, with no "if" to it.
func announcesOutput(leadIn []string) bool {
	if len(leadIn) == 0 {
		return false
	}
	text := " " + strings.ToLower(leadIn[len(leadIn)-1])
	return (containsAny(text, outputWords...) || containsAny(text, "you should see", "you will see", "you'll see", "you get", "you'll get", "responds", "replies")) &&
		!containsAny(text, " if ", " otherwise", " similar", " like ", " might ", " may ", " could ", " would ", "如果", "类似", "否则")
}

// takeOutput deals output to the steps that end a block and show no reply.
func (r *reader) takeOutput(steps []Step, block *document.Block, found output, lead string) {
	awaits := func(s *Step) bool {
		return len(s.Shown) == 0 && s.Action == Send && !s.Hidden() && !s.Redirected && usageOf(s) < leastUsage(lead)
	}
	waiting := len(steps)
	for waiting > 0 && awaits(&steps[waiting-1]) {
		waiting--
	}
	steps, parts := steps[waiting:], splitReplies(found.lines)
	switch last := len(steps) - 1; {
	case last < 0:
		return
	case last == 0:
		parts = [][]document.Line{found.lines}
	case len(parts) == 1: // it is the last command's, unless another could be the one that matters
		read := slices.IndexFunc(steps, func(s Step) bool { return s.Command.ReadOnly })
		if first := trimIndent(parts[0][0].Text); read != last && steps[last].Command.Name != "EXEC" {
			found.certainty = Possible
			if read >= 0 && steps[last].Command.Creates(steps[last].Args) != nil && (first[0] == '"' || reply.IsItem(first)) {
				last = read
			}
		}
		steps = steps[last : last+1]
	case len(parts) != len(steps):
		r.noteUnread(found.lines[0], "these replies cannot be paired with the commands above them")
		return
	}
	for i := range steps {
		step := &steps[i]
		first := parts[i][0].Text
		step.Block, step.End, step.Shown, step.Indent = block, &parts[i][0], parts[i], commonIndent(first, found.lines)
		step.extras().Certainty, step.Inline = found.certainty, found.inline
		step.setWant(step.Lines())
	}
}

// commonIndent is the indentation that a block of output has as a whole.
func commonIndent(first string, lines []document.Line) string {
	indent := first[:len(first)-len(trimIndent(first))]
	for _, l := range lines {
		if own := len(l.Text) - len(trimIndent(l.Text)); own < len(indent) {
			indent = l.Text[:own]
		}
	}
	return indent
}

// splitReplies cuts lines where one reply ends and the next begins.
func splitReplies(lines []document.Line) (parts [][]document.Line) {
	from := 0
	for i := 1; i <= len(lines); i++ {
		if i < len(lines) && reply.IsItem(lines[from].Text) {
			startsList := strings.HasPrefix(trimIndent(lines[i].Text), "1)") && strings.IndexByte(lines[i].Text, ')') <= strings.IndexByte(lines[from].Text, ')')+1
			if reply.IsElision(lines[i].Text) || reply.IsItem(lines[i].Text) && !startsList {
				continue
			}
		}
		parts, from = append(parts, lines[from:i]), i
	}
	return parts
}
