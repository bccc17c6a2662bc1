package report

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Safe returns untrusted text in a form that a terminal or a CI log only
// displays. Control characters, bidirectional overrides, invalid UTF-8 and the
// marks that start a workflow command become visible escapes such as \x1b.
// Line breaks and tabs stay.
func Safe(text string) string {
	text = escape(strings.ReplaceAll(text, "\r\n", "\n"), func(r rune) bool {
		return r != '\n' && r != '\t' && isControl(r)
	})
	if !strings.Contains(text, "::") {
		return text
	}
	var safe strings.Builder
	for line := range strings.Lines(text) {
		safe.WriteString(disarm(line))
	}
	return safe.String()
}

// oneLine makes text safe to print as a part of a line.
func oneLine(text string) string { return escape(text, isControl) }

// disarm keeps a whole line from being read as a GitHub workflow command,
// which is any line whose first visible characters are two colons.
func disarm(line string) string {
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		return strings.Replace(line, ":", `\x3a`, 1)
	}
	return line
}

// isControl reports whether r acts on a display instead of appearing on it.
func isControl(r rune) bool {
	return unicode.IsControl(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// isHidden also covers what prints as a blank or as nothing, and so would make
// two different replies look the same.
func isHidden(r rune) bool {
	return isControl(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Zs, unicode.Cf, unicode.Noncharacter_Code_Point)
}

// opensLogCommand reports whether a bracket after this text would start a
// command to GitHub's or Azure's runner. Both look for one anywhere in a line.
func opensLogCommand(before string) bool {
	return strings.HasSuffix(before, "##") || strings.HasSuffix(before, "##vso")
}

// escape spells out the runes that unwanted picks, invalid bytes, and the
// bracket of a log command. It allocates only when there is one.
func escape(text string, unwanted func(rune) bool) string {
	var escaped strings.Builder
	copied := 0
	for i := 0; i < len(text); {
		if b := text[i]; b >= ' ' && b <= '~' && (b != '[' || !opensLogCommand(text[:i])) {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		invalid := r == utf8.RuneError && size == 1
		if invalid || r == '[' || unwanted(r) {
			escaped.WriteString(text[copied:i])
			escaped.WriteString(spell(r, text[i:i+size]))
			copied = i + size
		}
		i += size
	}
	if copied == 0 {
		return text
	}
	escaped.WriteString(text[copied:])
	return escaped.String()
}

func spell(r rune, encoded string) string {
	switch {
	case r == '\n':
		return `\n`
	case r == '\r':
		return `\r`
	case r == '\t':
		return `\t`
	case len(encoded) == 1:
		return fmt.Sprintf(`\x%02x`, encoded[0])
	case r > 0xffff:
		return fmt.Sprintf(`\U%08x`, r)
	}
	return fmt.Sprintf(`\u%04x`, r)
}
