package transcript

import (
	"slices"
	"strings"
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
	value, commented := cutAnyPrefix(remark, "###", "##", "#", "//", "-- ", ";", "＃")
	value, pointed := cutAnyPrefix(trimIndent(value), arrows...)
	value = trimIndent(value)
	if rest, colon, labelled := cutOutputWord(value); labelled && (commented || pointed || colon) {
		value, pointed = rest, pointed || colon || isToken(rest)
	}
	start, value = len(remark)-len(value), strings.TrimSpace(value)
	shape := reply.Recognize(value)
	switch {
	case value == "" || !commented && !pointed || isClientNote(remark) || reply.IsElision(value):
		return 0, Sure, false
	case shape == reply.Certain, shape == reply.Likely && !reply.IsItem(value) && (pointed || !continuesInWords(value)):
		return start, Sure, true
	case isErrorCode(firstWord(value)) && strings.Contains(value, " ") && !readsAsRemarkOnError(value):
		return start, Stated, true
	case pointed && (isToken(value) || value[0] == '[' || isNumber(strings.TrimPrefix(firstWord(value), "-")) && reply.IsRemark(value[len(firstWord(value)):])):
		return start, Stated, true
	}
	return start, Possible, pointed || isNumber(strings.TrimPrefix(value, "-")) || value == "nil"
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
	if !found || at < 0 || certainty == Possible && slices.Contains(s.Args, value) { // it only repeats an argument
		return false
	}
	s.Shown = []document.Line{l.Part(at+start, at+start+len(value))}
	s.extras().Inline, s.Certainty = true, certainty
	return true
}

// takeCommented gives a step the reply that the comments right under it state,
// and returns how many lines that takes.
func (s *Step) takeCommented(lines []document.Line) int {
	if len(lines) == 0 || !s.takeInline(lines[0], strings.TrimSpace(lines[0].Text)) {
		return 0
	}
	column := strings.LastIndex(lines[0].Text, s.Shown[0].Text)
	for _, l := range lines[1:] {
		body := strings.TrimLeft(l.Text, "#/ \t")
		if !reply.IsItem(s.Shown[0].Text) || !reply.IsItem(body) && !reply.IsElision(body) {
			break
		}
		s.Shown = append(s.Shown, l.Part(min(column, len(l.Text)-len(body)), len(l.Text)))
	}
	return len(s.Shown)
}
