// Package document finds where transcripts may sit in a file, and rewrites
// lines there. It knows each format's markup and nothing of Redis.
package document

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits on input, far above any real document.
const (
	MaxFileSize = 64 << 20
	MaxLines    = 4_000_000
	// MaxNesting is how deeply quotes and lists may nest.
	MaxNesting = 100
)

// Format is a markup language.
type Format uint8

// The formats.
const (
	Text Format = iota
	Redis
	Markdown
	HTML
	RST
	AsciiDoc
)

// FormatOf returns the format that a file's extension stands for. Any other
// file is plain text.
func FormatOf(name string) (format Format, known bool) {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".redis":
		return Redis, true
	case ".md", ".mdx", ".markdown", ".mdown", ".mkd", ".qmd":
		return Markdown, true
	case ".html", ".htm", ".xhtml":
		return HTML, true
	case ".rst", ".rest":
		return RST, true
	case ".adoc", ".asciidoc":
		return AsciiDoc, true
	case ".txt", ".text":
		return Text, true
	}
	return Text, false
}

// Comment spells text as a comment that a reader of the format does not see.
func (f Format) Comment(text string) string {
	switch f {
	case Redis:
		return "# " + text
	case RST:
		return ".. " + text
	case AsciiDoc:
		return "// " + text
	default:
		return "<!-- " + text + " -->"
	}
}

// Document is a file cut into blocks.
type Document struct {
	Format Format
	Blocks []Block

	raw    []byte
	source string // raw as text; spans point into it
}

// Kind says what a block is to its reader.
type Kind uint8

// The kinds of block.
const (
	Code    Kind = iota // set apart as preformatted
	Prose               // running text, into which a session may have been pasted
	Comment             // invisible
)

// Block is a run of lines of one kind.
type Block struct {
	Kind Kind
	// Language is a fence's tag, in lower case.
	Language string
	Lines    []Line
	// Numbered lines have lost the numbers that the source has, and cannot be edited.
	Numbered bool

	// highlighted is the language that an HTML class names.
	highlighted string
	// isHeading marks an HTML heading.
	isHeading bool
	// tagged lines have HTML tags between their characters.
	tagged bool
	// escaped lines spell <, > and & as entities.
	escaped bool
	// quotesEscaped is whether they spell " so too; nil until an edit asks.
	quotesEscaped *bool
	// breaksByTag is true where a line end alone starts no new line.
	breaksByTag bool
}

// Tag is the language that the block is said to be in, by a fence or by a class.
func (b *Block) Tag() string { return cmp.Or(b.Language, b.highlighted) }

// Line is one line as its reader sees it, without the markup around it.
type Line struct {
	Text   string
	Number int
	// start and end are the span of the source that Text came from.
	start, end int32
}

func lineAt(source string, number, start, end int) Line {
	return Line{Text: source[start:end], Number: number, start: int32(start), end: int32(end)}
}

// cut drops n bytes from the start of a line that has no tags or entities.
func (l Line) cut(n int) Line {
	l.Text, l.start = l.Text[n:], l.start+int32(n)
	return l
}

// shorten keeps the first n bytes of a line that has no tags or entities.
func (l Line) shorten(n int) Line {
	l.Text, l.end = l.Text[:n], l.start+int32(n)
	return l
}

// Part returns the piece of a line between two offsets of its text.
func (l Line) Part(from, to int) Line {
	if int(l.end-l.start) != len(l.Text) { // tags or entities lie between its characters
		return Line{Text: l.Text[from:to], Number: l.Number, start: nowhere, end: nowhere}
	}
	return l.shorten(to).cut(from)
}

// nowhere is the span of a part whose place in the source is not known.
const nowhere = -1

// Replaceable reports whether an edit can replace this text and nothing around it.
func (l Line) Replaceable() bool { return l.start != nowhere }

// Error is a fault in a document, at a line.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// Errorf returns an Error.
func Errorf(line int, format string, args ...any) error {
	return &Error{Line: line, Message: fmt.Sprintf(format, args...)}
}

// ErrTooLarge is returned for a file past MaxFileSize.
var ErrTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB", MaxFileSize>>20)

// Parse cuts a file into blocks.
func Parse(format Format, raw []byte) (*Document, error) {
	if len(raw) > MaxFileSize {
		return nil, ErrTooLarge
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(raw))
	if err != nil {
		return nil, err
	}
	if before, _, ok := strings.Cut(text, "\x00"); ok {
		return nil, Errorf(1+strings.Count(before, "\n"), "a NUL byte: this is not text; save the file as UTF-8")
	}
	d := &Document{Format: format, raw: raw, source: text}
	s := scanner{source: d.source, coloured: strings.Contains(d.source, "\x1b["), rendered: format == Markdown}
	if !strings.Contains(s.source, "\n") {
		s.source = strings.ReplaceAll(s.source, "\r", "\n")
	}
	if strings.Count(s.source, "\n") > MaxLines {
		return nil, Errorf(MaxLines+1, "the file is longer than the limit of %d lines", MaxLines)
	}
	switch format {
	case Redis:
		s.add(Block{Kind: Code, Lines: s.lines()})
	case Markdown:
		err = s.markdown()
	case HTML:
		s.html(0, len(s.source), 1)
	case RST:
		s.rst(s.lines())
	case AsciiDoc:
		s.asciiDoc(s.lines())
	case Text:
		s.loose(s.lines())
	}
	d.Blocks = s.blocks
	return d, err
}

// errNotUTF8 is returned for a file that can be read but not rewritten.
var errNotUTF8 = errors.New("only UTF-8 files are rewritten; save this one as UTF-8")
