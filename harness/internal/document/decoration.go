package document

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	// lineEnding matches what may follow the text of a Markdown line: a hard
	// break, or the end of the markup around its block.
	lineEnding = regexp.MustCompile("(?i)(?:<br ?/?>)?(?:\\{\\{[<%] */[\\w-]+ *[>%]\\}\\}|\\{%-? *end\\w+ *-?%\\}|`\\})?$")
	// markEscapes are those that converters write, and redis-cli never does.
	markEscapes = strings.NewReplacer(`\\`, `\\`, `\_`, "_", `\*`, "*", `\>`, ">", `\<`, "<", `\[`, "[", `\]`, "]", `\(`, "(", `\)`, ")", `\.`, ".", `\-`, "-")
)

// asRendered takes off a line of Markdown's running text what its reader does not see.
func asRendered(l Line) Line {
	l = l.shorten(len(strings.TrimRight(l.Text, " \t")))
	if strings.HasSuffix(l.Text, ">") || strings.HasSuffix(l.Text, "}") {
		const longestEnding = 40
		from := max(0, len(l.Text)-longestEnding)
		if at := from + lineEnding.FindStringIndex(l.Text[from:])[0]; at > indentOf(l) {
			l = l.shorten(at)
		}
	}
	text := trimIndent(l.Text)
	if strings.HasPrefix(text, "{`") {
		return l.cut(indentOf(l) + len("{`"))
	}
	for _, mark := range []string{"`", "**"} {
		if inner, opens := strings.CutPrefix(text, mark); opens && len(inner) > len(mark) && strings.Index(inner, mark) == len(inner)-len(mark) && inner[0] != '#' {
			if l = l.shorten(len(l.Text) - len(mark)).cut(indentOf(l) + len(mark)); mark == "`" {
				return l
			}
		}
	}
	if strings.Contains(l.Text, `\`) {
		l.Text = markEscapes.Replace(l.Text)
	}
	return l
}

// lineJoint is the markup that ends a line of running text, and must end a new one above it too.
func lineJoint(afterText string) string {
	if end := strings.IndexAny(afterText, "\r\n"); end >= 0 {
		afterText = afterText[:end]
	}
	if strings.Contains(afterText, "}") {
		return ""
	}
	return afterText
}

// dropLineNumbers takes off the numbers that a highlighter has put before a session's lines.
func (b *Block) dropLineNumbers() {
	var texts []string
	next, prompted := 0, false
	for _, l := range b.Lines {
		digits, text, _ := strings.Cut(strings.Replace(trimIndent(l.Text), "\t", " ", 1), " ")
		switch number, err := strconv.Atoi(digits); {
		case isBlank(l):
		case err != nil || next > 0 && number != next:
			return
		default:
			next, prompted = number+1, prompted || promptEndsIn(text, "> ")
		}
		texts = append(texts, text)
	}
	if b.Numbered = prompted && len(texts) > 1; b.Numbered {
		for i, text := range texts {
			b.Lines[i].Text = text
		}
	}
}
