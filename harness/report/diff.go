package report

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// How much of a long reply is shown around its first difference.
const (
	linesBefore   = 3
	linesAfter    = 4
	columnsBefore = 48
	lineColumns   = 96
)

// An excerpt is the part of one reply that surrounds the first difference. Its
// text is already safe to print.
type excerpt struct {
	Above, Below int // lines left out
	Lines        []excerptLine
}

func (e excerpt) noteAbove() string { return ellipsis + " " + count(e.Above, "line") + " the same" }
func (e excerpt) noteBelow() string { return ellipsis + " " + count(e.Below, "more line") }

// An excerptLine that is Marked has its first difference between Same and Rest.
type excerptLine struct {
	Same, Rest string
	Marked     bool
}

// compare cuts two replies down to the surroundings of their first difference.
// Nothing is marked when one is missing or when they read the same.
func compare(want, got string) (wanted, observed excerpt) {
	if !isASCII(want) {
		got = decodeLetters(got)
	}
	a, b := splitLines(want), splitLines(got)
	row := -1
	if want != "" && got != "" {
		// Pages lose indentation, so it counts only where nothing else differs.
		if row = firstUnequal(a, b, func(s string) string { return strings.Trim(s, " ") }); row < 0 {
			row = firstUnequal(a, b, func(s string) string { return s })
		}
	}
	atA, atB := divergence(lineAt(a, row), lineAt(b, row))
	return cut(a, row, atA), cut(b, row, atB)
}

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\n")
}

func lineAt(lines []string, row int) string {
	if row < 0 || row >= len(lines) {
		return ""
	}
	return lines[row]
}

func firstUnequal(a, b []string, clean func(string) string) int {
	for row := range max(len(a), len(b)) {
		if row >= len(a) || row >= len(b) || clean(a[row]) != clean(b[row]) {
			return row
		}
	}
	return -1
}

// divergence is the offset in each line of the first character that differs,
// counting a letter and its combining marks as one.
func divergence(a, b string) (atA, atB int) {
	restA, restB := strings.TrimLeft(a, " "), strings.TrimLeft(b, " ")
	if restA == restB {
		restA, restB = a, b
	}
	n := 0
	for n < len(restA) && n < len(restB) && restA[n] == restB[n] {
		n++
	}
	for n > 0 && (continues(restA[n:]) || continues(restB[n:])) {
		n--
	}
	return len(a) - len(restA) + n, len(b) - len(restB) + n
}

// continues reports whether text starts in the middle of a visible character.
func continues(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return text != "" && (!utf8.RuneStart(text[0]) || unicode.In(r, unicode.Mn, unicode.Me))
}

func cut(lines []string, row, at int) excerpt {
	first := max(0, row-linesBefore)
	if first == 1 {
		first = 0 // the notice would take the line that it saves
	}
	end := min(len(lines), max(row, linesBefore)+linesAfter+1)
	if end == len(lines)-1 {
		end++
	}
	e := excerpt{Above: first, Below: len(lines) - end}
	for i := first; i < end; i++ {
		if i != row {
			e.Lines = append(e.Lines, excerptLine{Same: visible(lines[i], lineColumns)})
			continue
		}
		same := tail(escape(tail(lines[i][:at], lineColumns), isHidden), columnsBefore)
		rest := visible(lines[i][at:], lineColumns-columns(same))
		if printed := escape(same+rest, isHidden); printed != same+rest {
			// A log command straddles the difference.
			rest = printed[len(same):]
		}
		e.Lines = append(e.Lines, excerptLine{Same: same, Rest: rest, Marked: true})
	}
	if row == len(lines) {
		e.Lines = append(e.Lines, excerptLine{Rest: "(ends here)", Marked: true})
	}
	return e
}

func visible(text string, limit int) string { return escape(head(text, limit), isHidden) }

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// decodeLetters turns redis-cli's \xHH spelling of UTF-8 back into characters,
// so that a reply lines up with a page that shows the characters themselves.
func decodeLetters(text string) string {
	var decoded strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		decoded.WriteString(before)
		if !found {
			return decoded.String()
		}
		text = text[len(before):]
		if r, size := utf8.DecodeRune(hexBytes(text)); size > 1 {
			decoded.WriteRune(r)
			text = text[size*len(`\xHH`):]
			continue
		}
		other := 1 + min(1, len(after))
		decoded.WriteString(text[:other])
		text = text[other:]
	}
}

// hexBytes reads up to one character's worth of leading \xHH escapes.
func hexBytes(text string) (raw []byte) {
	for ; len(raw) < utf8.UTFMax && len(text) >= 4 && text[:2] == `\x`; text = text[4:] {
		b, err := strconv.ParseUint(text[2:4], 16, 8)
		if err != nil {
			break
		}
		raw = append(raw, byte(b))
	}
	return raw
}
