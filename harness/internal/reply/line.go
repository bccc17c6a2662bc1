package reply

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// label is the "12) " before an item.
type label struct {
	number int
	kind   Kind
	column int // of the mark, since numbers are aligned to the right
}

// maxLabelDigits keeps a long number followed by a bracket from being a label.
const maxLabelDigits = 8

// cutLabel cuts a label off text, which starts at the given column.
func cutLabel(text string, column int) (l label, rest string, ok bool) {
	if len(text) > 3 && text[0] >= '1' && text[0] <= '9' && text[1:4] == `) "` { // the commonest
		return label{number: int(text[0] - '0'), kind: Array, column: column + 1}, text[2:], true
	}
	body := trimLeft(text)
	digits := 0
	for digits < len(body) && body[digits] >= '0' && body[digits] <= '9' {
		digits++
	}
	if digits == 0 || digits > maxLabelDigits || digits == len(body) {
		return label{}, text, false
	}
	rest = body[digits+1:]
	next := trimLeft(rest)
	startsValue := strings.HasPrefix(next, `"`) || hasKindLabel(next)
	if !startsValue && next != "" && len(next) == len(rest) {
		return label{}, text, false
	}
	switch mark := body[digits]; {
	case mark == ')', mark == '.' && startsValue: // the first clients numbered with a dot
		l.kind = Array
	case mark == '~':
		l.kind = Set
	case mark == '#':
		l.kind = Map
	default:
		return label{}, text, false
	}
	l.number, _ = strconv.Atoi(body[:digits])
	l.column = column + utf8.RuneCountInString(text[:len(text)-len(body)]) + digits
	return l, rest, true
}

// trimLeft drops leading space, quickly where it is all plain.
func trimLeft(text string) string {
	for text != "" && text[0] == ' ' {
		text = text[1:]
	}
	if text == "" || text[0] > ' ' && text[0] < utf8.RuneSelf {
		return text
	}
	return strings.TrimLeftFunc(text, unicode.IsSpace)
}

// Confidence is how surely a line of a page is part of a reply.
type Confidence uint8

// The confidences, from least to most.
const (
	Unshaped Confidence = iota // bare text: a raw value, or prose
	Likely                     // as redis-cli prints, and other programs too
	Certain                    // as only redis-cli prints
)

// Recognize tells how much a line looks like redis-cli's output.
func Recognize(line string) Confidence {
	line = strings.TrimSpace(line)
	switch {
	case line == "":
		return Unshaped
	case line[0] == '"' || strings.HasPrefix(line, "“"):
		if _, _, ok := typed(line); ok {
			return Likely
		}
		return Unshaped
	case hasKindLabel(line), strings.HasPrefix(line, invalidatePrefix):
		return Certain
	case isWireLine(line):
		return Likely
	}
	for _, status := range []string{"OK", "QUEUED", "PONG", "+OK"} {
		if rest, ok := strings.CutPrefix(line, status); ok && (rest == "" || IsRemark(rest)) {
			return Likely
		}
	}
	if _, rest, ok := cutLabel(line, 0); ok {
		for ok {
			_, rest, ok = cutLabel(rest, 0)
		}
		if rest = strings.TrimSpace(rest); strings.HasPrefix(rest, `"`) || Recognize(rest) > Unshaped {
			return Certain
		}
		if !strings.Contains(rest, " ") {
			return Likely
		}
	}
	return Unshaped
}

// IsItem reports whether a line starts with an item's number.
func IsItem(line string) bool {
	_, _, ok := cutLabel(line, 0)
	return ok
}

// Unnumbered returns a line without the numbers of its items.
func Unnumbered(line string) string {
	for more := true; more; {
		_, line, more = cutLabel(line, 0)
	}
	return line
}

// Remark returns the author's remark at the end of a reply line, with the
// space before it.
func Remark(line string) string {
	v, rest := scalar(strings.TrimSpace(Unnumbered(line)))
	if value, isPair := strings.CutPrefix(rest, " =>"); isPair && IsItem(line) {
		return Remark(value)
	}
	if v.Kind != Status && v.Kind != Error {
		return rest
	}
	// In unquoted text only the plainest markers count.
	for _, marker := range []string{" #", "\t#", " //", "\t//", " <-", " ←"} {
		if at := strings.Index(v.Text, marker); at >= 0 {
			return v.Text[len(strings.TrimRight(v.Text[:at], " \t")):]
		}
	}
	return ""
}
