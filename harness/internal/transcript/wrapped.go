package transcript

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// readCommand reads the command at a prompt, with the lines that it was
// wrapped onto: by a backslash, inside quotes or by indentation alone.
func (b *blockReader) readCommand(p prompt) commandLine {
	text := p.typed
	if p.noBreak { // then the page has them in place of every space
		text = strings.ReplaceAll(text, noBreakSpace, " ")
	}
	b.at++
	rules := splitRules{remarks: !b.showsRejection(), curlyQuotes: b.curlsQuotes(), arrows: !b.more() || reply.Recognize(b.line().Text) == reply.Unshaped}
	if !b.more() {
		return splitLine(text, rules)
	}
	if strings.HasSuffix(text, `\`) {
		text = b.joinBackslashes(text)
	}
	line := splitLine(text, rules)
	if line.unclosed {
		line = b.closeQuote(p, line, rules)
	}
	if end := max(b.endOfIndented(p, line), b.endOfClauses(line)); end > b.at {
		parts := []string{line.text}
		for ; b.at < end; b.at++ {
			parts = append(parts, strings.TrimSuffix(withoutRemark(strings.TrimSpace(b.line().Text)), `\`))
		}
		line = splitLine(strings.Join(parts, " "), rules)
	}
	return line
}

// withoutRemark drops the plainest kind of remark from the middle of a wrapped command.
func withoutRemark(text string) string {
	if before, _, ok := strings.Cut(text, " # "); ok && !splitLine(before, splitRules{}).invalid {
		return before
	}
	return text
}

func (b *blockReader) curlsQuotes() bool { return b.format != document.Redis }

// showsRejection reports whether the page shows Redis refusing the line as
// typed, in which case what looks like a remark was really sent.
func (b *blockReader) showsRejection() bool {
	if !b.more() || !strings.HasPrefix(trimIndent(b.line().Text), "(error) ERR ") {
		return false
	}
	above := b.block.Lines[b.at-1].Text
	line := splitLine(b.prompts.read(above).typed, splitRules{remarks: true})
	return line.remark != "" && fits(line.args) && command.Lookup(line.args).Arity > 0 && strings.Contains(b.line().Text, "wrong number of arguments")
}

// continues reports whether the next line can be more of a command.
func (b *blockReader) continues() bool {
	return b.more() && b.prompts.read(b.line().Text).kind != redisPrompt && !isSharedCommand(b.prompts.read(b.line().Text))
}

func isSharedCommand(p prompt) bool {
	return p.kind == sharedPrompt && command.IsName(firstWord(p.typed))
}

func (b *blockReader) joinBackslashes(text string) string {
	var joined strings.Builder
	var open byte // the quote that is open, if any
	for strings.HasSuffix(text, `\`) && b.continues() && !isBlankOrReply(b.line().Text) {
		text = text[:len(text)-1]
		joined.WriteString(text)
		open = quoteOpenAfter(open, text)
		next := b.line().Text
		// Within quotes the break falls inside a word; elsewhere indentation parts two.
		if text = strings.TrimSpace(next); open == 0 && trimIndent(next) != next && !strings.HasSuffix(joined.String(), " ") {
			joined.WriteByte(' ')
		} else if open == '"' && len(text) > 2 && text[0] == 'x' && strings.Trim(text[1:3], "0123456789abcdef") == "" {
			joined.WriteByte('\\') // the backslash began an escape
		}
		b.at++
	}
	return joined.String() + text
}

func quoteOpenAfter(open byte, text string) byte {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case open != 0 && c == '\\':
			i++
		case c == open:
			open = 0
		case open == 0 && (c == '"' || c == '\''):
			open = c
		}
	}
	return open
}

func isBlankOrReply(line string) bool {
	text := trimIndent(line)
	return text == "" || reply.Recognize(text) == reply.Certain || text == "OK" || text == "QUEUED"
}

// closeQuote joins lines until the open quote closes, as for a script or a JSON
// value. If it never does, the line stays invalid.
func (b *blockReader) closeQuote(p prompt, line commandLine, rules splitRules) commandLine {
	const reach = 2000
	start, text := b.at, line.text
	for ; b.at < start+reach && len(text) < 1<<20 && b.continues(); b.at++ {
		next := strings.TrimPrefix(b.line().Text, p.indent)
		if strings.HasPrefix(trimIndent(next), InvalidArguments) || next != "" && isBlankOrReply(next) {
			break
		}
		if text += "\n" + next; !strings.ContainsAny(next, `"'`) {
			continue
		}
		if longer := splitLine(text, rules); !longer.unclosed {
			if longer.invalid {
				break
			}
			b.at++
			return longer
		}
	}
	b.at = start
	return line
}

