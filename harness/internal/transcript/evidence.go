package transcript

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// evidence is how much a line after a shared prompt says that it is Redis's.
// Node, mongo, R, Windows and quoted prose all start lines with ">".
type evidence uint8

const (
	noEvidence evidence = iota
	// plausible lines would do as commands, and count on a page known to be about Redis.
	plausible
	// convincing lines could hardly be anything else.
	convincing
	// answered lines are followed by a reply as redis-cli prints it.
	answered
)

// weigh judges what was typed, given the next line that has text.
func weigh(typed, next string) evidence {
	if first := firstWord(typed); strings.HasSuffix(first, ":") && isWord(first[:len(first)-1]) { // such as "Note:"
		return noEvidence
	}
	line := splitLine(typed, splitRules{remarks: true, arrows: true})
	words := line.args
	if len(words) > 1 && isNumber(words[0]) {
		words = words[1:]
	}
	if len(words) == 0 || !isWord(words[0]) || isShellCommand(words[0]) {
		return noEvidence
	}
	answer := reply.Recognize(next)
	if command.IsName(words[0]) {
		answer = max(answer, statedIn(line.remark), statedIn(next))
	}
	if answer == reply.Certain {
		return answered
	}
	if !command.IsName(words[0]) {
		if answer == reply.Likely && !isExpression(typed, words) && command.Nearest(words) != "" && (len(words) > 1 || isUpper(words[0])) {
			return answered
		}
		return noEvidence
	}
	complete := fits(words) || strings.HasSuffix(typed, `\`) || strings.ContainsAny(typed, `"'`) && len(words) > 1
	switch {
	case isExpression(line.text, words), answer == reply.Unshaped && command.IsHTTPRequest(words):
		return noEvidence
	case answer == reply.Likely && (len(words) > 1 || !strings.HasPrefix(trimIndent(next), `"`) || isUpper(words[0])):
		return answered
	case !complete && command.IsEverydayWord(words[0]), isCapitalised(words[0]) && command.IsEverydayWord(words[0]):
		return noEvidence
	case command.IsEverydayWord(words[0]) && (!isUpper(words[0]) || command.StartsSQL(words[0])):
		return plausible
	}
	return convincing
}

// fits reports whether words are a known command with a sensible number of arguments.
func fits(words []string) bool {
	c := command.Lookup(words)
	if c == command.Unknown || !c.Accepts(len(words)) {
		return false
	}
	// Past its fixed arguments, a command without a list takes only options.
	if least := -c.Arity; least > 0 && c.Repeats == 0 && c.Group != "" && len(words) > least+1 {
		return slices.ContainsFunc(words[least:], func(word string) bool {
			is, _ := c.IsOption(word)
			return is
		})
	}
	return true
}

// isExpression recognises a programming language, SQL or a Windows shell.
func isExpression(typed string, words []string) bool {
	if strings.HasSuffix(typed, ";") {
		return true
	}
	return len(words) > 1 && slices.Contains([]string{"=", "==", "===", "<-", ":=", "+=", "-=", "=>"}, words[1]) ||
		len(words) == 2 && strings.EqualFold(words[0], "set") && strings.Contains(words[1], "=")
}

// readsAsEnglish tells "DEL removes the key" from a command.
func readsAsEnglish(text string) bool {
	if strings.ContainsAny(text, `"'`) {
		return false
	}
	words := strings.Fields(text)
	return len(words) > 2 && (slices.ContainsFunc(words[1:], func(word string) bool {
		return slices.Contains([]string{"the", "is", "are", "will", "returns", "it", "its", "this", "that", "of"}, word)
	}) || strings.HasSuffix(words[1], "s") && slices.Contains([]string{"a", "an"}, words[2]) && len(words) > 3 && len(words[3]) > 2)
}

func isUpper(word string) bool { return word == strings.ToUpper(word) }

func isCapitalised(word string) bool { return !isUpper(word) && word != strings.ToLower(word) }

// isBareCommand reports whether a line with no prompt is a command, or a slip for one.
func isBareCommand(text string) bool {
	if first, _, _ := strings.Cut(text, " "); !isWord(first) || reply.Recognize(text) > reply.Unshaped || isStageDirection(text) {
		return false
	}
	line := splitLine(text, splitRules{remarks: true, arrows: true})
	if len(line.args) == 0 {
		return false
	}
	name := line.args[0]
	if !command.IsName(name) {
		return isUpper(name) && len(line.args) > 1 && !isErrorCode(name) && command.Nearest(line.args) != ""
	}
	return isUpper(name) && !isErrorCode(name) || !isCapitalised(name) && fits(line.args) && (len(line.args) > 1 || !slices.Contains([]string{"hello", "time"}, name))
}

// isErrorCode reports whether word starts an error that lost its "(error)".
func isErrorCode(word string) bool {
	return slices.Contains([]string{
		"ERR", "WRONGTYPE", "EXECABORT", "NOSCRIPT", "NOAUTH", "NOPERM", "NOGROUP", "BUSYGROUP", "BUSYKEY", "BUSY", "WRONGPASS",
		"OOM", "MOVED", "ASK", "CROSSSLOT", "READONLY", "UNBLOCKED", "NOPROTO", "NOTBUSY",
	}, strings.TrimPrefix(word, "-"))
}
