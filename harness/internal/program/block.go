package program

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/page"
	"github.com/rehearse/rehearse/harness/result"
)

// A Block is a program that starts with an @run comment.
type Block struct {
	Name string // of its case
	// Language is as the page names it, or "".
	Language string
	Code     []document.Line
	Line     int // of the @run comment
	// Output is what the page shows it to print, in OutputBlock; nil if it shows none.
	Output      []document.Line
	OutputBlock *document.Block
	// Indent sets each line of the output off, and is no part of it.
	Indent string
	// Unread is why the program cannot be told from the rest of the page.
	Unread result.Check
}

// Find returns the @run blocks of a document. It finds nothing in a file that
// cannot be read: checking its transcripts says why.
func Find(name string, content []byte) (doc *document.Document, found []Block) {
	if format, known := document.FormatOf(name); format == document.Redis || !known || !MayBeIn(content) {
		return nil, nil
	}
	parsed := page.ReadAlone(name, content)
	if doc = parsed.Doc; doc == nil {
		return nil, nil
	}
	isTranscript := map[*document.Block]bool{}
	for _, step := range parsed.Steps {
		isTranscript[step.Block] = true
	}
	headings, awaitsOutput := doc.Headings(), false
	for i := range doc.Blocks {
		block := &doc.Blocks[i]
		for ; len(headings) > 0 && headings[0].Number < block.Lines[0].Number; headings = headings[1:] {
			awaitsOutput = awaitsOutput && announcesOutput(headings[0].Text)
		}
		switch marked := slices.IndexFunc(block.Lines, isRun); {
		case block.Kind == document.Comment:
		case block.Kind == document.Prose && marked >= 0:
			found, awaitsOutput = append(found, findInProse(block)...), false
		case block.Kind == document.Prose:
		case marked >= 0:
			found, awaitsOutput = append(found, fromCode(doc, block, marked)), true
		case awaitsOutput && isTranscript[block]:
			awaitsOutput = false
		case awaitsOutput && IsOutputLanguage(block.Tag()):
			found[len(found)-1].show(block, outputIn(doc, block), doc.Format == document.RST)
			awaitsOutput = false
		}
	}
	for i := range found {
		found[i].Name = fmt.Sprintf("%s @run %d", name, i+1)
	}
	return doc, found
}

// IsMarked reports whether a block has an @run comment.
func IsMarked(block *document.Block) bool { return slices.ContainsFunc(block.Lines, isRun) }

func fromCode(doc *document.Document, block *document.Block, marked int) Block {
	b := Block{Language: block.Tag(), Code: block.Lines[marked:], Line: block.Lines[marked].Number}
	if _, named, _ := directiveOf(b.Code[0]); b.Language == "" && (named != "" || doc.Format != document.Markdown) {
		b.Language = languageOf(b.Code, nil)
	}
	if slices.ContainsFunc(block.Lines[:marked], func(l document.Line) bool {
		text := strings.TrimSpace(l.Text)
		return text != "" && commentMark(text) == "" && (doc.Format != document.RST || text[0] != ':')
	}) {
		b.Unread = result.Check{Reason: "@run stands below code, so it is not clear where the program starts", Hint: "make it the block's first line"}
	}
	return b
}

// outputIn leaves out the blank lines that set off a block of reStructuredText.
func outputIn(doc *document.Document, block *document.Block) []document.Line {
	lines := block.Lines
	for doc.Format == document.RST && len(lines) > 1 && isBlank(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	for (doc.Format == document.RST || doc.Format == document.HTML) && len(lines) > 1 && isBlank(lines[0]) {
		lines = lines[1:]
	}
	return lines
}

func (b *Block) show(block *document.Block, lines []document.Line, indented bool) {
	if b.Output, b.OutputBlock = lines, block; indented {
		b.Indent = lines[0].Text[:document.Margin(lines)]
	}
}

// Shown is the text of the program's output on the page.
func (b Block) Shown() string { return textOf(b.Output, len(b.Indent)) }

// Source is the block's program. Blank lines in front make the line in a stack
// trace that of the page.
func (b Block) Source() string {
	return strings.Repeat("\n", b.Line-1) + textOf(b.Code, document.Margin(b.Code))
}

// A Directive is a comment such as "// @claim hash".
type Directive struct {
	Line           int
	Name, Argument string
}

// Directives lists the comments that a block starts with, @run included.
func (b Block) Directives() (found []Directive) {
	for _, line := range b.Code {
		if name, argument, ok := directiveOf(line); ok {
			found = append(found, Directive{line.Number, name, argument})
		} else if line.Number > b.Line {
			break
		}
	}
	return found
}

// MayBeIn spares most files a second parse. A NUL follows the @ in UTF-16.
func MayBeIn(content []byte) bool {
	for _, after := range bytes.Split(content, []byte("@"))[1:] {
		if bytes.EqualFold(after[:min(3, len(after))], []byte("run")) || bytes.HasPrefix(after, []byte{0}) {
			return true
		}
	}
	return false
}

// announcesOutput reports whether a heading lets the search for a program's output go on.
func announcesOutput(title string) bool {
	title = strings.ToLower(title)
	return strings.Contains(title, "output") || strings.Contains(title, "result")
}

// IsOutputLanguage reports whether a block with that tag may show what a program prints.
func IsOutputLanguage(language string) bool {
	return slices.Contains([]string{"", "text", "txt", "plain", "plaintext", "none", "output", "stdout", "console", "log", "json", "default"}, language)
}

func commentMark(text string) string {
	for _, mark := range []string{"//", "#", "--"} {
		if strings.HasPrefix(strings.TrimSpace(text), mark) {
			return mark
		}
	}
	return ""
}

// directiveOf reads a comment such as "// @claim hash".
func directiveOf(line document.Line) (name, argument string, ok bool) {
	mark := commentMark(line.Text)
	if mark == "" {
		return "", "", false
	}
	if words := strings.Fields(strings.TrimSpace(line.Text)[len(mark):]); len(words) > 0 && strings.HasPrefix(words[0], "@") {
		return strings.ToLower(words[0][1:]), strings.Join(words[1:], " "), true
	}
	return "", "", false
}

func isRun(line document.Line) bool {
	name, _, _ := directiveOf(line)
	return name == "run"
}

func isBlank(line document.Line) bool { return strings.TrimSpace(line.Text) == "" }

func textOf(lines []document.Line, margin int) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line.Text[min(margin, len(line.Text)):])
		text.WriteByte('\n')
	}
	return text.String()
}
