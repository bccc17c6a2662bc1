package learn

import (
	"fmt"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"

	"github.com/rehearse/rehearse/cmd/rehearse/internal/pipetable"
	"github.com/rehearse/rehearse/harness/report"
)

// markdown sets a lesson or a task for the screen.
func (s *Screen) markdown(source []byte) []string {
	source = []byte(strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n").Replace(string(source)))
	document := parser.New(parser.WithExtensions(pipetable.Extension{})).Parse(source)
	return typesetter{s, source}.blocks(document, "", true)
}

type typesetter struct {
	screen *Screen
	source []byte
}

// blocks sets the children of a node, with lead before the very first line.
func (t typesetter) blocks(parent ast.Node, lead string, spaced bool) (lines []string) {
	predicting := false
	for node := range parent.Children() {
		// What follows a lesson's questions gives their answers away.
		if node.Kind() == ast.KindHeading {
			if predicting {
				lines = append(lines, pause)
			}
			predicting = strings.EqualFold(t.inline(node), "Predict")
		}
		block := t.block(node, lead)
		if len(block) == 0 {
			continue
		}
		if spaced && len(lines) > 0 {
			lines = append(lines, "")
		}
		lines, lead = append(lines, block...), strings.Repeat(" ", len(lead))
	}
	return lines
}

func (t typesetter) block(node ast.Node, lead string) (lines []string) {
	switch node := node.(type) {
	case *ast.Heading:
		return t.screen.fold(bold, lead, strings.Repeat("#", node.Level)+" "+t.inline(node))
	case *ast.Paragraph:
		return t.screen.fold(plain, lead, t.inline(node))
	case *ast.CodeBlock:
		for line := range strings.Lines(node.Value.Str(t.source)) {
			// A directive speaks to the checker, not to the student.
			if !strings.HasPrefix(line, "# @") {
				lines = append(lines, t.foldCode(codeLine(strings.Repeat(" ", len(lead)), line))...)
			}
		}
	case *ast.List:
		for number, item := node.Start, node.FirstChild(); item != nil; number, item = number+1, item.NextSibling() {
			marker := "- "
			if node.IsOrdered() {
				marker = fmt.Sprintf("%d. ", number)
			}
			lines, lead = append(lines, t.blocks(item, lead+marker, false)...), strings.Repeat(" ", len(lead))
		}
	case *ast.Blockquote:
		return t.blocks(node, lead+"  ", true)
	case *pipetable.Table:
		return t.records(node, lead)
	}
	return lines
}

func codeLine(indent, line string) string {
	return strings.TrimRight(indent+"  "+strings.ReplaceAll(report.Safe(strings.TrimRight(line, "\r\n")), "\t", "  "), " ")
}

// foldCode continues a line that is too wide on further, indented lines.
func (t typesetter) foldCode(line string) []string {
	first, rest, folded := strings.Cut(report.Wrap(line, t.screen.columns()), "\n")
	if !folded {
		return []string{line}
	}
	return append([]string{strings.TrimRight(first, " ")}, t.screen.fold(plain, "      ", strings.ReplaceAll(rest, "\n", ""))...)
}

// records sets a table row by row, which fits any width.
func (t typesetter) records(node *pipetable.Table, lead string) (lines []string) {
	header := node.FirstChild()
	for row := header.NextSibling(); row != nil; row = row.NextSibling() {
		lines = append(lines, t.screen.fold(bold, lead+"- ", t.inline(row.FirstChild()))...)
		for name, cell := header.FirstChild().NextSibling(), row.FirstChild().NextSibling(); name != nil && cell != nil; name, cell = name.NextSibling(), cell.NextSibling() {
			lines = append(lines, t.screen.fold(plain, lead+"    ", t.inline(name)+": "+t.inline(cell))...)
		}
	}
	return lines
}

// inline returns the words of a block on one line. Only code keeps its marks.
func (t typesetter) inline(parent ast.Node) string {
	var words strings.Builder
	for node := range parent.Children() {
		switch node := node.(type) {
		case *ast.Text:
			words.WriteString(strings.ReplaceAll(node.Value.Value(t.source), "\n", " "))
			if node.SoftLineBreak() || node.HardLineBreak() {
				words.WriteByte(' ')
			}
		case *ast.CodeSpan:
			code := node.Value.Value(t.source)
			if len(code) < t.screen.columns()/2 {
				code = strings.ReplaceAll(code, " ", noBreak)
			}
			words.WriteString("`" + code + "`")
		case *ast.AutoLink:
			words.WriteString(node.Label.Value(t.source))
		default:
			words.WriteString(t.inline(node))
		}
	}
	return words.String()
}
