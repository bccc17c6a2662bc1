package sample

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/printed"
)

// A place is where a claim's text stands: in comments, under a session's entry,
// or in a notebook. The zero value cannot be rewritten.
type place struct {
	// first is the place of the comment that starts it, and lines are those of Stated.
	first, column int
	lines         []span

	block *document.Block
	shown []document.Line

	stored storedText
}

// A span is the end of a line of code, from a column on.
type span struct{ place, column int }

// A Mend puts other text in the place of one claim's.
type Mend struct {
	Sample, Claim int
	Text          string
}

// Obstacle says why a claim cannot be given that text, or is "".
func (s *Sample) Obstacle(c *Claim, text string) string {
	lines := s.layOut(c, text)
	breaksOut := func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsGraphic(r) }
	switch {
	case strings.TrimSpace(text) == "":
		return "the code prints nothing"
	case c.place.stored.start > 0:
		return ""
	case c.place.first == 0 && c.place.shown == nil, c.place.first > 0 && (s.line(c.place.first).block == nil || s.line(c.place.first).inBlockComment):
		return "a result in this form is not rewritten"
	case !utf8.ValidString(text) || strings.ContainsFunc(text, breaksOut) || strings.Contains(text, "?>") || strings.Contains(text, `\u`) && s.Language == "java" ||
		slices.ContainsFunc(lines, func(l string) bool {
			return strings.HasSuffix(l, `\`) || strings.TrimSpace(l) == "" || document.IsFence(l)
		}):
		return "the real result would not stay inside its comment or block"
	case c.Certainty == Bare && (len(lines) > 1 || printed.FormOf(lines[0]) == printed.Bare && len(strings.Fields(text)) > 3):
		return "the comment has no mark, so the real result would not be read as one; start it with >>>"
	case slices.ContainsFunc(s.editOf(c, lines).Old, func(l document.Line) bool { return !l.Part(0, len(l.Text)).Replaceable() }):
		return "the line has markup in it"
	}
	return ""
}

// layOut keeps a value on one line if it stood on one.
func (s *Sample) layOut(c *Claim, text string) []string {
	lines := strings.Split(strings.TrimRight(text, " \t\n"), "\n")
	if c.Sure == 1 && c.Certainty != Saved && len(lines) > 1 && printed.IsOpen(lines[0]) {
		for i := range lines {
			lines[i] = strings.TrimSpace(lines[i])
		}
		return []string{strings.Join(lines, " ")}
	}
	return lines
}

func (s *Sample) editOf(c *Claim, lines []string) document.Edit {
	if shown := c.place.shown; shown != nil {
		edit := document.Edit{Block: c.place.block, After: shown[0], Old: shown[:len(shown)-len(c.Stated)+c.Sure]}
		margin := shown[0].Text[:min(c.place.column, document.Margin(shown[:1]))]
		lead := margin + resultPrompt().FindString(shown[0].Text[len(margin):])
		for _, line := range lines {
			edit.New, lead = append(edit.New, lead+line), margin
		}
		return edit
	}
	spans := c.place.lines[:c.Sure]
	first, last := s.line(spans[0].place), spans[len(spans)-1]
	edit := document.Edit{Block: first.block, After: first.source}
	for place := spans[0].place; place <= last.place; place++ {
		edit.Old = append(edit.Old, s.line(place).source)
	}
	upTo := func(at span) string {
		l := s.line(at.place)
		return l.source.Text[:len(l.source.Text)-len(l.Text)+at.column]
	}
	lead, further := upTo(spans[0]), upTo(last)
	if l := s.line(last.place); l.hasCode() { // further lines are comments of their own
		further = upTo(span{last.place, l.indent()}) + strings.TrimLeft(l.Text[len(l.code):last.column], " \t")
	}
	for _, line := range lines {
		edit.New, lead = append(edit.New, lead+line), further
	}
	return edit
}

var errUnstable = errors.New("the new result would change how the sample reads")

// Mended returns the page with the mends made. Its code and its other claims are as they were.
func (p *Page) Mended(mends []Mend) (*Page, error) {
	content, err := p.splice(mends)
	if err != nil {
		return nil, err
	}
	after := p.WithContent(content)
	if !slices.EqualFunc(p.Samples, after.Samples, func(a, b *Sample) bool {
		return len(a.Claims) == len(b.Claims) && slices.Equal(a.statements(), b.statements())
	}) {
		return nil, errUnstable
	}
	return after, nil
}

// statements returns each line of code without its comment.
func (s *Sample) statements() (code []string) {
	for i := range s.Lines {
		if l := &s.Lines[i]; l.hasCode() {
			code = append(code, l.Text[:len(l.code)], strings.Join(l.strings, "\n"))
		}
	}
	return code
}

func (p *Page) splice(mends []Mend) ([]byte, error) {
	var edits []document.Edit
	var stored []storedText
	for _, mend := range mends {
		if mend.Sample >= len(p.Samples) || mend.Claim >= len(p.Samples[mend.Sample].Claims) {
			return nil, errUnstable
		}
		s := p.Samples[mend.Sample]
		if c := &s.Claims[mend.Claim]; p.doc != nil {
			edits = append(edits, s.editOf(c, s.layOut(c, mend.Text)))
		} else {
			stored = append(stored, storedText{text: mend.Text, start: c.place.stored.start, end: c.place.stored.end})
		}
	}
	if p.doc != nil {
		return p.doc.Splice(edits)
	}
	content := p.Content
	slices.SortFunc(stored, func(a, b storedText) int { return b.start - a.start })
	for _, t := range stored {
		content = slices.Concat(content[:t.start], listLike(content[t.start:t.end], t.text), content[t.end:])
	}
	return content, nil
}

// listLike spells text as a list of lines, laid out as old is.
func listLike(old []byte, text string) []byte {
	before, after := old[1:bytes.IndexByte(old, '"')], old[bytes.LastIndexByte(old, '"')+1:]
	list, separator := []byte("["), ""
	for line := range strings.Lines(text) {
		list, _ = jsontext.AppendQuote(append(append(list, separator...), before...), line) // bad UTF-8 is replaced
		separator = ","
	}
	return append(list, after...)
}
