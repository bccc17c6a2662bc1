package document

import (
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// blockParser leaves inline markup alone: only the block structure matters.
var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers( // in the order of parser.NewCommonMark
			util.Prioritized(parser.NewSetextHeadingParser(), 1),
			util.Prioritized(parser.NewThematicBreakParser(), 2),
			util.Prioritized(parser.NewListParser(), 3),
			util.Prioritized(parser.NewListItemParser(), 4),
			util.Prioritized(parser.NewCodeBlockParser(), 5),
			util.Prioritized(parser.NewATXHeadingParser(), 6),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 7),
			util.Prioritized(parser.NewBlockquoteParser(), 8),
			util.Prioritized(parser.NewHTMLBlockParser(), 9),
			util.Prioritized(parser.NewParagraphParser(), 10),
		),
		parser.WithParagraphTransformers(util.Prioritized[parser.ParagraphTransformer](emptier{}, 0)),
	)
})

// emptier drops a paragraph's text, which goldmark would go on to scan for inline markup.
type emptier struct{}

func (emptier) Transform(paragraph *ast.Paragraph, _ text.Reader, _ parser.Context) {
	paragraph.SetSource(nil)
}

func (s *scanner) markdown() error {
	lines := s.lines()
	if at := slices.IndexFunc(lines, nestsTooDeeply); at >= 0 {
		return Errorf(at+1, "quotes and lists nest more than %d deep", MaxNesting)
	}
	masked := []byte(s.source)
	fenceShortcodes(lines, masked)
	next := 0 // the first line not yet in a block
	return ast.Walk(blockParser().Parse(masked), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		code, isCode := node.(*ast.CodeBlock)
		switch {
		case node.Kind() == ast.KindDocument && !entering:
			s.loose(lines[next:])
		case entering && isCode && len(code.Value.Segments()) > 0:
			segments, isFenced := code.Value.Segments(), code.CodeBlockKind == ast.CodeBlockKindFenced
			first := lineIndex(lines, segments[0].Start)
			end := min(first+len(segments), len(lines))
			if first < next || !isFenced && insideMarkup(lines[next:first]) {
				break
			}
			block := Block{Kind: Code, Lines: lines[first:end]}
			if isFenced {
				tag, _ := code.Language(masked)
				block.Language = language(tag)
				first = max(next, first-1)
				if end < len(lines) && strings.Trim(lines[end].Text, "> \t`~") == "" {
					end++
				}
			}
			s.loose(lines[next:first])
			s.markdownCode(block, segments)
			next = end
		}
		return ast.WalkContinue, nil
	})
}

func (s *scanner) markdownCode(block Block, segments []text.Segment) {
	for i, l := range block.Lines {
		block.Lines[i] = l.cut(max(0, min(segments[i].Start-int(l.start), len(l.Text))))
	}
	wrapsMarkup := func(l Line) bool {
		fence, _ := fenceOf(l)
		return strings.HasPrefix(fence, "`") || fence == shortcodeFence
	}
	if slices.ContainsFunc(block.Lines, wrapsMarkup) {
		s.loose(block.Lines)
	} else {
		s.add(block)
	}
}

// insideMarkup reports whether lines leave a <pre> or an MDX comment open, so
// that what is indented after them is not a block of its own.
func insideMarkup(lines []Line) bool {
	for _, l := range slices.Backward(lines[max(0, len(lines)-200):]) {
		switch text := trimIndent(l.Text); {
		case strings.Contains(text, "</pre>"), strings.Contains(text, "*/}"):
			return false
		case strings.HasPrefix(text, "<") && startsPre(text), strings.HasPrefix(text, "{/*"):
			return true
		}
	}
	return false
}

func lineIndex(lines []Line, offset int) int {
	return sort.Search(len(lines), func(i int) bool { return int(lines[i].start) > offset }) - 1
}

func nestsTooDeeply(l Line) bool {
	if len(l.Text) <= MaxNesting {
		return false
	}
	markers := l.Text[:len(l.Text)-len(strings.TrimLeft(l.Text, "> \t-*+0123456789.)"))]
	const widestLevel = 4
	indentedItem := indentOf(l) > widestLevel*MaxNesting && strings.ContainsAny(markers, "-*+.") && strings.HasSuffix(markers, " ")
	return indentedItem || strings.Count(markers, ">") > MaxNesting || len(markers) < len(l.Text) && len(strings.Fields(markers)) > 2*MaxNesting
}

// shortcodeFence is no longer than the shortest tag that it replaces.
const shortcodeFence = "~~~~~~~"

// fenceShortcodes turns the tags of site generators' code shortcodes into
// fences of the same length, so that their prompts are not read as quotes.
func fenceShortcodes(lines []Line, source []byte) {
	opened := map[string]int{}
	for i, l := range lines {
		name, closes := shortcodeOf(l)
		first, isOpen := opened[name]
		switch {
		case !holdsCode(name):
		case !closes:
			opened[name] = i
		case isOpen:
			for _, at := range []int{first, i} {
				tag := lines[at].cut(indentOf(lines[at]))
				lines[at].Text = lines[at].Text[:indentOf(lines[at])] + shortcodeFence + strings.Repeat(" ", len(tag.Text)-len(shortcodeFence))
				copy(source[lines[at].start:], lines[at].Text)
			}
			clear(opened)
		}
	}
}

// shortcodeOf reads a line such as {{< name >}}, {{% /name %}} or {% endname %}.
func shortcodeOf(l Line) (name string, closes bool) {
	tag := trimIndent(l.Text)
	if len(tag) < len(shortcodeFence) || !strings.HasPrefix(tag, "{{<") && !strings.HasPrefix(tag, "{{%") && !strings.HasPrefix(tag, "{%") {
		return "", false
	}
	tag, closes = strings.CutPrefix(strings.TrimLeft(tag, "{<%- "), "/")
	if !closes {
		tag, closes = strings.CutPrefix(tag, "end")
	}
	tag = trimIndent(tag)
	if end := strings.IndexAny(tag, " \t>%"); end >= 0 {
		tag = tag[:end]
	}
	return strings.ToLower(tag), closes
}

func holdsCode(name string) bool {
	return name != "" && slices.ContainsFunc([]string{"highlight", "code", "cli", "example", "terminal", "console", "shell"}, func(word string) bool {
		return strings.Contains(name, word) && !strings.Contains(name, "tabs")
	})
}
