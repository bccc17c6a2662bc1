package document

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
)

// scanner collects the blocks of one source.
type scanner struct {
	source string
	blocks []Block
	// coloured is true if the source has terminal escape codes.
	coloured bool
	// rendered is true if running text has inline markup.
	rendered bool
}

func (s *scanner) lines() []Line {
	lines := make([]Line, 0, strings.Count(s.source, "\n")+1)
	start := 0
	for line := range strings.Lines(s.source) {
		end := len(line)
		for end > 0 && (line[end-1] == '\n' || line[end-1] == '\r') {
			end--
		}
		lines = append(lines, lineAt(s.source, len(lines)+1, start, start+end))
		start += len(line)
	}
	return lines
}

func (s *scanner) add(b Block) {
	if len(b.Lines) == 0 {
		return
	}
	// Entities that leaked out of HTML show first in the prompt.
	if !b.tagged && b.Kind == Code && slices.ContainsFunc(b.Lines, func(l Line) bool { return promptEndsIn(l.Text, "&gt;") }) {
		b.escaped = true
		for i := range b.Lines {
			b.Lines[i].Text = html.UnescapeString(b.Lines[i].Text)
		}
	}
	for i := 0; s.coloured && i < len(b.Lines); i++ { // as a captured terminal has them
		b.Lines[i].Text = ansi.Strip(b.Lines[i].Text)
	}
	if b.Kind == Code {
		b.dropLineNumbers()
	}
	s.blocks = append(s.blocks, b)
}

// promptEndsIn reports whether a line starts with something like a prompt.
func promptEndsIn(line, mark string) bool {
	line = strings.TrimPrefix(trimIndent(line), "redis ")
	at := strings.Index(line[:min(len(line), 80)], mark)
	return at >= 0 && !strings.ContainsAny(line[:at], " <>\"'")
}

func trimIndent(text string) string {
	for text != "" && (text[0] == ' ' || text[0] == '\t') {
		text = text[1:]
	}
	return text
}

func indentOf(l Line) int { return len(l.Text) - len(trimIndent(l.Text)) }

// Margin is the indentation that all the lines have, blank ones aside.
func Margin(lines []Line) int {
	margin := -1
	for _, l := range lines {
		if !isBlank(l) && (margin < 0 || indentOf(l) < margin) {
			margin = indentOf(l)
		}
	}
	return max(0, margin)
}

// IsFence reports whether a line would start or end a block of Markdown.
func IsFence(text string) bool {
	fence, _ := fenceOf(Line{Text: text})
	return fence != ""
}

func isBlank(l Line) bool { return strings.TrimSpace(l.Text) == "" }

// fenceOf returns the run of backticks or tildes that starts a line, and its tag.
func fenceOf(l Line) (fence, tag string) {
	text := trimIndent(l.Text)
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return "", ""
	}
	tag = strings.TrimLeft(text, text[:1])
	if strings.Contains(tag, "```") { // inline code
		return "", ""
	}
	return text[:len(text)-len(tag)], strings.TrimSpace(tag)
}

func language(tag string) string {
	word, _, _ := strings.Cut(tag, " ")
	return strings.ToLower(word)
}

// loose reads text that no block structure claims. It finds the fences,
// comments and <pre> elements that sit where Markdown has no place for them,
// such as inside JSX or an admonition, and leaves the rest as prose.
func (s *scanner) loose(lines []Line) {
	prose := 0
	for i := 0; i < len(lines); i++ {
		text := trimIndent(lines[i].Text)
		if text == "" || !strings.Contains("`~<{", text[:1]) {
			continue
		}
		read := s.readerFor(lines[i], text)
		if read == nil {
			continue
		}
		s.prose(lines[prose:i])
		prose = i + read(lines[i:])
		i = prose - 1
	}
	s.prose(lines[prose:])
}

// readerFor returns the function that reads the construct that l starts, if
// any, and that returns how many lines it took.
func (s *scanner) readerFor(l Line, text string) func([]Line) int {
	switch fence, _ := fenceOf(l); {
	case strings.HasPrefix(fence, "`"), fence != "" && len(fence) <= len(shortcodeFence): // a longer one is a ruler
		return s.fenced
	case strings.HasPrefix(text, "<!--"):
		return func(lines []Line) int { return s.comment(lines, "<!--", "-->") }
	case strings.HasPrefix(text, "{/*"):
		return func(lines []Line) int { return s.comment(lines, "{/*", "*/") }
	case text[0] == '<' && startsPre(text):
		return s.pre
	}
	return nil
}

func startsPre(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "<pre>") || strings.Contains(text, "<pre ")
}

func (s *scanner) fenced(lines []Line) int {
	opening, tag := fenceOf(lines[0])
	end := 1
	for ; end < len(lines); end++ {
		if fence, rest := fenceOf(lines[end]); strings.HasPrefix(fence, opening) && rest == "" {
			break
		}
	}
	s.add(Block{Kind: Code, Language: language(tag), Lines: lines[1:end]})
	return min(end+1, len(lines))
}

func (s *scanner) comment(lines []Line, opening, closing string) int {
	var body []Line
	for i, l := range lines {
		if i == 0 {
			l = l.cut(indentOf(l) + len(opening))
		}
		at := strings.Index(l.Text, closing)
		if at >= 0 {
			s.add(Block{Kind: Comment, Lines: append(body, l.shorten(at))})
			return i + 1
		}
		body = append(body, l)
	}
	// Never closed, so it hides nothing: commands after it must not be dropped.
	s.prose(lines)
	return len(lines)
}

func (s *scanner) pre(lines []Line) int {
	last := slices.IndexFunc(lines, func(l Line) bool { return strings.Contains(strings.ToLower(l.Text), "</pre>") })
	if last < 0 {
		last = len(lines) - 1
	}
	s.html(int(lines[0].start), int(lines[last].end), lines[0].Number)
	return last + 1
}

// prose adds running text. A quote's mark looks like a prompt, so it is taken
// off only where another prompt follows it.
func (s *scanner) prose(lines []Line) {
	for from := 0; from < len(lines); {
		to := from
		for to < len(lines) && strings.HasPrefix(trimIndent(lines[to].Text), ">") {
			to++
		}
		for depth := 0; depth < MaxNesting && quotesSession(lines[from:to]); depth++ {
			for i := from; i < to; i++ {
				lines[i] = unquote(lines[i])
			}
		}
		from = to + 1
	}
	for i := 0; s.rendered && i < len(lines); i++ {
		lines[i] = asRendered(lines[i])
	}
	s.add(Block{Kind: Prose, Lines: lines})
}

func unquote(l Line) Line {
	if !strings.HasPrefix(trimIndent(l.Text), ">") {
		return l
	}
	if l = l.cut(indentOf(l) + 1); strings.HasPrefix(l.Text, " ") {
		l = l.cut(1)
	}
	return l
}

// PythonEntry matches a line that was plainly typed into Python's interpreter, whose prompt is no quote's mark.
var PythonEntry = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(?:>>>|In \[\d+\]:) (?:import \w|from [\w.]+ import |[\w.]+\(|\w+ = )`)
})

func quotesSession(run []Line) bool {
	found := false
	for _, l := range run {
		if PythonEntry().MatchString(l.Text) {
			return false
		}
		inner := unquote(l).Text
		if inner == l.Text && !isBlank(l) {
			return false
		}
		found = found || promptEndsIn(inner, ">") || strings.HasPrefix(trimIndent(inner), "$ redis-cli")
	}
	return found
}
