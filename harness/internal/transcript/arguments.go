package transcript

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// commandLine is a typed line, split as redis-cli splits it.
type commandLine struct {
	args []string
	// text is the command without the remark.
	text, remark string
	// placeholder is an argument that stands for something, such as <key>.
	placeholder string
	// unclosed means that a quote is still open. It is invalid too, unless the
	// next line closes it.
	unclosed, invalid bool
}

// splitRules say how far a line may depart from what redis-cli accepts.
type splitRules struct {
	remarks     bool
	curlyQuotes bool
	// arrows may lead to the reply, since none stands under the command.
	arrows bool
}

// Split returns the arguments that redis-cli would send for a line, or false
// if it would answer "Invalid argument(s)".
func Split(line string) ([]string, bool) {
	split := splitLine(line, splitRules{})
	return split.args, !split.invalid
}

func splitLine(text string, rules splitRules) commandLine {
	words := strings.Count(text, " ") + 1
	if words > 32 && strings.ContainsAny(text, `"'`) { // the spaces may be inside one value
		words = 32
	}
	line := commandLine{text: text, args: make([]string, 0, words)}
	mayStandIn := strings.IndexByte(text, '<') >= 0 || strings.IndexByte(text, '[') >= 0 || strings.Contains(text, "...") || strings.Contains(text, "…")
	for rest := text; ; {
		before := len(rest)
		if rest = rest[spaceAt(rest):]; rest == "" {
			return line
		}
		wideGap := before-len(rest) > 1 || before > len(rest) && text[len(text)-before] == '\t'
		if rules.remarks && len(line.args) > 0 && isRemark(line.args, rest, wideGap || rules.arrows && startsWithArrow(rest)) {
			line.text, line.remark = text[:len(text)-before], rest
			return line
		}
		if mayStandIn && line.placeholder == "" {
			line.placeholder = placeholderAt(line.args, rest)
		}
		if length := gluedRemarkAt(line.args, rest, rules); length > 0 {
			line.args, line.text, line.remark = append(line.args, rest[:length]), text[:len(text)-len(rest)+length], rest[length:]
			return line
		}
		var arg string
		if arg, rest, line.unclosed = cutArgument(rest, rules); line.unclosed || rest != "" && spaceAt(rest) == 0 {
			line.invalid = true
			return line
		}
		line.args = append(line.args, arg)
	}
}

// spaceAt returns the length of the space that starts text. Web pages swap
// no-break spaces in for plain ones.
func spaceAt(text string) (length int) {
	for length < len(text) {
		switch c := text[length]; {
		case c == ' ' || c >= '\t' && c <= '\r':
			length++
		case c == noBreakSpace[0] && strings.HasPrefix(text[length:], noBreakSpace):
			length += len(noBreakSpace)
		default:
			return length
		}
	}
	return length
}

func cutArgument(text string, rules splitRules) (arg, rest string, unclosed bool) {
	if rules.curlyQuotes && text[0] > unicode.MaxASCII {
		if arg, rest, ok := cutCurlyQuoted(text); ok {
			return arg, rest, false
		}
	}
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"':
			quoted, rest, closed := reply.Unquote(text[i:])
			return text[:i] + quoted, rest, !closed
		case c == '\'':
			quoted, rest, closed := cutSingleQuoted(text[i:])
			return text[:i] + quoted, rest, !closed
		case c == ' ' || c == '\t' || c == '\n' || c == '\r' || c == noBreakSpace[0] && spaceAt(text[i:]) > 0:
			return text[:i], text[i:], false
		}
	}
	return text, "", false
}

func cutSingleQuoted(text string) (value, rest string, closed bool) {
	for i := 1; i < len(text); i++ {
		if strings.HasPrefix(text[i:], `\'`) {
			i++
		} else if text[i] == '\'' {
			return strings.ReplaceAll(text[1:i], `\'`, "'"), text[i+1:], true
		}
	}
	return "", "", false
}

func cutCurlyQuoted(text string) (value, rest string, ok bool) {
	for _, quotes := range [][2]string{{"“", "”″"}, {"‘", "’′"}} {
		inner, opens := strings.CutPrefix(text, quotes[0])
		for i, r := range inner {
			if !opens {
				break
			}
			if rest := inner[i+utf8.RuneLen(r):]; r != utf8.RuneError && strings.ContainsRune(quotes[1], r) && (rest == "" || spaceAt(rest) > 0) {
				return inner[:i], rest, true
			}
		}
	}
	return "", text, false
}

