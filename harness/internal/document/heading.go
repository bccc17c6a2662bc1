package document

import "strings"

// Headings returns the lines that title the document's sections, in order.
func (d *Document) Headings() (headings []Line) {
	for _, b := range d.Blocks {
		if b.isHeading {
			headings = append(headings, b.Lines[0])
		}
		for i := 0; b.Kind == Prose && !b.tagged && i < len(b.Lines); i++ {
			if d.isMarkedHeading(b.Lines, i) || i+1 < len(b.Lines) && d.underlines(b.Lines[i+1].Text, b.Lines[i].Text) {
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
