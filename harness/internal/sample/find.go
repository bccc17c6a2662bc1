package sample

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/config"
	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/page"
	"github.com/rehearse/rehearse/harness/internal/program"
	"github.com/rehearse/rehearse/harness/result"
)

// Mark follows the page's path in the name of a sample's case.
const Mark = " @sample "

// A Page is the client code of one file.
type Page struct {
	Name    string
	Content []byte
	Samples []*Sample
	// LeftAlone lists the samples that are not to run.
	LeftAlone []result.Omission
	// Err is why a source file or a notebook cannot be read.
	Err error

	config config.Config
	doc    *document.Document
}

// clientLanguages are those that count as client code even where no runner is named.
var clientLanguages = []string{Python, JavaScript, TypeScript, Go, "rb", "php", "java", "cs", "rs", "kt", "c", "cpp", "swift", "scala", "dart", "exs", "pl"}

func isClient(language string, settings config.Config) bool {
	return slices.Contains(clientLanguages, language) || settings.Runner(language) != nil
}

// IsNotebook reports whether a file is a Jupyter notebook.
func IsNotebook(name string) bool { return strings.EqualFold(filepath.Ext(name), ".ipynb") }

func extensionOf(name string) string { return strings.TrimPrefix(filepath.Ext(name), ".") }

func isSource(name string, settings config.Config) bool {
	_, isDocument := document.FormatOf(name)
	return !isDocument && isClient(config.Language(extensionOf(name)), settings)
}

// IsOnlyCode reports whether a file is read for samples alone: a notebook, or a
// source file for which they are turned on.
func IsOnlyCode(name string, settings config.Config) bool {
	if !isSource(name, settings) {
		return IsNotebook(name)
	}
	_, enabled := settings.RuleFor(name)
	return enabled
}

// Read finds the samples of a file. parsed is the file as a page of transcripts,
// if the caller has it so.
func Read(name string, content []byte, parsed *page.Page, settings config.Config) *Page {
	p := &Page{Name: name, Content: content, config: settings}
	_, enabled := settings.RuleFor(name)
	var pieces []piece
	switch {
	case !enabled && !mayBeCounted(content):
	case IsNotebook(name):
		pieces, p.Err = readNotebook(content)
	case isSource(name, settings):
		if p.doc, p.Err = document.Parse(document.Redis, content); p.Err == nil && len(p.doc.Blocks) > 0 { // as one block
			pieces = []piece{scriptOf(&p.doc.Blocks[0], extensionOf(name))}
		}
	default:
		if parsed == nil {
			parsed = page.ReadAlone(name, content)
		}
		if p.doc = parsed.Doc; parsed.Err == nil {
			pieces = piecesOf(parsed, settings)
		}
	}
	if p.Err != nil && !enabled {
		p.Err = nil // nobody asked for it
	}
	p.gather(pieces)
	return p
}

// mayBeCounted spares a page that has no sign of Redis or of results the search for samples to count.
func mayBeCounted(content []byte) bool {
	return slices.ContainsFunc([]string{"edis", "EDIS", ">>>", "&gt;", `\u003e`}, func(sign string) bool { return bytes.Contains(content, []byte(sign)) })
}

// WithContent returns the page as it would be with other content.
func (p *Page) WithContent(content []byte) *Page { return Read(p.Name, content, nil, p.config) }

// A piece is the code of one block or cell, in parts that each become a unit.
type piece struct {
	tag   string
	parts []part
}

type part struct {
	kind  unitKind
	lines []Line
	// saved are the results that the page shows for it, outside the code.
	saved []Claim
}

func piecesOf(parsed *page.Page, settings config.Config) (pieces []piece) {
	taken := map[*document.Block]bool{}
	for i := range parsed.Steps {
		taken[parsed.Steps[i].Block] = true
	}
	skips := false
	for i := range parsed.Doc.Blocks {
		block := &parsed.Doc.Blocks[i]
		language := config.Language(block.Tag())
		found := len(pieces)
		switch {
		case block.Kind == document.Comment:
			skips = skips || slices.ContainsFunc(block.Lines, func(l document.Line) bool { return skipDirective().MatchString(l.Text) })
			continue
		case skips && block.Kind == document.Code, taken[block] && block.Kind == document.Code:
		case isSession(block, language):
			pieces = append(pieces, sessionOf(block))
		case block.Kind == document.Code && isClient(language, settings) && !program.IsMarked(block):
			pieces = append(pieces, scriptOf(block, block.Tag()))
		}
		skips = skips && block.Kind != document.Code
		if len(pieces) > found && i > 0 && parsed.Doc.Blocks[i-1].Kind == document.Prose {
			pieces[found].follows(parsed.Doc.Blocks[i-1].Lines)
		}
	}
	return pieces
}

var (
	skipDirective = pattern(`(?i)^\s*@skip\b`)
	rstOption     = pattern(`^\s+:[\w-]+:`)
)

