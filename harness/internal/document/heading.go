package document

import (
	"regexp"
	"strings"
)

// Headings returns the lines that title the document's sections, in order.
func (d *Document) Headings() (headings []Line) {
	for _, b := range d.Blocks {
		if b.isHeading {
			headings = append(headings, b.Lines[0])
		}
		for i := 0; b.Kind == Prose && !b.tagged && i < len(b.Lines); i++ {
			if d.isMarkedHeading(b.Lines, i) || d.servesAsHeading(b.Lines[i]) || i+1 < len(b.Lines) && d.underlines(b.Lines[i+1].Text, b.Lines[i].Text) {
				headings = append(headings, b.Lines[i])
			}
		}
	}
	return headings
}

func (d *Document) isMarkedHeading(lines []Line, i int) bool {
	text := lines[i].Text
	marked := func(mark string) bool {
		title := strings.TrimLeft(text, mark)
		return len(title) < len(text) && (strings.HasPrefix(title, " ") || len(text)-len(title) > 1 && title != "")
	}
	switch d.Format {
	case Markdown:
		text = trimIndent(text)
		return marked("#") || len(text) > 3 && strings.EqualFold(text[:2], "<h") && text[2] >= '1' && text[2] <= '6'
	case AsciiDoc:
		return marked("=") || marked("#")
	case Text: // where "#" also starts a comment on a command
		return marked("#") && (i == 0 || isBlank(lines[i-1])) && (i+1 == len(lines) || isBlank(lines[i+1]))
	default:
		return false
	}
}

// chineseOrdinal matches how notes in Chinese number their parts: "1、", "二、" or "（3）".
var chineseOrdinal = regexp.MustCompile(`^(?:[0-9一二三四五六七八九十]+、|（[0-9一二三四五六七八九十]+）)`)

// servesAsHeading recognises a short line that is all bold, or numbered as a part.
func (d *Document) servesAsHeading(l Line) bool {
	const longest = 90
	if l.Text == "" || len(l.Text) > longest || strings.ContainsAny(l.Text, `>"`) {
		return false
	}
	bold := d.Format == Markdown && d.prefixOf(l) == "**" && !strings.HasSuffix(l.Text, ":") && !strings.HasSuffix(l.Text, "：") && l.Text != "OK" && l.Text[0] != '('
	return bold || strings.ContainsAny(l.Text, "、（") && chineseOrdinal.MatchString(l.Text)
}

// underlines reports whether a line makes a heading of the one above it.
func (d *Document) underlines(line, title string) bool {
	line, marks := strings.TrimSpace(line), "=-"
	if d.Format == RST {
		marks = "=-~^\"'`#*+:._"
	}
	isRule := func(text string) bool {
		return text != "" && strings.Contains(marks, text[:1]) && strings.Trim(text, text[:1]) == ""
	}
	title = strings.TrimSpace(title)
	return len(line) >= 3 && isRule(line) && title != "" && !isRule(title)
}
