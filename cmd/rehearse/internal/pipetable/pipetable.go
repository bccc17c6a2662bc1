// Package pipetable adds pipe tables to goldmark. Unlike goldmark's own, they
// scroll on a narrow page, and every row is a direct child of its table.
package pipetable

import (
	"bytes"
	"io"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer"
	"github.com/yuin/goldmark/v2/renderer/html"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// Extension is for parser.WithExtensions and html.WithExtensions.
type Extension struct{}

// A Table's children are its rows, the headings first. A row's are its cells.
type Table struct{ element }

var kindElement = ast.NewNodeKind("TableElement")

// An element is a block that renders as fixed tags around its content.
type element struct {
	ast.BaseBlock
	opening, closing string
}

func (*element) Kind() ast.NodeKind          { return kindElement }
func (e *element) Dump([]byte) *ast.NodeDump { return ast.NewNodeDump(e, nil) }

func newElement(name string) *element {
	e := &element{opening: "<" + name + ">", closing: "</" + name + ">"}
	e.Init(e)
	return e
}

func (e *element) tag(entering bool) string {
	if entering {
		return e.opening
	}
	return e.closing
}

// ParserOptions implements parser.Extension.
func (x Extension) ParserOptions(*parser.Config) []parser.Option {
	return []parser.Option{parser.WithParagraphTransformers(util.Prioritized[parser.ParagraphTransformer](x, 200))}
}

// RendererOptions implements html.Extension.
func (Extension) RendererOptions(*html.Config) []html.Option {
	return []html.Option{html.WithNodeRenderer(kindElement, html.NodeRendererFunc(render))}
}

func render(w io.Writer, _ []byte, n ast.Node, entering bool, _ renderer.Context) (_ ast.WalkStatus, err error) {
	if e, ok := n.(interface{ tag(bool) string }); ok {
		_, err = io.WriteString(w, e.tag(entering))
	}
	return ast.WalkContinue, err
}

// Transform implements parser.ParagraphTransformer.
func (Extension) Transform(paragraph *ast.Paragraph, reader text.Reader, _ parser.Context) {
	lines, source := paragraph.Source(), reader.Source()
	for rule := 1; rule < len(lines); rule++ {
		if !isRule(lines[rule], source) {
			continue
		}
		table := &Table{element{opening: `<div class="scroll" tabindex="0"><table>`, closing: "</table></div>"}}
		table.Init(table)
		table.AppendChild(tableRow(lines[rule-1], source, "th"))
		for _, line := range lines[rule+1:] {
			table.AppendChild(tableRow(line, source, "td"))
		}
		parent := paragraph.Parent()
		parent.InsertAfter(paragraph, table)
		if rule == 1 {
			parent.RemoveChild(paragraph)
		} else {
			lines[rule-2] = lines[rule-2].TrimRightSpace(source)
			paragraph.SetSource(lines[:rule-1])
		}
		return
	}
}

// isRule recognises the line under a table's headings, such as |---|:-:|.
func isRule(line text.Segment, source []byte) bool {
	rule := line.Bytes(source)
	return bytes.ContainsRune(rule, '|') && bytes.ContainsRune(rule, '-') && len(bytes.Trim(rule, "|-: \t\n")) == 0
}

func tableRow(line text.Segment, source []byte, tag string) ast.Node {
	row := newElement("tr")
	line = line.TrimLeftSpace(source)
	line = line.TrimRightSpace(source)
	start := line.Start
	for i := start; i <= line.Stop; i++ {
		if i < line.Stop && (source[i] != '|' || i > line.Start && source[i-1] == '\\') {
			continue
		}
		// The pipes at either end of a row enclose no cell.
		if i > line.Start && start < line.Stop {
			cell := newElement(tag)
			content := text.NewSegment(start, i)
			content = content.TrimLeftSpace(source)
			cell.AppendSource(content.TrimRightSpace(source))
			row.AppendChild(cell)
		}
		start = i + 1
	}
	return row
}
