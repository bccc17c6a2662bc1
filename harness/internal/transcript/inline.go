package transcript

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// outputWords introduce a reply. A longer one comes before its own prefix.
var outputWords = []string{
	"expected output", "example output", "sample output", "expected result", "expected", "outputs", "output", "results", "result",
	"response", "reply", "return value", "returns", "returned", "return", "prints", "gives",
	"输出结果", "输出", "返回结果", "返回值", "返回", "执行结果", "运行结果", "结果", "輸出", "結果", "出力", "実行結果", "출력", "결과", "응답", "ผลลัพธ์",
}

var arrows = []string{"==>", "=>", "-->", "->", "→", "⇒", ">>>"}

func startsWithArrow(text string) bool {
	rest, found := cutAnyPrefix(text, arrows...)
	return found && strings.HasPrefix(rest, " ")
}

// cutOutputWord cuts a word such as "Result" off text, with any emphasis and colon.
func cutOutputWord(text string) (rest string, colon, found bool) {
	const longestWord = len("[secondary_label expected output")
	start := strings.TrimLeft(strings.TrimPrefix(text, "[secondary_label "), "*_[")
	head := strings.ToLower(start[:min(len(start), longestWord)])
	at := slices.IndexFunc(outputWords, func(word string) bool { return strings.HasPrefix(head, word) })
	if at < 0 {
		return text, false, false
	}
	rest = strings.TrimLeft(start[len(outputWords[at]):], "*_]")
	if outputWords[at][0] <= unicode.MaxASCII && rest != "" && rest[0] != ' ' && rest[0] != ':' {
		return text, false, false
	}
	rest, colon = cutAnyPrefix(trimIndent(rest), ":", "：")
	if colon {
		rest = strings.TrimPrefix(strings.TrimPrefix(rest, "**"), "__")
	}
	return trimIndent(rest), colon, true
}

// labelLength is the length of a leading label such as "Result: ", or 0. A lone
// word is a label only if it could hardly be a value.
func labelLength(text string) int {
	if len(text) < len("结果") || text[0] < 'A' && text[0] != '*' {
		return 0
	}
	rest, colon, found := cutOutputWord(text)
	if !found {
		return 0
	}
	spaced := rest == "" || text[len(text)-len(rest)-1] != ':' // "result:1" is a key
	if colon && spaced || rest == "" && (text[0] == '[' || text == "Output") {
		return len(text) - len(rest)
	}
	return 0
}

// statedReply finds the reply in a remark such as "# (integer) 2" or "=> 1", and
// returns where it starts. It is false if the remark holds none.
func statedReply(remark string) (start int, certainty Certainty, found bool) {
	remark = strings.ReplaceAll(remark, noBreakSpace, "  ") // as many bytes, so that start holds
	value, commented := cutAnyPrefix(remark, "###", "##", "#", "//", "-- ", ";", "＃")
	value, pointed := cutAnyPrefix(trimIndent(value), arrows...)
	value = trimIndent(value)
	if rest, colon, labelled := cutOutputWord(value); labelled && (commented || pointed || colon) {
		value, pointed = rest, pointed || colon || isToken(rest)
	}
	start, value = len(remark)-len(value), strings.TrimSpace(value)
	shape := reply.Recognize(value)
	switch {
	case value == "" || !commented && !pointed && (shape != reply.Certain || value[0] != '(') || isClientNote(remark) || reply.IsElision(value):
		return 0, Sure, false
	case shape == reply.Certain, shape == reply.Likely && !reply.IsItem(value) && (pointed || !continuesInWords(value)):
		return start, Sure, true
	case isErrorCode(firstWord(value)) && strings.Contains(value, " ") && !readsAsRemarkOnError(value):
		return start, Stated, true
	case pointed && (isToken(value) || value[0] == '[' || isRemarkedNumber(value)):
		return start, Stated, true
	}
	return start, Possible, pointed || isRemarkedNumber(value) || value == "nil" || shape == reply.Unshaped && value[0] == '"' && strings.HasSuffix(value, `"`)
}

// isRemarkedNumber recognises "5" and "5 (seconds)".
func isRemarkedNumber(text string) bool {
	number := firstWord(text)
	return isNumber(strings.TrimPrefix(number, "-")) && (number == text || reply.IsRemark(text[len(number):]))
}

