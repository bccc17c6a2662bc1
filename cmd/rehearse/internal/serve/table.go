package serve

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// tables reads pipe tables. goldmark's own extension package compiles its
// patterns when the program starts, which would slow every command by 2 ms.
type tables struct{}

var kindElement = ast.NewNodeKind("Element")

// An element is a block that renders as fixed tags around its content.
type element struct {
	ast.BaseBlock
	opening, closing string
}

func (*element) Kind() ast.NodeKind              { return kindElement }
func (e *element) Dump(source []byte, level int) { ast.DumpHelper(e, source, level, nil, nil) }

func renderElement(w util.BufWriter, _ []byte, n ast.Node, entering bool) (_ ast.WalkStatus, err error) {
	if e, ok := n.(*element); ok && entering {
		_, err = w.WriteString(e.opening)
	} else if ok {
		_, err = w.WriteString(e.closing)
	}
	return ast.WalkContinue, err
}

// Transform implements parser.ParagraphTransformer.
func (tables) Transform(paragraph *ast.Paragraph, reader text.Reader, _ parser.Context) {
	lines, source := paragraph.Lines(), reader.Source()
	for rule := 1; rule < lines.Len(); rule++ {
		if !isRule(lines.At(rule), source) {
			continue
		}
		table := &element{opening: `<div class="scroll" tabindex="0"><table>`, closing: "</table></div>"}
		table.AppendChild(table, tableRow(lines.At(rule-1), source, "th"))
		for i := rule + 1; i < lines.Len(); i++ {
			table.AppendChild(table, tableRow(lines.At(i), source, "td"))
		}
		parent := paragraph.Parent()
		parent.InsertAfter(parent, paragraph, table)
		if lines.SetSliced(0, rule-1); lines.Len() == 0 {
			parent.RemoveChild(parent, paragraph)
		}
		return
	}
}

// isRule recognises the line under a table's headings, such as |---|:-:|.
func isRule(line text.Segment, source []byte) bool {
	rule := line.Value(source)
	return bytes.ContainsRune(rule, '|') && bytes.ContainsRune(rule, '-') && len(bytes.Trim(rule, "|-: \t\n")) == 0
}

func tableRow(line text.Segment, source []byte, tag string) ast.Node {
	row := &element{opening: "<tr>", closing: "</tr>"}
	line = line.TrimLeftSpace(source)
	line = line.TrimRightSpace(source)
	start := line.Start
	for i := start; i <= line.Stop; i++ {
		if i < line.Stop && (source[i] != '|' || i > line.Start && source[i-1] == '\\') {
			continue
		}
		// The pipes at either end of a row enclose no cell.
		if i > line.Start && start < line.Stop {
			cell := &element{opening: "<" + tag + ">", closing: "</" + tag + ">"}
			content := text.NewSegment(start, i)
			content = content.TrimLeftSpace(source)
			cell.Lines().Append(content.TrimRightSpace(source))
			row.AppendChild(row, cell)
		}
		start = i + 1
	}
	return row
}
