package transcript

import (
	"strings"
	"unicode"

	"github.com/rehearse/rehearse/harness/internal/reply"
)

// isAside reports whether a line inside a session is no part of any reply.
func isAside(text string) bool {
	return isComment(text) || isClientNote(text) || isStageDirection(text) || labelLength(text) == len(text) && text != ""
}

func isComment(text string) bool {
	if text == "" || text[0] <= unicode.MaxASCII && strings.IndexByte("#/-;=*_~<{!", text[0]) < 0 {
		return false
	}
	_, marked := cutAnyPrefix(text, "#", "//", "/*", "-- ", "; ", ";;", "＃", "<!--", "{{<", "{{%", "{%", "</", "![", "──", "<- ", "<-- ", "←")
	return marked || isRuler(text)
}

func isRuler(text string) bool {
	return len(text) >= 3 && strings.IndexByte("-=*_~", text[0]) >= 0 && text[1] == text[0] && text[2] == text[0]
}

// isClientNote recognises what redis-cli and the terminal add of their own.
func isClientNote(text string) bool {
	if strings.HasPrefix(text, "(") { // the time taken, perhaps with a remark
		elapsed, _, closed := strings.Cut(text[1:min(len(text), len("(1234567.89s)"))], "s)")
		return closed && isNumber(strings.Replace(elapsed, ".", "", 1))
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
	if pauseIn(text).stated > 0 && !reply.IsElision(text) {
		return true
	}
	if !strings.HasPrefix(text, "(") || !strings.HasSuffix(text, ")") || strings.Count(text, ")") > 1 {
		return false
	}
	if pauseIn(text).any() || strings.Contains(text, "block") {
		return true
	}
	return isSentence(trimIndent(text[1:])) && !strings.Contains(text, " or ")
}

// isSentence reports whether text reads as words and not as a value.
func isSentence(text string) bool {
	first := []rune(text[:min(len(text), 4)] + " ")[0]
	return unicode.IsLetter(first) && (first > unicode.MaxASCII || strings.Count(text, " ") >= 2 && !isUpper(firstWord(text)))
}

func endsSentence(text string) bool {
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：") || strings.HasSuffix(text, "。") || isSentence(text) && strings.HasSuffix(text, ".")
}

// isProse reports whether text is written as a sentence, which a value seldom is.
func isProse(text string) bool {
	if isErrorCode(firstWord(text)) || strings.HasPrefix(text, "Background ") {
		return false
	}
	return endsSentence(text) || isSentence(text) && (unicode.IsUpper(rune(text[0])) && text[0] <= unicode.MaxASCII || strings.ContainsAny(text, "，、："))
}

// isHeadingWord reports whether text is one word with a capital, as a title is.
func isHeadingWord(text string) bool {
	return isWord(text) && unicode.IsUpper(rune(text[0])) && !isUpper(text)
}

// isToken reports whether text is one ASCII word or number.
func isToken(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r == ' ' || r > unicode.MaxASCII })
}