// continuesInWords tells `"a" is the key` from `"a"  # the value`.
func continuesInWords(value string) bool {
	rest := reply.Remark(value)
	return rest != "" && !reply.IsRemark(rest)
}

// readsAsRemarkOnError tells "WRONGTYPE error" from an error's own text.
func readsAsRemarkOnError(value string) bool { return strings.Count(value, " ") < 3 }

// statedIn tells how much the reply in a remark looks like Redis's.
func statedIn(remark string) reply.Confidence {
	start, certainty, found := statedReply(remark)
	switch {
	case !found || certainty == Possible:
		return reply.Unshaped
	case certainty == Stated:
		return reply.Likely
	}
	return reply.Recognize(remark[start:])
}

// takeInline gives a step the reply that a remark at the end of l states, if any.
func (s *Step) takeInline(l document.Line, remark string) bool {
	start, certainty, found := statedReply(remark)
	at := strings.LastIndex(l.Text, remark)
	value := strings.TrimSpace(remark[start:])
	if !found {
		var end int
		start, end, found = toldReply(remark)
		value, certainty = remark[start:end], Possible
	}
	if !found || at < 0 || certainty == Possible && slices.Contains(s.Args, value) { // it only repeats an argument
		return false
	}
	s.Shown = []document.Line{l.Part(at+start, at+start+len(value))}
	s.extras().Inline, s.Certainty = true, certainty
	return true
}

// takeCommented gives a step the reply that the comments right under it state.
func (s *Step) takeCommented(lines []document.Line) {
	if len(lines) > 1 && isCommentedLabel(lines[0].Text) && isComment(trimIndent(lines[1].Text)) {
		if value := uncommented(lines[1]); hasText(value) {
			s.Shown = []document.Line{value}
			s.extras().Inline, s.Certainty = true, certaintyOf(s.Shown)
			s.takeCommentedItems(lines[1], lines[2:])
		}
	} else if len(lines) > 0 && s.takeInline(lines[0], strings.TrimSpace(lines[0].Text)) {
		s.takeCommentedItems(lines[0], lines[1:])
	}
}

func uncommented(l document.Line) document.Line {
	return l.Part(len(l.Text)-len(strings.TrimLeft(l.Text, "#/ \t")), len(l.Text))
}

// isCommentedLabel recognises "# Output:" alone on its line.
func isCommentedLabel(line string) bool {
	body := strings.TrimSpace(strings.TrimLeft(line, "#/ \t"))
	return isComment(trimIndent(line)) && body != "" && labelLength(body) == len(body)
}

// takeCommentedItems adds the rest of a list whose first item is in a comment on the line first.
func (s *Step) takeCommentedItems(first document.Line, below []document.Line) {
	column := strings.LastIndex(first.Text, s.Shown[0].Text)
	for _, l := range below {
		body := uncommented(l).Text
		if !reply.IsItem(s.Shown[0].Text) || !reply.IsItem(body) && !reply.IsElision(body) {
			break
		}
		s.Shown = append(s.Shown, l.Part(min(column, len(l.Text)-len(body)), len(l.Text)))
	}
}

// toldValue matches words or an arrow that tell a reply, and captures it.
var toldValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:[=-]>|→|\b(?:returns?|outputs?|prints|gives|(?:result|output|reply) is)\b|返回值?|结果[为是]?|输出)[:： \x60*]*` +
		`("[^"]*"|\(integer\) -?\d+|\(nil\)|nil|OK|-?\d+(?:\.\d+)?)[\x60*]*(?:[.。)）]?$|[,，（]| [(a-z])`)
})

// toldReply finds a reply that words tell of, as in "it returns 9 now", with no "if" to it.
func toldReply(text string) (from, to int, found bool) {
	all := toldValue().FindAllStringSubmatchIndex(text, 2)
	if len(all) != 1 || containsAny(" "+strings.ToLower(text), " if ", " when ", " otherwise", " or ", " would ", " not ", " on ", "如果", "否则", "则", "若", "时", "不存在", "成功") {
		return 0, 0, false
	}
	return all[0][2], all[0][3], true
}
