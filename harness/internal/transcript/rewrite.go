package transcript

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// Rewrite returns the edit that makes the page show these replies for the
// step. With keepDots, what the page leaves out stays left out.
func (s *Step) Rewrite(replies []reply.Value, keepDots bool) document.Edit {
	old, lines := s.Lines(), PrintedLines(s.PrintStyle(), s.Command.PrintsRaw, replies)
	hasWords := func(line string) bool { return reply.IsElision(line) && strings.ContainsFunc(line, unicode.IsLetter) }
	if keepDots && slices.ContainsFunc(old, reply.IsElision) || slices.ContainsFunc(old, hasWords) {
		lines = elideLike(old, lines)
	}
	if s.PrintStyle() == reply.Terminal {
		lines = keepAuthorsOwn(old, lines)
	}
	for i, line := range lines {
		if i < len(old) && line == old[i] {
			lines[i] = s.Shown[i].Text
		} else if !s.Inline {
			lines[i] = s.Indent + line
		}
	}
	return document.Edit{Block: s.Block, After: *s.End, Old: s.Shown, New: lines}
}

// Obstacle returns why an edit could take more from the page than a reply, or "".
// replies is how many the command really gave.
func (s *Step) Obstacle(edit document.Edit, replies int) string {
	if s.Block.Numbered {
		return "the block's lines are numbered"
	}
	if len(s.Shown) == 0 {
		return ""
	}
	lines := s.Lines()
	_, onWire := reply.ParseWire(lines)
	switch {
	case s.Inline && (len(edit.New) > 1 || len(lines) > 1), !s.Shown[0].Replaceable():
		return "the reply shares its line with other text"
	case onWire:
		return "the reply is written as the protocol's own bytes"
	case len(s.Want) > replies && isShaped(lines[0]) && s.Action == Send && !s.Command.Listens:
		return "the page shows more replies than the command gives, so another command may be missing"
	case s.Certainty == Possible || slices.ContainsFunc(lines, s.mayHoldWords):
		return "some of the text under the command may be the author's own"
	}
	return ""
}

// misspelt matches a value with a slip in its label or its quotes, and nothing more.
var misspelt = regexp.MustCompile(`^(?:\([a-zA-Z ]{1,20}\)?(?: ?-?[\d.]+)?|"[^" ]*)$`)

// mayHoldWords reports whether a line of the reply could be, or end in, a
// sentence or a command that a rewrite would not carry over.
func (s *Step) mayHoldWords(line string) bool {
	_, value := splitItem(line)
	if s.PrintStyle() != reply.Terminal {
		value = strings.TrimSpace(line)
	}
	isError := strings.HasPrefix(value, "(error)") || isErrorCode(firstWord(value))
	switch {
	case reply.IsElision(line), isInfoHeading(value) && s.Command.PrintsRaw, s.Command.Listens, s.Style == reply.CSV, s.Style == reply.JSON:
		return false
	case isError:
		return containsAny(value, "->", "=>", " -- ", "  ") || strings.ContainsFunc(value, func(r rune) bool { return r > unicode.MaxASCII })
	case strings.HasPrefix(value, `"`), strings.HasPrefix(value, "“"), strings.HasPrefix(value, "("):
		return !reply.IsTyped(value) && !misspelt.MatchString(value)
	}
	standsAlone := !reply.IsItem(line) && (isUpper(value) && isBareCommand(value) || isHeadingWord(value) || strings.ContainsAny(value, "<>{}"))
	return !isToken(value) && !isKeyValue(value) || endsSentence(value) || standsAlone
}

// isKeyValue recognises an entry of a map, whose key may be unquoted.
func isKeyValue(text string) bool {
	key, _, paired := strings.Cut(text, " =>")
	return paired && isToken(key)
}

// AddPrompt returns the edit that puts a prompt before a bare command.
func (s *Step) AddPrompt(page *Page) document.Edit {
	at, _ := slices.BinarySearchFunc(s.Block.Lines, s.Line, func(l document.Line, number int) int { return l.Number - number })
	first := s.Block.Lines[at : at+1]
	return document.Edit{Block: s.Block, After: first[0], Old: first, New: []string{s.Indent + cmp.Or(page.Prompt, "127.0.0.1:6379> ") + trimIndent(first[0].Text)}}
}

