package golden

import (
	"slices"
	"strings"
	"unicode"

	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/result"
)

// A Paste is a block of a lesson that shows its lab's output.
type Paste struct {
	Block *document.Block
	// Whole is false for an excerpt.
	Whole bool
}

func (p Paste) lines() []string {
	var text strings.Builder
	for _, line := range p.Block.Lines {
		text.WriteString(line.Text + "\n")
	}
	return Lines(text.String())
}

func isDots(line string) bool {
	return strings.Trim(line, ".…[] \t") == "" && strings.ContainsAny(line, ".…")
}

// withoutDigits makes lines alike that differ only in their figures.
func withoutDigits(line string) string {
	return strings.Join(strings.FieldsFunc(line, unicode.IsDigit), "#")
}

// PasteIn says whether a block shows this output. afterCommand is true if it
// stands right under the command that prints it; any other must look like it.
func (g Golden) PasteIn(block *document.Block, afterCommand bool) (p Paste, found bool) {
	p.Block = block
	shown, alike := p.lines(), 0
	known := map[string]bool{}
	for _, line := range g.Lines {
		known[withoutDigits(line)] = line != ""
	}
	for _, line := range shown {
		if known[withoutDigits(line)] {
			alike++
		}
	}
	elided := slices.ContainsFunc(shown, isDots)
	p.Whole = !elided && (afterCommand || len(shown) >= len(g.Lines))
	return p, len(shown) > 0 && (afterCommand || 2*alike >= len(shown) && (alike > 1 || len(g.Lines) <= 2))
}

// ComparePaste gives one check for each line of a paste in that file.
func (g Golden) ComparePaste(file string, p Paste) []result.Check {
	shown := Golden{File: file, FirstLine: p.Block.Lines[0].Number, Lines: p.lines()}
	checks := shown.Compare(strings.Join(g.Lines, "\n"))
	for i := range checks {
		if check := &checks[i]; check.Status == result.Fail {
			check.Reason = "the lesson differs here from " + g.File
		}
	}
	return slices.DeleteFunc(checks, func(check result.Check) bool { return !p.Whole && (check.Title == extraTitle || isDots(check.Want)) })
}
