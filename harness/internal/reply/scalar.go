package reply

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// scalar reads the value that starts text, and returns the rest of the line:
// a remark, or for a map's key the arrow and what follows.
func scalar(text string) (v Value, rest string) {
	if name, rest, ok := CutPlaceholder(text); ok && endsValue(rest) {
		return Value{Kind: Placeholder, Text: name}, rest
	}
	if v, rest, ok := typed(text); ok {
		return v, rest
	}
	// Only the real reply can tell where unquoted text ends and a remark starts.
	return Value{Kind: Status, Text: text}, ""
}

// typed reads a value whose spelling states its kind.
func typed(text string) (v Value, rest string, ok bool) {
	switch {
	case strings.HasPrefix(text, `"`):
		v, rest, ok = quoted(text)
	case strings.HasPrefix(text, "("):
		v, rest, ok = labelled(text)
	case strings.HasPrefix(text, "“"), strings.HasPrefix(text, "”"):
		v, rest, ok = curled(text)
	}
	if name, after, is := CutPlaceholder(v.Text); is && after == "" {
		v = Value{Kind: Placeholder, Text: name, Items: []Value{{Kind: v.Kind}}}
	}
	return v, rest, ok
}

func quoted(text string) (Value, string, bool) {
	value, rest, closed := Unquote(text)
	switch {
	case closed && endsValue(rest):
		return String(value), rest, true
	case len(text) > 1 && strings.HasSuffix(text, `"`): // typed by hand, inner quotes unescaped
		return String(unescape(text[1 : len(text)-1])), "", true
	case !closed && (strings.HasSuffix(text, "...") || strings.HasSuffix(text, "…")):
		return String(unescape(text[1:])), "", true
	}
	return Value{}, "", false
}

// curled reads a string whose quotes a blog engine has made typographic. After
// a digit they turn into a double prime.
func curled(text string) (Value, string, bool) {
	return quoted(strings.NewReplacer("“", `"`, "”", `"`, "″", `"`).Replace(text))
}

func labelled(text string) (Value, string, bool) {
	name, rest, _ := strings.Cut(text[1:], ")")
	var v Value
	switch name {
	case "nil":
	case "true", "false":
		v = Value{Kind: Bool, Text: name}
	case "empty array", "empty list or set", "empty list":
		v.Kind = Array
	case "empty set":
		v.Kind = Set
	case "empty hash":
		v.Kind = Map
	case "empty push":
		v.Kind = Push
	case "error":
		return Value{Kind: Error, Text: strings.TrimSpace(rest)}, "", true
	case "integer":
		v, rest = number(Integer, rest)
	case "double":
		v, rest = number(Double, rest)
	case "big number":
		v, rest = number(BigNumber, rest)
	default:
		return Value{}, "", false
	}
	return v, rest, strings.HasPrefix(text[1+len(name):], ")") && endsValue(rest)
}

func number(kind Kind, text string) (Value, string) {
	text = strings.TrimSpace(text)
	end := strings.IndexFunc(text, func(r rune) bool { return r > '~' || r <= ' ' || r == '#' || r == '/' })
	if end < 0 {
		end = len(text)
	} else if strings.HasSuffix(text[:end], ",") {
		end--
	}
	return Value{Kind: kind, Text: text[:end]}, text[end:]
}

// endsValue reports whether rest, which follows a complete value, is a remark
// and not more of a reply.
func endsValue(rest string) bool {
	remark := strings.TrimSpace(rest)
	if remark == "" || startsRemark(remark) {
		return true
	}
	words, _ := strings.CutPrefix(remark, ", ")
	first, _ := utf8.DecodeRuneInString(words)
	apart := len(words) < len(rest)
	foreign := func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) }
	return !strings.HasSuffix(remark, `"`) && (apart && unicode.IsLetter(first) || (apart || first > unicode.MaxASCII || first == ',') && strings.ContainsFunc(words, foreign))
}

func startsRemark(text string) bool {
	if hasKindLabel(text) {
		return false
	}
	for _, marker := range []string{"#", "//", "/*", "--", "<", "->", "=>", "==>", "(", ";", "- ", "←", "→", "⇐", "—", "（", "＃"} {
		if strings.HasPrefix(text, marker) {
			return true
		}
	}
	return false
}

// hasKindLabel reports whether text starts with a label such as "(integer)".
func hasKindLabel(text string) bool {
	for _, label := range []string{"(integer)", "(nil)", "(error)", "(double)", "(empty ", "(true)", "(false)"} {
		if strings.HasPrefix(text, label) {
			return true
		}
	}
	return false
}

// IsTyped reports whether text is a value whose spelling states its kind, with at most a remark after it.
func IsTyped(text string) bool {
	_, _, ok := typed(text)
	return ok
}

// IsRemark reports whether rest, which follows unquoted text, is a remark on it.
func IsRemark(rest string) bool {
	remark := strings.TrimSpace(rest)
	return len(remark) < len(rest) && startsRemark(remark)
}

// CutPlaceholder cuts a leading <@name> or <@> off text.
func CutPlaceholder(text string) (name, rest string, ok bool) {
	if !strings.HasPrefix(text, "<@") {
		return "", text, false
	}
	name, rest, ok = strings.Cut(text[2:], ">")
	if !ok || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' }) {
		return "", text, false
	}
	return name, rest, true
}

// IsElision reports whether a line stands for omitted items: dots, alone or
// with words beside them.
func IsElision(line string) bool {
	line = strings.TrimSpace(line)
	if line == "" || line[0] < utf8.RuneSelf && strings.IndexByte(".[(<{", line[0]) < 0 || hasKindLabel(line) {
		return false
	}
	inner := strings.Trim(line, "[]()<>{}（） ")
	for _, dots := range []string{"...", "…", "⋮", ". . .", "。。。"} {
		if strings.HasPrefix(inner, dots) {
			return true
		}
	}
	if inner == line {
		return line == ".." || line == "."
	}
	inner = strings.ToLower(inner)
	return inner == "snip" || strings.HasSuffix(inner, "略") || strings.HasPrefix(inner, "省略") || strings.HasSuffix(inner, "omitted") || strings.HasSuffix(inner, "truncated")
}
