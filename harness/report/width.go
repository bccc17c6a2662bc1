package report

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// cells is how many terminal columns r takes. Terminals count rune by rune, so
// a Thai syllable can be wider than the one grapheme that it is.
func cells(r rune) int {
	if r < utf8.RuneSelf {
		return 1
	}
	if unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

func columns(text string) (n int) {
	for _, r := range text {
		n += cells(r)
	}
	return n
}

func pad(text string, to int) string {
	return text + strings.Repeat(" ", max(0, to-columns(text)))
}

// Wrap breaks text at spaces so that, long words apart, no line passes the limit.
func Wrap(text string, limit int) string {
	var wrapped strings.Builder
	for line := range strings.Lines(text) {
		used := 0
		for word := range strings.SplitAfterSeq(line, " ") {
			if used > 0 && used+columns(strings.TrimSpace(word)) > limit {
				wrapped.WriteByte('\n')
				used = 0
			}
			wrapped.WriteString(word)
			used += columns(word)
		}
	}
	return wrapped.String()
}

const ellipsis = "…"

// head keeps the first limit columns of text.
func head(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	used := 0
	for i, r := range text {
		// The second test bounds a run of combining marks, which takes no column.
		if used += cells(r); used > limit || i > limit*4*utf8.UTFMax {
			return text[:i] + ellipsis
		}
	}
	return text
}

// tail keeps the last limit columns of text.
func tail(text string, limit int) string {
	used, cut := 0, len(text)
	for end := len(text); end > 0; {
		r, size := utf8.DecodeLastRuneInString(text[:end])
		if used += cells(r); used > limit || len(text)-end > limit*4*utf8.UTFMax {
			return ellipsis + text[cut:]
		}
		if end -= size; cells(r) > 0 {
			cut = end
		}
	}
	return text
}
