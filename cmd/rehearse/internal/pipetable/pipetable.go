// Package pipetable adds pipe tables to goldmark. Its own extension package
// compiles patterns when the program starts, which slows every command by 2 ms.
package pipetable

import (
	"bytes"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Extension is for goldmark.WithExtensions.
type Extension struct{}

// A Table's children are its rows, the headings first. A row's are its cells.
type Table struct{ element }

var kindElement = ast.NewNodeKind("TableElement")

// An element is a block that renders as fixed tags around its content.
type element struct {
	ast.BaseBlock
	opening, closing string
}

func (*element) Kind() ast.NodeKind              { return kindElement }
func (e *element) Dump(source []byte, level int) { ast.DumpHelper(e, source, level, nil, nil) }

func (e *element) tag(entering bool) string {
	if entering {
		return e.opening
	}
	return e.closing
}

// Extend implements goldmark.Extender.
func (x Extension) Extend(m goldmark.Markdown) {
	m.Parser().AddOptions(parser.WithParagraphTransformers(util.Prioritized(x, 200)))
	m.Renderer().AddOptions(renderer.WithNodeRenderers(util.Prioritized(x, 200)))
}

// RegisterFuncs implements renderer.NodeRenderer.
func (Extension) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(kindElement, func(w util.BufWriter, _ []byte, n ast.Node, entering bool) (_ ast.WalkStatus, err error) {
		if e, ok := n.(interface{ tag(bool) string }); ok {
			_, err = w.WriteString(e.tag(entering))
		}
		return ast.WalkContinue, err
	})
}

// Transform implements parser.ParagraphTransformer.
func (Extension) Transform(paragraph *ast.Paragraph, reader text.Reader, _ parser.Context) {
	lines, source := paragraph.Lines(), reader.Source()
	for rule := 1; rule < lines.Len(); rule++ {
		if !isRule(lines.At(rule), source) {
			continue
		}
		table := &Table{element{opening: `<div class="scroll" tabindex="0"><table>`, closing: "</table></div>"}}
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
