package report

import (
	"html"
	"io"
	"strings"
	"unicode"
)

// A markup writes XML or HTML. Templates are too slow for a report with a
// hundred thousand checks.
type markup struct{ w io.StringWriter }

// raw writes trusted markup.
func (m markup) raw(text string) { _, _ = m.w.WriteString(text) }

// put writes a trusted pattern, with each $ replaced by the next value as text.
// A $ may stand in element content or within a double-quoted attribute.
func (m markup) put(pattern string, values ...string) {
	for _, value := range values {
		before, after, _ := strings.Cut(pattern, "$")
		m.raw(before)
		m.raw(html.EscapeString(escape(strings.ReplaceAll(value, "\r\n", "\n"), unfitForMarkup)))
		pattern = after
	}
	m.raw(pattern)
}

// unfitForMarkup covers what XML 1.0 forbids even as a character reference.
func unfitForMarkup(r rune) bool {
	return r != '\n' && r != '\t' && isControl(r) || unicode.Is(unicode.Noncharacter_Code_Point, r)
}