// isRemark decides whether rest, which follows args, is for the reader. The
// same marks can be data, so it asks what the command still needs.
func isRemark(args []string, rest string, wideGap bool) bool {
	if rest[0] <= unicode.MaxASCII && strings.IndexByte("#/-<(=;", rest[0]) < 0 {
		return false
	}
	c := command.Lookup(args)
	word, after, _ := strings.Cut(rest, " ")
	_, isValue := c.IsOption(args[len(args)-1])
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(word, "#/"))
	switch {
	case c.Lacks(len(args)), isValue && len(args) > 2:
		return false
	case c.Repeats == 2 && c.Group != "stream" && c.Group != "sorted-set" && (len(args)+c.Arity)%2 == 1: // half a pair
		return false
	case slices.Contains([]string{"#", "##", "###", "//"}, word):
		return true
	case slices.Contains([]string{"--", ";", "/*", "<-", "<--", "<---", "<=", "=>", "==>", "->", "-->", "←", "→", "⇒"}, word):
		return after != "" && (c.Repeats == 0 || wideGap)
	case rest[0] == '(':
		return reply.Recognize(rest) == reply.Certain || isBracketedRemark(c, rest)
	case rest[0] > unicode.MaxASCII:
		return c.Arity > 0 && unicode.IsLetter(first) || strings.HasPrefix(rest, "（") && c.Repeats == 0 || strings.HasPrefix(rest, "＃")
	case rest[0] != '#' && !strings.HasPrefix(rest, "//"):
		return false
	case c.HashOffsets:
		return !isNumber(word[1:])
	case c.Repeats == 0 && c.Group != "", c.Repeats == 2 && c.Group != "stream" && c.Group != "sorted-set":
		return true
	}
	// In a list of values it may be a hashtag or a colour.
	tagged := func(arg string) bool { return strings.HasPrefix(arg, word[:1]) }
	if slices.ContainsFunc(args[1:], tagged) || slices.ContainsFunc(strings.Fields(after), tagged) {
		return false
	}
	return wideGap || first > unicode.MaxASCII || strings.Count(after, " ") > 0 && !isNumber(after[:1])
}

// gluedRemarkAt returns where a remark in Chinese, which needs no space before it, ends the last argument.
func gluedRemarkAt(args []string, rest string, rules splitRules) int {
	if !rules.remarks || !rules.curlyQuotes {
		return 0
	}
	at := strings.IndexAny(rest, "#/ \"'")
	if at <= 0 || rest[at] != '#' && !strings.HasPrefix(rest[at:], "//") {
		return 0
	}
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(rest[at:], "#/ "))
	if !unicode.Is(unicode.Han, first) || !isToken(rest[:at]) || command.Lookup(append(args[:len(args):len(args)], rest[:at])).Lacks(len(args)+1) {
		return 0
	}
	return at
}

// isBracketedRemark reports whether "(...)" after a whole command is for the
// reader. Where the command could take it as arguments, as ACL SETUSER takes a
// selector, only plain words are.
func isBracketedRemark(c *command.Command, rest string) bool {
	inner, closed := strings.CutSuffix(rest[1:], ")")
	if !closed || inner == "" || c.Arity > 0 {
		return closed && inner != ""
	}
	isSymbol := func(r rune) bool { return strings.ContainsRune("(@+~%&*|$<>=[{", r) || r == '-' && inner[0] == '-' }
	return !c.TakesBrackets && strings.Contains(inner, " ") && !strings.ContainsFunc(inner, isSymbol)
}

// placeholderAt returns the stand-in that starts rest: <key>, user:<id>, dots,
// or an optional part of a syntax line such as [NX|XX].
func placeholderAt(args []string, rest string) string {
	word := rest
	if before, _, ok := strings.Cut(rest, " "); ok {
		word = before
	}
	switch {
	case word == "..." || word == "…", word == `"..."` && command.Lookup(args).Script != nil && len(args) == 1:
		return word
	case word[0] == '[' && len(word) > 1:
		name := strings.Trim(strings.Split(word[1:], "|")[0], "[]")
		if is, _ := command.Lookup(args).IsOption(name); is && strings.Contains(rest, "]") || strings.HasSuffix(rest, "...]") {
			return rest[:strings.Index(rest, "]")+1]
		}
	case word[0] != '"' && word[0] != '\'' && strings.IndexByte(word, '<') >= 0:
		open := strings.IndexByte(word, '<')
		name, _, closed := strings.Cut(rest[open+1:], ">")
		if closed && len(name) > 1 && isPlaceholderName(name) && !strings.Contains(word, "</") && !isMarkup(name) {
			return "<" + name + ">"
		}
	}
	return ""
}

func isPlaceholderName(name string) bool {
	return name[0] != ' ' && strings.ContainsFunc(name, unicode.IsLetter) && isWord("x"+strings.NewReplacer(" ", "_", ":", "_").Replace(name))
}

// isMarkup tells an HTML tag stored as a value from a placeholder.
func isMarkup(name string) bool {
	return slices.Contains([]string{"html", "div", "span", "br", "hr", "em", "strong", "h1", "h2", "li", "ul", "script", "xml"}, name)
}
