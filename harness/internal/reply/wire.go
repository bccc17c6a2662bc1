package reply

import (
	"bufio"
	"strings"
)

// wireBreak is a line end as a page spells it out.
const wireBreak = `\r\n`

// isWireLine reports whether a line is the head of a RESP frame, such as ":3" or "$5\r\nhello\r\n".
func isWireLine(line string) bool {
	if len(line) < 2 || strings.IndexByte("+-:$*", line[0]) < 0 {
		return false
	}
	head, _, spelt := strings.Cut(line[1:], wireBreak)
	if line[0] == '+' || line[0] == '-' {
		return spelt || line == "+OK" || line == "+PONG" || line == "+QUEUED" || line[0] == '-' && isErrorCode(head)
	}
	digits := strings.TrimPrefix(head, "-")
	return digits != "" && strings.Trim(digits, "0123456789") == ""
}

// isErrorCode reports whether text starts with a word such as "WRONGTYPE".
func isErrorCode(text string) bool {
	code, _, _ := strings.Cut(text, " ")
	return len(code) >= len("ERR") && strings.Trim(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
}

// AnnouncesBulk reports whether a line is such as "$5", so that the next is data.
func AnnouncesBulk(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "$") && isWireLine(line) && !strings.ContainsAny(line, `-\`)
}

// ParseWire reads replies that a page shows as the protocol's own bytes, with
// the line ends spelt out or real. It is false unless all of the text is RESP.
func ParseWire(lines []string) (values []Value, ok bool) {
	if !isWireLine(strings.TrimSpace(lines[0])) {
		return nil, false
	}
	var wire strings.Builder
	for _, line := range lines {
		line = strings.TrimSpace(line)
		if frames, rest, spelt := strings.CutLast(line, wireBreak); spelt && (rest == "" || IsRemark(rest)) {
			line = frames
		}
		wire.WriteString(strings.ReplaceAll(line, wireBreak, "\r\n") + "\r\n")
	}
	text := wire.String()
	source := strings.NewReader(text)
	for from := bufio.NewReader(source); source.Len()+from.Buffered() > 0; {
		v, _, err := (&decoder{from: from, longest: len(text)}).frame()
		if err != nil {
			return nil, false
		}
		if v.Kind == Error && !strings.Contains(v.Text, " ") { // the protocol's docs name an error by its code
			v.Text += " ..."
		}
		values = append(values, v)
	}
	return values, true
}
