package compare

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rehearse/rehearse/harness/internal/reply"
)

func equalScalars(want, got *reply.Value) bool {
	switch want.Kind {
	case reply.Status:
		return equalBare(want.Text, got)
	case reply.Bulk: // web consoles quote a status too
		return got.IsText() && (want.Text == got.Text || fitsDots(want.Text, got.Text))
	case reply.Error:
		return got.Kind == reply.Error && equalUnquoted(want.Text, got.Text)
	default:
		return want.Kind == got.Kind && want.Text == got.Text
	}
}

// equalBare compares unquoted text, which may be a status, a value printed raw
// or typed by hand, or a line of the protocol itself.
func equalBare(text string, got *reply.Value) bool {
	switch got.Kind {
	case reply.Nil:
		return text == "nil" || text == "null"
	case reply.Error:
		return equalUnquoted(strings.TrimPrefix(text, "-"), got.Text)
	case reply.Status:
		rest, starts := strings.CutPrefix(strings.TrimPrefix(text, "+"), got.Text)
		if starts && (rest == "" || len(rest) > 1 && rest[0] == ' ' && strings.TrimSpace(rest + "x")[0] > unicode.MaxASCII) {
			return true
		}
	case reply.Bool:
		return text == got.Text || text == "("+got.Text+")"
	default:
	}
	return equalUnquoted(text, got.Text)
}

// equalUnquoted ignores what cannot be seen without quotes, and a remark.
func equalUnquoted(want, got string) bool {
	if want == got {
		return true
	}
	want, got = visible(want), visible(got)
	rest, starts := strings.CutPrefix(want, got)
	return starts && (rest == "" || reply.IsRemark(rest) && !strings.Contains(rest, "\n")) || fitsDots(want, got)
}

func visible(text string) string {
	if !strings.Contains(text, "\n") {
		return strings.TrimSpace(text)
	}
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t\r")
	}
	return strings.Join(lines, "\n")
}

// fitsDots reports whether want is got with parts left out. A value that has
// dots of its own must be shown whole, or they could hide a slip.
func fitsDots(want, got string) bool {
	want = strings.ReplaceAll(want, "…", "...")
	if !strings.Contains(want, "...") || strings.Contains(got, "...") || strings.Contains(got, "…") {
		return false
	}
	parts := strings.Split(want, "...")
	for i, part := range parts {
		if i > 0 {
			part = strings.TrimLeft(part, ". \n")
		}
		if i < len(parts)-1 {
			part = strings.TrimRight(part, " \n")
		}
		at := strings.Index(got, part)
		if at < 0 || i == 0 && at != 0 || i == len(parts)-1 && !strings.HasSuffix(got, part) {
			return false
		}
		got = got[at+len(part):]
	}
	return true
}

// sameDouble reports whether want is how an older Redis spelt the same number.
func sameDouble(want, got *reply.Value) bool {
	n, err := strconv.ParseFloat(got.Text, 64)
	if err != nil || want.Kind != got.Kind && want.Kind != reply.Status || !strings.ContainsAny(want.Text, ".e") {
		return false
	}
	spellings := []string{strconv.FormatFloat(n, 'g', 17, 64), strings.TrimRight(strconv.FormatFloat(n, 'f', 17, 64), "0"), strconv.FormatFloat(n, 'g', -1, 64)}
	const oldLength = 16 // a shorter spelling was never an old one
	return max(len(want.Text), len(got.Text)) >= oldLength && slices.Contains(spellings, want.Text)
}
