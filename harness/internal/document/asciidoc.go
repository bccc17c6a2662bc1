package document

import (
	"slices"
	"strings"
	"unicode"
)

func (s *scanner) asciiDoc(lines []Line) {
	prose := 0
	for i := 0; i < len(lines); i++ {
		text := strings.TrimSpace(lines[i].Text)
		block, end := Block{Kind: Code}, i
		switch {
		case isDelimiter(text) && !underlinesTitle(lines, i):
			closing := strings.TrimRight(text, "abcdefghijklmnopqrstuvwxyz- ")
			if text[0] != '`' {
				closing = text
			}
			length := slices.IndexFunc(lines[i+1:], func(l Line) bool { return strings.TrimSpace(l.Text) == closing })
			if end = i + 1 + length; length < 0 {
				end = len(lines)
			}
			if block.Lines = lines[i+1 : end]; text[0] == '/' && length >= 0 {
				block.Kind = Comment
			}
			for j, l := range block.Lines {
				block.Lines[j] = withoutCallouts(l)
			}
			if i > 0 && strings.HasPrefix(lines[i-1].Text, "[source,") {
				block.Language = language(strings.Trim(lines[i-1].Text[len("[source,"):], "] "))
			}
		case strings.HasPrefix(lines[i].Text, "//"):
			block = Block{Kind: Comment, Lines: []Line{lines[i].cut(len("//"))}}
		default:
			continue
		}
		s.prose(lines[prose:i])
		s.add(block)
		prose, i = min(end+1, len(lines)), end
	}
	s.prose(lines[prose:])
}

func isDelimiter(text string) bool {
	return strings.HasPrefix(text, "```") || len(text) >= 4 && strings.Contains("-./", text[:1]) && strings.Trim(text, text[:1]) == ""
}

// underlinesTitle recognises the old two-line section title.
func underlinesTitle(lines []Line, i int) bool {
	if i == 0 || lines[i].Text[0] != '-' || isBlank(lines[i-1]) || strings.ContainsAny(lines[i-1].Text[:1], "[.+-/") {
		return false
	}
	gap := len(lines[i].Text) - len(lines[i-1].Text)
	return gap >= -1 && gap <= 1
}

// withoutCallouts drops the <1> marks that end a line.
func withoutCallouts(l Line) Line {
	for {
		text, closed := strings.CutSuffix(strings.TrimRightFunc(l.Text, unicode.IsSpace), ">")
		before, opened := strings.CutSuffix(strings.TrimRight(text, "0123456789."), "<")
		kept := strings.TrimRightFunc(before, unicode.IsSpace)
		if !closed || !opened || len(before)+1 == len(text) || len(kept) == len(before) {
			return l
		}
		l = l.shorten(len(kept))
	}
}
