package sample

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

var (
	printing     = pattern(`^\s*(?:[\w$]+(?:\.|::))*(?i:p?print\w*|puts|echo|say|write(?:ln|line)?|var_dump|display)\b!?|^\s*(?:console|log|logger|logging|slog)\.\w+\(`)
	printsInside = pattern(`\b(?:print|console\.\w+|fmt\.F?[Pp]rint\w*)\s*[(),]`)
	loop         = pattern(`^\s*(?:async\s+)?(?:for|foreach|while)\b|\.(?:forEach|each)\b`)
	// plainHeader starts a block that runs whenever its line is reached.
	plainHeader = pattern(`^\s*(?:}\s*)?(?:try|finally|with|async with|do|begin|if __name__|class|public class)\b|\b(?i:main|example\w*)\s*(?:\(|=)|^\s*[;(]*\(async\b`)
	clause      = pattern(`^\s*(?:else|elif|elsif|except|catch|finally|rescue|end|done|fi)\b`)
	header      = pattern(`^\s*(?:}\s*)?(?:else\s+)?(?:if|for|while)\b.*\)$|\b(?:else|do)$`)
)

func (s *Sample) line(place int) *Line { return &s.Lines[place-1] }

// codeAbove is the last place with code that is above one and not above floor; or 0.
func (s *Sample) codeAbove(place, floor int) int {
	for place--; place >= floor; place-- {
		if s.line(place).hasCode() {
			return place
		}
	}
	return 0
}

// carriesOn reports whether the code at a place is the rest of the line above it.
func (s *Sample) carriesOn(place, floor int) bool {
	l, above := s.line(place), s.codeAbove(place, floor)
	if above == 0 || l.inString {
		return above != 0
	}
	before, own := s.line(above).code, strings.TrimSpace(l.code)
	if s.Language == Python {
		return strings.HasSuffix(before, `\`)
	}
	ends := func(marks ...string) bool {
		return slices.ContainsFunc(marks, func(mark string) bool { return strings.HasSuffix(before, mark) })
	}
	return ends(".", "=", "=>", " +", " ?", "&&", "||", `\`) || own != "" && strings.Contains(".?:+&|", own[:1]) && !strings.HasPrefix(own, "...")
}

// holdsStatements reports whether what stands directly inside a bracket is statements.
func (s *Sample) holdsStatements(b bracket) bool {
	if b.char == 0 {
		return true
	} else if b.char != '{' || s.Language == Python {
		return false
	}
	line := s.line(b.place).code
	before := strings.TrimSpace(line[:b.column])
	if s.Language == Go { // a composite literal has no space before its brace
		return before == "" || line[b.column-1] == ' '
	}
	return !notABlock().MatchString(before)
}

var notABlock = pattern(`[(,=:\[?|&]$|\b(?:return|import|export|const|let|var|type|default)$|^(?:export\s+)?(?:interface|enum)\b`)

// start is where the statement that has code at a place begins.
func (s *Sample) start(place, floor int) int {
	for {
		switch l := s.line(place); {
		case l.reopens < place:
			place = l.reopens
		case !s.holdsStatements(l.inside):
			place = l.inside.place
		case s.carriesOn(place, floor):
			place = s.codeAbove(place, floor)
		default:
			return place
		}
	}
}

// end is where the statement that has code at a place ends, or where its block starts.
func (s *Sample) end(place int, u unit) int {
	for next := place + 1; next <= u.to; next++ {
		if !s.line(next).hasCode() {
			continue
		}
		if s.holdsStatements(s.line(place).atEnd) && !s.carriesOn(next, u.from) {
			break
		}
		place = next
	}
	return place
}

// enclosing is the start of the statement whose block holds the one at a place, or 0.
func (s *Sample) enclosing(place, floor int) int {
	if inside := s.line(place).inside; inside.char != 0 {
		return inside.place
	}
	for above := s.codeAbove(place, floor); above != 0; above = s.codeAbove(above, floor) {
		if above = s.start(above, floor); s.line(above).indent() < s.line(place).indent() {
			return above
		}
	}
	return 0
}

// widen takes in the whole of the compound statement that a comment stands under.
func (s *Sample) widen(from, indent, floor int) int {
	for s.line(from).indent() > indent && s.line(from).inside.char == 0 && s.enclosing(from, floor) != 0 {
		from = s.enclosing(from, floor)
	}
	for own := s.line(from).indent(); (clause().MatchString(s.line(from).code) || s.line(from).indent() > own) && s.codeAbove(from, floor) != 0; {
		from = s.start(s.codeAbove(from, floor), floor)
	}
	return from
}

// isConditional reports whether a run can go by a statement without reaching it, for a reason other than an empty loop.
func (s *Sample) isConditional(place, floor int) bool {
	for place = s.enclosing(place, floor); place != 0; place = s.enclosing(place, floor) {
		if code := s.line(place).code; !plainHeader().MatchString(code) && !loop().MatchString(code) {
			return true
		}
	}
	return false
}

// Code returns the code between two places, without comments and the insides of strings.
func (s *Sample) Code(from, to int) string {
	var code strings.Builder
	for place := max(1, from); place <= min(to, len(s.Lines)); place++ {
		code.WriteString(s.line(place).code + "\n")
	}
	return code.String()
}

// Quotes reports whether the code between two places has a string that holds text.
func (s *Sample) Quotes(from, to int, text string) bool {
	return text != "" && slices.ContainsFunc(s.Lines[max(1, from)-1:to], func(l Line) bool {
		return slices.ContainsFunc(l.strings, func(quoted string) bool { return strings.Contains(quoted, text) })
	})
}

// Spells reports whether one of the sample's strings starts with a word, in any letter case.
func (s *Sample) Spells(word string) bool {
	return slices.ContainsFunc(s.Strings(1, len(s.Lines)), func(quoted string) bool {
		first, _, _ := strings.Cut(quoted, " ")
		return strings.EqualFold(first, word)
	})
}

// HasString reports whether text is one of the sample's strings.
func (s *Sample) HasString(text string) bool {
	return slices.ContainsFunc(s.Lines, func(l Line) bool { return slices.Contains(l.strings, text) })
}

// Strings returns the strings of the code between two places.
func (s *Sample) Strings(from, to int) (quoted []string) {
	for place := from; place <= to; place++ {
		quoted = append(quoted, s.line(place).strings...)
	}
	return quoted
}

// Labels returns the fixed words that the code between two places may print before and after a value.
func (s *Sample) Labels(from, to int) (before, after string) {
	quoted := s.Strings(from, to)
	if len(quoted) == 0 {
		return "", ""
	}
	first, last := slot().Split(quoted[0], -1), slot().Split(quoted[len(quoted)-1], -1)
	return strings.TrimSpace(strings.ReplaceAll(first[0], `\n`, "")), strings.TrimSpace(strings.ReplaceAll(last[len(last)-1], `\n`, ""))
}

var (
	slot    = pattern(`[$#]?\{[^}]*\}|%[-+#.\d]*[a-z]`)
	timeout = pattern(`^\s*@timeout\s+(\S+)`)
)

// Timeout returns the argument of the sample's @timeout comment and its line, or "".
func (s *Sample) Timeout() (limit string, line int) {
	for i := range s.Lines {
		if found := timeout().FindStringSubmatch(s.Lines[i].comment()); found != nil {
			return found[1], s.Lines[i].Number
		}
	}
	return "", 0
}