// PrintedLines returns replies as redis-cli prints them. Unquoted text that a
// page could not hold, or would not read back, is quoted instead.
func PrintedLines(style reply.Style, isReport bool, replies []reply.Value) []string {
	lines := strings.Split(strings.TrimRight(reply.Format(style, replies...), "\r\n"), "\n")
	var prompts promptReader
	unsafe := func(line string) bool {
		line = strings.TrimSuffix(line, "\r")
		text := trimIndent(line)
		return !utf8.ValidString(line) || strings.ContainsFunc(line, func(r rune) bool { return unicode.IsControl(r) && r != '\t' }) ||
			prompts.read(line).kind != noPrompt || strings.HasPrefix(text, "```") ||
			!isReport && (isAside(text) || reply.IsElision(text) || isRuler(text) || strings.HasPrefix(text, "...."))
	}
	if slices.ContainsFunc(lines, unsafe) || strings.TrimSpace(lines[0]) == "" {
		quoted := reply.List(reply.Clone(replies)...)
		for v := range quoted.Walk() {
			if v.Kind == reply.Verbatim || v.Kind == reply.Status && (v.Text == "" || unsafe(v.Text)) {
				v.Kind = reply.Bulk
			}
		}
		lines = strings.Split(reply.Format(reply.Terminal, quoted.Items...), "\n")
	}
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \r")
	}
	return lines
}

// splitItem parts a reply line into its numbering and its value, without a remark.
func splitItem(line string) (numbering, value string) {
	value = reply.Unnumbered(line)
	numbering = strings.Join(strings.Fields(line[:len(line)-len(value)]), " ")
	return numbering, strings.TrimSpace(strings.TrimSuffix(strings.TrimRight(value, " \t"), reply.Remark(line)))
}

// sameValue reports whether an old spelling means what redis-cli now prints.
func sameValue(old, printed string) bool {
	values, err := reply.Parse([]string{old})
	return old == printed || err == nil && reply.Format(reply.Terminal, values...) == printed
}

// elideLike keeps the lines that stand where old shows lines, and old's dots.
func elideLike(old, lines []string) (kept []string) {
	next := 0
	for from := 0; from < len(old); {
		length := slices.IndexFunc(old[from:], reply.IsElision)
		start := next
		switch {
		case length < 0:
			length = len(old) - from
			start = max(next, len(lines)-length)
		case from > 0 && length > 0:
			numbering, _ := splitItem(old[from])
			start += max(0, slices.IndexFunc(lines[next:], func(line string) bool {
				other, _ := splitItem(line)
				return other == numbering
			}))
		}
		next = min(start+length, len(lines))
		kept = append(kept, lines[start:next]...)
		if from += length; from < len(old) {
			kept = append(kept, old[from])
		}
		from++
	}
	return kept
}

// keepAuthorsOwn keeps the old lines that are still right or hold a placeholder,
// and moves each remark to the line that has its value, or its place.
func keepAuthorsOwn(old, lines []string) []string {
	out, kept := slices.Clone(lines), make([]bool, len(old))
	for i := range min(len(old), len(lines)) {
		oldNumbering, oldValue := splitItem(old[i])
		numbering, value := splitItem(lines[i])
		aligned := len(old) == len(lines) || strings.Index(old[i], oldValue) == strings.Index(lines[i], value)
		if oldNumbering == numbering && aligned && (sameValue(oldValue, value) || strings.Contains(oldValue, "<@")) {
			out[i], kept[i] = old[i], true
		}
	}
	for i, line := range old {
		remark := reply.Remark(line)
		if kept[i] || remark == "" || reply.IsElision(line) {
			continue
		}
		_, oldValue := splitItem(line)
		at := slices.IndexFunc(lines, func(line string) bool {
			_, value := splitItem(line)
			return value == oldValue
		})
		if at < 0 {
			at = min(i, len(lines)-1)
		}
		out[at] += remark
	}
	return out
}
