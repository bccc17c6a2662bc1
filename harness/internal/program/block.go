package program

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// A Block is a code block that starts with an @run comment.
type Block struct {
	Name   string // of its case
	Code   *document.Block
	Line   int             // of the @run comment
	Output *document.Block // nil if the page shows none
}

// Find returns the @run blocks of a Markdown file. It finds nothing in a file
// that cannot be read: checking its transcripts says why.
func Find(name string, content []byte) (doc *document.Document, found []Block) {
	if format, _ := document.FormatOf(name); format != document.Markdown || !MayBeIn(content) {
		return nil, nil
	}
	doc, err := document.Parse(document.Markdown, content)
	if err != nil {
		return nil, nil
	}
	isTranscript := map[*document.Block]bool{}
	page, _ := transcript.Read(doc, transcript.Options{Include: includeNothing})
	for _, step := range page.Steps {
		isTranscript[step.Block] = true
	}
	awaitsOutput := false
	for i := range doc.Blocks {
		switch block := &doc.Blocks[i]; {
		case block.Kind == document.Prose && slices.ContainsFunc(block.Lines, isHeading):
			awaitsOutput = false
		case block.Kind != document.Code:
		case runLine(block) > 0:
			found = append(found, Block{Name: fmt.Sprintf("%s @run %d", name, len(found)+1), Code: block, Line: runLine(block)})
			awaitsOutput = true
		case awaitsOutput && isTranscript[block]:
			awaitsOutput = false
		case awaitsOutput && isOutputLanguage(block.Language):
			found[len(found)-1].Output, awaitsOutput = block, false
		}
	}
	return doc, found
}

// Source is the block's program. Blank lines in front make the line in a stack
// trace that of the page.
func (b Block) Source() string {
	return strings.Repeat("\n", b.Line-1) + textOf(b.Code.Lines[b.Line-b.Code.Lines[0].Number:])
}

// Shown is the text of the block's output block.
func (b Block) Shown() string { return textOf(b.Output.Lines) }

// A Directive is a comment such as "// @claim hash".
type Directive struct {
	Line           int
	Name, Argument string
}

// Directives lists the comments that a block starts with, @run included.
func (b Block) Directives() (found []Directive) {
	for _, line := range b.Code.Lines {
		if name, argument, ok := directiveOf(line); ok {
			found = append(found, Directive{line.Number, name, argument})
		} else if line.Number > b.Line {
			break
		}
	}
	return found
}

// includeNothing lets a page be read for its own blocks alone.
func includeNothing(string) ([]byte, transcript.Include, error) { return nil, nil, nil }

// MayBeIn spares most files a second parse. A NUL follows the @ in UTF-16.
func MayBeIn(content []byte) bool {
	for _, after := range bytes.Split(content, []byte("@"))[1:] {
		if bytes.EqualFold(after[:min(3, len(after))], []byte("run")) || bytes.HasPrefix(after, []byte{0}) {
			return true
		}
	}
	return false
}

// isHeading ends the search for a program's output, unless it announces it.
func isHeading(line document.Line) bool {
	title := strings.ToLower(line.Text)
	return strings.HasPrefix(title, "#") && strings.HasPrefix(strings.TrimLeft(title, "#"), " ") &&
		!strings.Contains(title, "output") && !strings.Contains(title, "result")
}

func isOutputLanguage(language string) bool {
	return slices.Contains([]string{"", "text", "txt", "plain", "plaintext", "none", "output", "stdout", "console", "log", "json"}, language)
}

// directiveOf reads a comment such as "// @claim hash".
func directiveOf(line document.Line) (name, argument string, ok bool) {
	for _, mark := range []string{"//", "#", "--"} {
		comment, isComment := strings.CutPrefix(strings.TrimSpace(line.Text), mark)
		if words := strings.Fields(comment); isComment && len(words) > 0 && strings.HasPrefix(words[0], "@") {
			return strings.ToLower(words[0][1:]), strings.Join(words[1:], " "), true
		}
	}
	return "", "", false
}

// runLine is the line of the @run comment that a block starts with, or 0.
func runLine(block *document.Block) int {
	for _, line := range block.Lines {
		if name, _, _ := directiveOf(line); name == "run" {
			return line.Number
		}
		if strings.TrimSpace(line.Text) != "" && !strings.HasPrefix(line.Text, "#!") {
			break
		}
	}
	return 0
}

func textOf(lines []document.Line) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line.Text)
		text.WriteByte('\n')
	}
	return text.String()
}
