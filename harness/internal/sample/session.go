package sample

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/document"
)

var (
	prompt       = pattern(`^\s*(?:>>>|In \[\d+\]:)(?: |$)`)
	continuation = pattern(`^\s*\.\.\.:?(?: |$)`)
	resultPrompt = pattern(`^Out ?\[\d+\]: ?`)
	traceback    = pattern(`^Traceback \(|^-{20,}$`)
	raised       = pattern(`^[\w.]+(?::|$)`)
)

// isSession reports whether a block shows Python's interpreter at work.
func isSession(block *document.Block, language string) bool {
	if !slices.Contains([]string{Python, "", "text", "txt", "plain", "plaintext", "console", "none", "default", "sh", "bash", "shell-session"}, language) {
		return false
	}
	for _, l := range block.Lines {
		if text := strings.TrimLeft(l.Text, " \t"); text == "" || text[0] != '>' && text[0] != 'I' {
			// In a script, a prompt is part of a docstring.
			if language == Python && strings.Contains(text, `"""`) {
				return false
			}
		} else if language == Python && prompt().MatchString(text) || document.PythonEntry().MatchString(text) {
			return true
		}
	}
	return false
}

func sessionOf(block *document.Block) piece {
	session := piece{tag: Python}
	for lines := block.Lines; len(lines) > 0; {
		mark := prompt().FindString(lines[0].Text)
		if mark == "" {
			lines = lines[1:]
			continue
		}
		margin, code := document.Margin(lines[:1]), part{kind: entry}
		for mark != "" {
			code.lines = append(code.lines, Line{Text: lines[0].Text[len(mark):], Number: lines[0].Number, source: lines[0], block: block})
			if lines, mark = lines[1:], ""; len(lines) > 0 {
				mark = continuation().FindString(lines[0].Text)
			}
		}
		// As for doctest, a blank line ends the output.
		end := slices.IndexFunc(lines, func(l document.Line) bool { return strings.TrimSpace(l.Text) == "" || prompt().MatchString(l.Text) })
		if end < 0 {
			end = len(lines)
		}
		if shown := lines[:end]; len(shown) > 0 && !strings.HasPrefix(strings.TrimSpace(shown[0].Text), "# ") {
			code.saved = []Claim{shownBy(block, shown, margin)}
		}
		session.parts, lines = append(session.parts, code), lines[end:]
	}
	return session
}

func shownBy(block *document.Block, shown []document.Line, margin int) Claim {
	c := Claim{Line: shown[0].Number, Certainty: Saved, place: place{block: block, shown: shown, column: margin}}
	for _, l := range shown {
		text := l.Text[min(margin, document.Margin([]document.Line{l})):]
		if text = text[len(resultPrompt().FindString(text)):]; text != "<BLANKLINE>" {
			c.Stated = append(c.Stated, text)
		}
	}
	if at := slices.IndexFunc(c.Stated, traceback().MatchString); at >= 0 {
		// Only the exception counts: the frames above it are the author's.
		last := at
		for i := at + 1; i < len(c.Stated); i++ {
			if raised().MatchString(c.Stated[i]) && c.Stated[i] != "..." {
				last = i
			}
		}
		c.Stated, c.Raises, c.place = c.Stated[last:], true, place{}
	}
	c.Sure = len(c.Stated)
	for c.Sure > 1 && strings.HasPrefix(c.Stated[c.Sure-1], "# ") {
		c.Sure--
	}
	c.Raises = c.Raises || len(c.Stated) > 0 && namesAnError().MatchString(c.Stated[0])
	if len(c.Stated) == 0 {
		c.Stated = []string{""}
	}
	return c
}
