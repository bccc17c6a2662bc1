package reply

import (
	"strconv"
	"strings"
)

const (
	escapeLetters = "nrtab"
	escapedBytes  = "\n\r\t\a\b"
	hexDigits     = "0123456789abcdef"
)

// Quote returns text as redis-cli prints a bulk string.
func Quote(text string) string { return string(appendQuoted(nil, text)) }

func appendQuoted(out []byte, text string) []byte {
	out = append(out, '"')
	for i := range len(text) {
		switch c := text[i]; {
		case c == '\\' || c == '"':
			out = append(out, '\\', c)
		case c >= ' ' && c <= '~':
			out = append(out, c)
		case strings.IndexByte(escapedBytes, c) >= 0:
			out = append(out, '\\', escapeLetters[strings.IndexByte(escapedBytes, c)])
		default:
			out = append(out, '\\', 'x', hexDigits[c>>4], hexDigits[c&15])
		}
	}
	return append(out, '"')
}

// Unquote reads the double-quoted string that starts text, by redis-cli's
// rules for both commands and replies, and returns what follows it.
func Unquote(text string) (value, rest string, closed bool) {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return unescape(text[1:i]), text[i+1:], true
		}
	}
	return "", "", false
}

func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '\\' && i+1 < len(text) {
			i++
			c = text[i]
			if letter := strings.IndexByte(escapeLetters, c); letter >= 0 {
				c = escapedBytes[letter]
			} else if c == 'x' && i+2 < len(text) {
				if code, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
					c, i = byte(code), i+2
				}
			}
		}
		out = append(out, c)
	}
	return string(out)
}