func scriptOf(block *document.Block, tag string) piece {
	lines := block.Lines
	for len(lines) > 0 && rstOption().MatchString(lines[0].Text) {
		lines = lines[1:]
	}
	margin := document.Margin(lines)
	code := part{kind: script}
	for _, l := range lines {
		code.lines = append(code.lines, Line{Text: l.Text[min(margin, len(l.Text)):], Number: l.Number, source: l, block: block})
	}
	return piece{tag, []part{code}}
}

// gather joins the pieces into programs, and keeps those that have to do with Redis.
func (p *Page) gather(pieces []piece) {
	if len(pieces) == 0 {
		return
	}
	isolation, enabled := p.config.RuleFor(p.Name)
	var headings []document.Line
	if isolation == config.IsolateSection && p.doc != nil {
		headings = p.doc.Headings()
	}
	type key struct {
		language string
		scope    int
	}
	var order []key
	groups := map[key][]piece{}
	for i, piece := range pieces {
		if piece.parts = slices.DeleteFunc(piece.parts, func(p part) bool { return len(p.lines) == 0 }); len(piece.parts) == 0 {
			continue
		}
		k := key{language: config.Language(piece.tag)}
		if k.scope, _ = slices.BinarySearchFunc(headings, piece.line(), func(l document.Line, n int) int { return l.Number - n }); isolation == config.IsolateBlock && !IsNotebook(p.Name) {
			k.scope = i
		}
		if groups[k] == nil {
			order = append(order, k)
		}
		groups[k] = append(groups[k], piece)
	}
	counts := map[string]int{}
	for _, k := range order {
		group, why := groups[k], "client code, which runs only under samples = true"
		usesRedis, hasMarks := mentions(group, "redis"), mentions(group, ">>>")
		if enabled {
			s := assemble(p.Name, k.language, group)
			if p.runs(s, usesRedis) {
				if counts[k.language]++; counts[k.language] > 1 {
					s.Name += fmt.Sprint(" ", counts[k.language])
				}
				p.Samples = append(p.Samples, s)
			}
		} else if (usesRedis || hasMarks) && slices.Contains(clientLanguages, k.language) {
			p.LeftAlone = append(p.LeftAlone, result.Omission{Line: group[0].line(), Samples: 1, Reason: why})
		}
	}
}

// runs reports whether there is anything to learn from a sample. One that states
// nothing can still crash, but may as well be a shell's "pip install redis".
func (p *Page) runs(s *Sample, usesRedis bool) bool {
	return slices.ContainsFunc(s.Claims, func(c Claim) bool { return c.Certainty <= Marked || c.Certainty == Labelled && (c.Prints || usesRedis) }) ||
		usesRedis && slices.Contains(clientLanguages, s.Language) && p.config.Runner(s.Tag) != nil
}

func (p piece) follows(prose []document.Line) {
	const reach = 4
	if len(p.parts) > 0 && len(p.parts[0].lines) > 0 {
		for _, l := range prose[max(0, len(prose)-reach):] {
			p.parts[0].lines[0].lead = append(p.parts[0].lines[0].lead, l.Text)
		}
	}
}

func (p piece) line() int { return p.parts[0].lines[0].Number }

func mentions(pieces []piece, word string) bool {
	for _, piece := range pieces {
		for _, part := range piece.parts {
			if slices.ContainsFunc(part.lines, func(l Line) bool { return strings.Contains(strings.ToLower(l.Text), word) }) {
				return true
			}
		}
	}
	return false
}

func assemble(file, language string, pieces []piece) *Sample {
	s := &Sample{Name: file + Mark + language, File: file, Language: language, Tag: pieces[0].tag}
	for _, piece := range pieces {
		for _, part := range piece.parts {
			u := unit{from: len(s.Lines) + 1, to: len(s.Lines) + len(part.lines), kind: part.kind}
			x := lexer{syntax: syntaxOf(language)}
			for _, l := range part.lines {
				l.lexed = x.line(l.Text, len(s.Lines)+1)
				s.Lines = append(s.Lines, l)
			}
			s.units, s.Typed = append(s.units, u), s.Typed || part.kind != script
			if part.kind != entry || len(part.saved) == 0 {
				s.findClaims(u)
			}
			for _, c := range part.saved {
				c.From, c.To, c.Whole, c.Sure = u.from, u.to, true, max(c.Sure, 1)
				if last := s.codeAbove(u.to+1, u.from); last != 0 {
					c.To, c.Title = last, s.TitleAt(last)
				}
				if at := slices.IndexFunc(s.Lines[u.from-1:], func(l Line) bool { return printing().MatchString(l.code) }); at >= 0 && part.kind == cell && !c.OfValue && !c.Raises {
					c.Title = s.TitleAt(u.from + at)
				}
				s.Claims = append(s.Claims, c)
			}
		}
	}
	return s
}
