package document

import (
	"slices"
	"strings"
)

// rst reads reStructuredText, where what follows "::" or a code directive is
// literal for as long as it is indented further.
func (s *scanner) rst(lines []Line) {
	prose := 0
	for i := 0; i < len(lines); i++ {
		kind, tag, starts := rstBlockAt(lines[i])
		if !starts {
			continue
		}
		end := i + 1
		for end < len(lines) && (isBlank(lines[end]) || indentOf(lines[end]) > indentOf(lines[i])) {
			end++
		}
		body := lines[i+1 : end]
		if kind == Comment {
			s.prose(lines[prose:i])
			body = append([]Line{lines[i].cut(indentOf(lines[i]) + len(".."))}, body...)
		} else {
			s.prose(lines[prose : i+1])
		}
		s.add(Block{Kind: kind, Language: tag, Lines: body})
		prose, i = end, end-1
	}
	s.prose(lines[prose:])
}

func rstBlockAt(l Line) (kind Kind, tag string, starts bool) {
	text := strings.TrimSpace(l.Text)
	markup, explicit := strings.CutPrefix(text+" ", ".. ")
	if !explicit {
		return Code, "", strings.HasSuffix(text, "::")
	}
	name, tag, isDirective := strings.Cut(markup, "::")
	if !isDirective || strings.HasPrefix(markup, "@") {
		return Comment, "", !strings.HasPrefix(markup, "[") // not a footnote
	}
	isCode := slices.Contains([]string{"code-block", "code", "sourcecode", "parsed-literal"}, strings.ToLower(strings.TrimSpace(name)))
	return Code, language(strings.TrimSpace(tag)), isCode
}
