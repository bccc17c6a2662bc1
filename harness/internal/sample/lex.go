package sample

import (
	"slices"
	"strings"
)

// syntax is as much of a language as it takes to tell code from strings and comments.
type syntax struct {
	comments []string
	// long are the quotes of strings that may span lines.
	long                                   []string
	blockComments, stringComments, regexps bool
	// rawLong means that a backslash is nothing special in a long string.
	rawLong bool
}

func syntaxOf(language string) syntax {
	switch language {
	case Python:
		return syntax{comments: []string{"#"}, long: []string{`"""`, `'''`}, stringComments: true}
	case JavaScript, TypeScript:
		return syntax{comments: []string{"//"}, long: []string{"`"}, blockComments: true, regexps: true}
	case Go:
		return syntax{comments: []string{"//"}, long: []string{"`"}, blockComments: true, rawLong: true}
	case "lua", "sql", "hs":
		return syntax{comments: []string{"--"}}
	case "java", "cs", "rs", "kt", "c", "cpp", "swift", "scala", "dart":
		return syntax{comments: []string{"//"}, long: []string{`"""`}, blockComments: true}
	}
	return syntax{comments: []string{" #", " //"}, blockComments: language == "php"} // "$#a" and "a//b" are code
}

// lexed is what a line is made of.
type lexed struct {
	// code is Text up to any comment at its end, with blanks for what is inside strings.
	code string
	// commentAt is where the text of that comment starts, after its mark; 0 if there is none.
	commentAt, commentEnd int
	inBlockComment        bool
	// inString is true if the line starts inside a string.
	inString bool
	// inside is the innermost bracket that is open at its start, and atEnd at its end.
	inside, atEnd bracket
	// reopens is the earliest place whose bracket it closes, or its own.
	reopens int
	strings []string
}

type bracket struct {
	char          byte
	place, column int
}

func (l *Line) comment() string { return l.Text[l.commentAt:l.commentEnd] }

func (l *Line) hasCode() bool { return l.inString || strings.TrimSpace(l.code) != "" }

func (l *Line) indent() int { return len(l.Text) - len(strings.TrimLeft(l.Text, " \t")) }

type lexer struct {
	syntax
	open  []bracket
	quote string // of the long string that is open
	// commentEnd closes the block comment that is open.
	commentEnd string
	afterCall  bool
}

// opensComment returns the marks of a block comment that starts at a column, if one does.
// Python's is a string that stands alone under a call, and so is no docstring.
func (x *lexer) opensComment(text string, at int) (start, end string) {
	if x.quote == "" && x.blockComments && strings.HasPrefix(text[at:], "/*") {
		return "/*", "*/"
	}
	if x.quote == "" && x.stringComments && x.afterCall && len(x.open) == 0 && slices.Contains(x.long, text[at:min(at+3, len(text))]) && strings.TrimSpace(text[:at]) == "" {
		return text[at : at+3], text[at : at+3]
	}
	return "", ""
}

func (x *lexer) innermost() bracket {
	if len(x.open) == 0 {
		return bracket{}
	}
	return x.open[len(x.open)-1]
}

// line reads the next line, which stands at that place.
func (x *lexer) line(text string, place int) lexed {
	out := lexed{inString: x.quote != "", inside: x.innermost(), reopens: place}
	code := []byte(text)
	blank := func(from, to int) { copy(code[from:to], strings.Repeat(" ", to-from)) }
	for at := 0; at < len(code); {
		rest := text[at:]
		start, end := "", x.commentEnd
		if end == "" {
			start, end = x.opensComment(text, at)
		}
		switch long := slices.IndexFunc(x.long, func(quote string) bool { return strings.HasPrefix(rest, quote) }); {
		case end != "":
			from := at + len(start)
			body, after, closed := strings.Cut(text[from:], end)
			if x.commentEnd = end; closed {
				x.commentEnd = ""
			}
			if strings.TrimSpace(after) == "" {
				code, out.commentAt, out.commentEnd, out.inBlockComment = code[:at], from, from+len(body), true
			} else {
				blank(at, len(text)-len(after))
			}
			at = len(text) - len(after)
		case x.quote != "":
			end := closingQuote(rest, x.quote, x.rawLong)
			if end < 0 {
				end = len(rest)
			}
			out.strings = append(out.strings, rest[:end])
			if blank(at, at+end); end < len(rest) {
				at, x.quote = at+len(x.quote), ""
			}
			at += end
		case long >= 0:
			x.quote = x.long[long]
			at += len(x.quote)
		case x.commentMark(text, at) > 0:
			code, out.commentAt, out.commentEnd = code[:at], at+x.commentMark(text, at), len(text)
		case rest[0] == '"', rest[0] == '\'', rest[0] == '/' && x.regexps && startsRegexp(code[:at]):
			if end := closingQuote(rest[1:], rest[:1], false); end >= 0 {
				out.strings = append(out.strings, rest[1:1+end])
				blank(at+1, at+1+end)
				at += end + 1
			}
			at++
		default:
			if strings.Contains("([{", rest[:1]) {
				x.open = append(x.open, bracket{rest[0], place, at})
			} else if strings.Contains(")]}", rest[:1]) && len(x.open) > 0 {
				out.reopens, x.open = min(out.reopens, x.innermost().place), x.open[:len(x.open)-1]
			}
			at++
		}
	}
	if x.commentEnd != "" && text == "" {
		out.inBlockComment = true
	}
	out.code, out.atEnd = strings.TrimRight(string(code), " \t"), x.innermost()
	if strings.TrimSpace(out.code) != "" {
		x.afterCall = strings.HasSuffix(out.code, ")")
	}
	return out
}

// commentMark is the length of the mark that starts a comment there, or 0. A
// space before a mark also stands for the start of the line.
func (x *lexer) commentMark(text string, at int) int {
	for _, mark := range x.comments {
		mark, spaced := strings.CutPrefix(mark, " ")
		if strings.HasPrefix(text[at:], mark) && (!spaced || at == 0 || strings.Contains(" \t;", text[at-1:at])) {
			return len(mark)
		}
	}
	return 0
}

func closingQuote(text, quote string, raw bool) int {
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && !raw {
			i++
		} else if strings.HasPrefix(text[i:], quote) {
			return i
		}
	}
	return -1
}

func startsRegexp(before []byte) bool {
	text := strings.TrimSpace(string(before[max(0, len(before)-20):]))
	return text != "" && strings.Contains("(,=:[!&|?", text[len(text)-1:])
}

func (l *Line) hasComment() bool { return l.commentAt > 0 || l.inBlockComment }