// InvalidArguments is redis-cli's answer to a line whose quotes do not pair up.
const InvalidArguments = "Invalid argument(s)"

// endOfIndented returns where the indented lines that continue a command end.
// Such a line could also be a reply typed by hand, so it counts only if the
// command needs it, a reply follows it, or the command returns no text.
func (b *blockReader) endOfIndented(p prompt, line commandLine) int {
	end, last := b.at, b.at
	for ; end < len(b.block.Lines) && b.style == reply.Terminal; end++ {
		full := b.block.Lines[end].Text
		text := trimIndent(full)
		if len(full)-len(text) <= len(p.indent) || isBlankOrReply(text) || reply.IsItem(text) || isComment(text) || reply.IsElision(text) ||
			b.prompts.read(full).kind != noPrompt || isErrorCode(firstWord(text)) || startsWithArrow(text) || labelLength(text) > 0 {
			break
		}
		if reply.Recognize(text) == reply.Unshaped && strings.Contains(text, " ") {
			last = end + 1
		}
	}
	if end == b.at || line.invalid {
		return b.at
	}
	c := command.Lookup(line.args)
	answered := end < len(b.block.Lines) && reply.Recognize(b.block.Lines[end].Text) > reply.Unshaped
	switch {
	case c.PrintsRaw, c.Arity == len(line.args):
		return b.at
	case answered, c.Lacks(len(line.args)) && end == b.at+1:
		return end
	case c.Writes || c.Group == "" || c.Lacks(len(line.args)):
		if c.Repeats == 0 && c.Group != "" && !c.Lacks(len(line.args)) && !startsWithOption(c, b.line().Text) {
			return b.at
		}
		return max(last, b.at)
	}
	return b.at
}

// endOfClauses returns where a module's command ends, if it goes on without
// indentation: each further line must hold one of its keywords, or a value that it needs.
func (b *blockReader) endOfClauses(line commandLine) int {
	c, end := command.Lookup(line.args), b.at
	if c.Module == "" || line.invalid || b.style != reply.Terminal {
		return end
	}
	isKeyword := func(word string) bool {
		is, _ := c.IsOption(word)
		return is && isUpper(word)
	}
	for lacks := c.Lacks(len(line.args)); end < len(b.block.Lines); end, lacks = end+1, false {
		full := b.block.Lines[end].Text
		text := strings.TrimSpace(full)
		words := strings.Fields(text)
		if text == "" || b.prompts.read(full).kind != noPrompt || isComment(text) || command.IsName(words[0]) && !isKeyword(words[0]) {
			break
		}
		answered := end+1 < len(b.block.Lines) && reply.Recognize(b.block.Lines[end+1].Text) > reply.Unshaped
		isValue := lacks && c.Writes && answered && strings.ContainsAny(text[:1], `"'`)
		isClause := reply.Recognize(text) == reply.Unshaped && !isErrorCode(words[0]) || isKeyword(words[0])
		if !isValue && (!isClause || len(words) == 1 && !c.Writes || !slices.ContainsFunc(words, isKeyword) || readsAsEnglish(text)) {
			break
		}
	}
	return end
}

func startsWithOption(c *command.Command, line string) bool {
	is, _ := c.IsOption(firstWord(trimIndent(line)))
	return is
}
