package report

import (
	"io"
	"strings"

	"github.com/rehearse/rehearse/harness/result"
)

// A style is the parameters of an SGR escape sequence.
type style string

const (
	bold    style = "1"
	dim     style = "2"
	red     style = "31"
	green   style = "32"
	yellow  style = "33"
	cyan    style = "36"
	boldRed style = "1;31"
)

func (v verdict) style() style {
	switch v {
	case failed, broken:
		return boldRed
	case unverified, audited:
		return yellow
	case passed, ran:
		return green
	case known, tolerated:
		return cyan
	default:
		return dim
	}
}

// A printer writes lines of plain text. Its callers make the parts safe.
type printer struct {
	// class is set for the grades of several workspaces.
	class bool
	w     io.StringWriter
	Options
	// inParagraph is set while the last line written has text.
	inParagraph bool
}

func (p *printer) paint(s style, text string) string {
	if !p.Color || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

func (p *printer) line(parts ...string) {
	_, _ = p.w.WriteString(disarm(strings.TrimRight(strings.Join(parts, ""), " ")))
	_, _ = p.w.WriteString("\n")
	p.inParagraph = len(parts) > 0
}

// gap leaves a blank line, unless one is there or nothing is.
func (p *printer) gap() {
	if p.inParagraph {
		p.line()
	}
}

func (p *printer) heading(text string) {
	p.gap()
	p.line(p.paint(bold, text))
}

const (
	labelColumns  = len("documented")
	titleColumns  = 160
	remarkColumns = 1000
	proseColumns  = 80 - len("    documented | ")
	remarkLines   = 40
	knockOnsShown = 5
)

// row writes one line of a labelled block.
func (p *printer) row(label string, parts ...string) {
	p.line("    ", p.paint(dim, pad(label, labelColumns)+" | "), strings.Join(parts, ""))
}

func (p *printer) block(label, text string) {
	lines := splitLines(text)
	for i, line := range lines {
		if i == remarkLines && !p.Verbose {
			p.row("", p.paint(dim, ellipsis+" "+count(len(lines)-i, "more line")))
			return
		}
		p.row(label, oneLine(head(strings.ReplaceAll(line, "\t", "    "), remarkColumns)))
		label = ""
	}
}

// hint is a block that is never cut, since it may hold lines to paste.
func (p *printer) hint(text string) {
	label := hintLabel
	for _, line := range splitLines(text) {
		p.row(label, oneLine(line))
		label = ""
	}
}

func (p *printer) badge(v verdict) string { return p.paint(v.style(), pad(string(v), len(skipped))) }

func title(c *result.Check) string { return oneLine(head(c.Title, titleColumns)) }

// headline is `file:line: status: command`, which editors can jump to.
func (p *printer) headline(c *result.Check) {
	where := oneLine(location(c))
	if where != "" {
		where = p.paint(bold, where) + ": "
	}
	p.line(where, p.paint(checkVerdict(c).style(), statusLabel(c)), ": ", title(c))
}

// explain writes all that is known about a finding, below its headline.
func (p *printer) explain(kind result.Kind, f finding) {
	if want, got, show := replyLabels(kind, f.Check); show {
		p.replies(want, got, f.Check)
	}
	for _, r := range remarks(f.Check) {
		if kind == result.Exercise {
			r.Text = Wrap(r.Text, proseColumns)
		}
		if r.Label == hintLabel {
			p.hint(r.Text)
		} else {
			p.block(r.Label, r.Text)
		}
	}
	label := "knock-on"
	for i, c := range f.KnockOns {
		if i == knockOnsShown && !p.Verbose {
			p.row("", p.paint(dim, ellipsis+" "+count(len(f.KnockOns)-i, "more step")))
			break
		}
		p.row(label, oneLine(location(c)), ": ", string(c.Status), ": ", title(c))
		label = ""
	}
}

// plainFinding is a finding as the text format shows it without colour.
func plainFinding(kind result.Kind, f finding) string {
	var text strings.Builder
	p := &printer{w: &text}
	p.headline(f.Check)
	p.explain(kind, f)
	return strings.TrimSuffix(text.String(), "\n")
}

func (p *printer) replies(wantLabel, gotLabel string, c *result.Check) {
	want, got := compare(c.Want, c.Got)
	// Between two single lines, one mark serves both.
	shared := len(want.Lines) == 1 && len(got.Lines) == 1 && want.Lines[0].Same == got.Lines[0].Same
	p.excerpt(wantLabel, want, green, !shared)
	p.excerpt(gotLabel, got, red, true)
}

func (p *printer) excerpt(label string, e excerpt, colour style, mark bool) {
	if e.Above > 0 {
		p.row(label, p.paint(dim, e.noteAbove()))
		label = ""
	}
	for _, line := range e.Lines {
		p.row(label, line.Same, p.paint(colour, line.Rest))
		label = ""
		if line.Marked && mark {
			p.row("", strings.Repeat(" ", columns(line.Same)), p.paint(colour, "^"))
		}
	}
	if e.Below > 0 {
		p.row("", p.paint(dim, e.noteBelow()))
	}
}
