package serve

import (
	"bytes"
	"html/template"
	"io"
	"net/url"
	"slices"
	"sort"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer"
	"github.com/yuin/goldmark/v2/renderer/html"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"github.com/rehearse/rehearse/cmd/rehearse/internal/pipetable"
	"github.com/rehearse/rehearse/harness"
)

// A markdownPage renders one document into a layout. Raw HTML in it is reduced
// to its text, and goldmark drops links that would run a script.
type markdownPage struct {
	*layout
	commands   map[int][]string
	lineStarts []int
	// loose holds, by first line, the transcripts that are not in a code block.
	loose map[int][]sourceLine
	out   bytes.Buffer
}

func (l *layout) addMarkdown(source, address string, found []harness.Transcript, commands map[int][]string) {
	page := &markdownPage{layout: l, commands: commands, loose: map[int][]sourceLine{}}
	markdown := parser.New(parser.WithAutoHeadingID(), parser.WithExtensions(pipetable.Extension{}))
	lines := numbered(source)
	page.dropFrontMatter(lines)
	body := page.join(lines)
	document := markdown.Parse(body)
	if page.liftLoose(document, lines, found) {
		body = page.join(lines)
		document = markdown.Parse(body)
	}
	page.takeTitle(document, body)
	resolveLinks(document, body, address)
	_ = html.New(
		html.WithExtensions(pipetable.Extension{}),
		html.WithNodeRenderer(ast.KindCodeBlock, leafRenderer(page.code)),
		html.WithNodeRenderer(ast.KindHTMLBlock, leafRenderer(page.rawHTML)),
	).Render(&page.out, body, document) // a buffer takes all, and no renderer here fails
	page.endPart()
}

func (p *markdownPage) join(lines []sourceLine) (body []byte) {
	p.lineStarts = p.lineStarts[:0]
	for _, line := range lines {
		p.lineStarts = append(p.lineStarts, len(body))
		body = append(append(body, line.text...), '\n')
	}
	return body
}

func (p *markdownPage) lineOf(segment text.Segment) int {
	return sort.SearchInts(p.lineStarts, segment.Start+1)
}

// dropFrontMatter blanks it, which keeps the line numbers, and takes its title.
func (p *markdownPage) dropFrontMatter(lines []sourceLine) {
	if len(lines) == 0 || lines[0].text != "---" && lines[0].text != "+++" {
		return
	}
	end := slices.IndexFunc(lines[1:], func(line sourceLine) bool { return line.text == lines[0].text })
	for i := 0; end >= 0 && i <= end+1; i++ {
		if key, value, _ := strings.Cut(strings.Replace(lines[i].text, " = ", ":", 1), ":"); key == "title" {
			p.title = strings.Trim(value, ` "'`)
		}
		lines[i].text = ""
	}
}

// liftLoose replaces each transcript that Markdown would take for prose, such
// as one in a shortcode, by a comment at which it is put back. It reports
// whether it changed a line.
func (p *markdownPage) liftLoose(document ast.Node, lines []sourceLine, found []harness.Transcript) (changed bool) {
	inCode := map[int]bool{}
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if code, ok := n.(*ast.CodeBlock); ok && entering {
			for _, segment := range code.Value.Segments() {
				inCode[p.lineOf(segment)] = true
			}
		}
		return ast.WalkContinue, nil
	})
	for _, t := range found {
		block := between(lines, t.FirstLine, t.LastLine)
		if len(block) == 0 || len(t.Commands) == 0 || inCode[t.Commands[0].Line] {
			continue
		}
		inHTML := strings.HasPrefix(block[0].text, "<") || strings.Contains(block[0].text, "&gt;")
		for i, line := range block {
			if inHTML {
				line.text = textOfHTML(line.text)
			}
			p.loose[t.FirstLine], block[i].text = append(p.loose[t.FirstLine], line), ""
		}
		block[0].text, changed = "<!-- -->", true
	}
	for i, line := range lines {
		if tag := strings.TrimSpace(line.text); !inCode[line.number] && strings.HasPrefix(tag, "{{") && strings.Index(tag, "}}") == len(tag)-2 {
			lines[i].text, changed = "", true
		}
	}
	return changed
}

