package transcript

import (
	"strings"
	"unicode"

	"github.com/rehearse/rehearse/harness/internal/reply"
)

// isAside reports whether a line inside a session is no part of any reply.
func isAside(text string) bool {
	return isComment(text) || isClientNote(text) || isStageDirection(text)
}

func isComment(text string) bool {
	if text == "" || text[0] <= unicode.MaxASCII && strings.IndexByte("#/-;=*_~<{", text[0]) < 0 {
		return false
	}
	_, marked := cutAnyPrefix(text, "#", "//", "/*", "-- ", "; ", ";;", "＃", "<!--", "{{<", "{{%", "──", "<- ", "<-- ", "←")
	return marked || isRuler(text)
}

func isRuler(text string) bool {
	return len(text) >= 3 && strings.IndexByte("-=*_~", text[0]) >= 0 && text[1] == text[0] && text[2] == text[0]
}

// isClientNote recognises what redis-cli and the terminal add of their own.
func isClientNote(text string) bool {
	if elapsed, ok := strings.CutSuffix(text, "s)"); ok && strings.HasPrefix(text, "(") {
		return isNumber(strings.Replace(elapsed[1:], ".", "", 1))
	}
	_, found := cutAnyPrefix(text, "Reading messages...", "^C", "-> Redirected to slot", "Warning: Using a password")
	return found
}

// isStageDirection recognises "[wait 5 seconds]" or "(the client is blocked)". A
// misspelling of "(empty array)" is not one: it must fail.
func isStageDirection(text string) bool {
	if reply.Recognize(text) > reply.Unshaped || reply.IsItem(text) {
		return false
	}
	if stated, _ := pauseIn(text); stated > 0 && !reply.IsElision(text) {
		return true
	}
	if !strings.HasPrefix(text, "(") || !strings.HasSuffix(text, ")") || strings.Count(text, ")") > 1 {
		return false
	}
	if stated, hinted := pauseIn(text); stated+hinted > 0 || strings.Contains(text, "block") {
		return true
	}
	return isSentence(text[1:]) && !strings.Contains(text, " or ")
}

// isSentence reports whether text reads as words and not as a value.
func isSentence(text string) bool {
	first := []rune(text[:min(len(text), 4)] + " ")[0]
	return unicode.IsLetter(first) && (first > unicode.MaxASCII || strings.Count(text, " ") >= 2 && !isUpper(firstWord(text)))
}

func endsSentence(text string) bool {
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：") || strings.HasSuffix(text, "。") || isSentence(text) && strings.HasSuffix(text, ".")
}