func (p *markdownPage) takeTitle(document ast.Node, source []byte) {
	if heading, ok := document.FirstChild().(*ast.Heading); ok && heading.Level == 1 {
		p.title, p.titled = strings.ReplaceAll(text.NewLines(heading.Source()).Str(source), "`", ""), true
	}
}

// resolveLinks makes relative links start from the file and not from the page
// that shows it. A picture from another site becomes a link to it.
func resolveLinks(document ast.Node, source []byte, address string) {
	base, _ := url.Parse(address)
	resolve := func(destination *text.SingleLineValue) (outside bool) {
		target, err := url.Parse(destination.Value(source))
		if err != nil || target.Scheme != "" || target.Host != "" {
			return err == nil && target.Host != ""
		}
		if target.Path != "" {
			*destination = text.NewSingleLineValue(base.ResolveReference(target).String(), text.IdentityDecoder)
		}
		return false
	}
	var outside []*ast.Image
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if link, ok := n.(*ast.Link); ok && entering {
			resolve(&link.Destination)
		} else if image, ok := n.(*ast.Image); ok && entering && resolve(&image.Destination) {
			outside = append(outside, image)
		}
		return ast.WalkContinue, nil
	})
	for _, image := range outside {
		link := ast.N(ast.NewLink(image.Destination), "Picture: ")
		for image.HasChildren() {
			link.AppendChild(image.FirstChild())
		}
		image.Parent().ReplaceChild(image, link)
	}
}

// leafRenderer adapts a function that writes the whole of a node of type N.
func leafRenderer[N ast.Node](write func(util.BufWriter, []byte, N) error) html.NodeRenderer {
	return html.NodeRendererFunc(func(w io.Writer, source []byte, n ast.Node, entering bool, _ renderer.Context) (_ ast.WalkStatus, err error) {
		if entering {
			err = write(w.(util.BufWriter), source, n.(N))
		}
		return ast.WalkContinue, err
	})
}

func (p *markdownPage) code(w util.BufWriter, source []byte, block *ast.CodeBlock) error {
	var lines []sourceLine
	for _, segment := range block.Value.Segments() {
		lines = append(lines, sourceLine{p.lineOf(segment), strings.TrimSuffix(segment.Str(source), "\n")})
	}
	if slices.ContainsFunc(lines, func(line sourceLine) bool { return p.commands[line.number] != nil }) {
		return p.transcript(w, lines)
	}
	tag, _ := block.Language(source)
	_, err := w.WriteString(string(codeBlock(tag, block.Value.Str(source))))
	return err
}

func (p *markdownPage) rawHTML(w util.BufWriter, source []byte, block *ast.HTMLBlock) error {
	if words := strings.TrimSpace(textOfHTML(block.Value.Str(source))); words != "" {
		_, _ = w.WriteString("<p>" + string(escaped(words)) + "</p>")
	}
	for _, segment := range block.Value.Segments() {
		if lines := p.loose[p.lineOf(segment)]; lines != nil {
			if err := p.transcript(w, lines); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *markdownPage) transcript(w util.BufWriter, lines []sourceLine) error {
	err := w.Flush()
	p.endPart()
	p.addTranscript(lines, p.commands)
	return err
}

func (p *markdownPage) endPart() {
	p.parts = append(p.parts, part{HTML: template.HTML(p.out.String())})
	p.out.Reset()
}

// inlineMarkdown marks up the `code` in a title, a question or a hint.
func inlineMarkdown(source string) (out template.HTML) {
	pieces := strings.Split(source, "`")
	if len(pieces)%2 == 0 {
		return escaped(source)
	}
	for i, piece := range pieces {
		if i%2 == 1 {
			out += "<code>" + escaped(piece) + "</code>"
		} else {
			out += escaped(piece)
		}
	}
	return out
}
