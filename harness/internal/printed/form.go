package printed

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Form is the kind of value that a text spells.
type Form uint8

// The forms. All but Bare are literals.
const (
	Bare Form = iota // anything else, such as words
	Number
	Text
	Truth
	Nothing
	Collection
)

// FormOf says what kind of literal a text is as a whole.
func FormOf(text string) Form {
	lines, unclosed := parse(text, true)
	if len(lines) != 1 || unclosed > 0 && !hasDots(text) {
		return Bare
	} else if strings.TrimSpace(text) == "set()" {
		return Collection
	}
	return lines[0].form()
}

func (n node) form() Form {
	switch n.kind {
	case quoted:
		return Text
	case word:
		return formOfWord(n.text)
	case phrase:
		if len(n.items) == 1 {
			return n.items[0].form()
		}
	case group:
		if (n.text != "(" || len(n.items) > 1) && !slices.ContainsFunc(n.items, func(item node) bool { return !item.isLiteralItem() }) {
			return Collection
		}
	case mark, dots:
	}
	return Bare
}

func (n node) isLiteralItem() bool {
	items := n.items
	if len(items) > 2 && (items[1].text == ":" || items[1].text == "=>") {
		items = items[2:]
	}
	return !slices.ContainsFunc(items, func(item node) bool { return item.kind != dots && item.form() == Bare })
}

func formOfWord(text string) Form {
	switch text {
	case "True", "False", "true", "false":
		return Truth
	case "None", "null", "nil", "<nil>", "undefined", "NULL":
		return Nothing
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil && strings.ContainsAny(text[len(text)-1:], "0123456789") {
		return Number
	}
	return Bare
}

// IsEmpty reports whether a text is nil, zero, false or an empty collection.
func IsEmpty(text string) bool {
	words := Words(text)
	return !slices.ContainsFunc(words, func(w string) bool {
		return formOfWord(w) != Nothing && !slices.Contains([]string{"", "0", "-2", "False", "false", "set", "map"}, w)
	})
}

// Words returns the words and strings of a text, in order.
func Words(text string) []string {
	lines, _ := parse(text, false)
	return node{kind: phrase, items: lines}.leaves(nil)
}

// Unquote returns what is between the quotes of a text that is one string.
func Unquote(text string) (content string, ok bool) {
	content, rest, ok := cutQuoted(strings.TrimSpace(text))
	return content, ok && rest == ""
}

// Plain spells a text as Go prints its values: with no quotes and no commas.
func Plain(text string) string {
	lines, _ := parse(text, false)
	var spell func(nodes []node, between string) string
	spell = func(nodes []node, between string) string {
		var parts []string
		for _, n := range nodes {
			switch {
			case n.kind == group:
				parts = append(parts, n.text+spell(n.items, " ")+string(closers[strings.Index(openers, n.text)]))
			case n.kind == phrase:
				parts = append(parts, spell(n.items, " "))
			case n.kind == word && n.text == "nil":
				parts = append(parts, "<nil>")
			case n.isBytes:
				parts = append(parts, "b'"+n.text+"'")
			case n.kind != mark || n.text != ",":
				parts = append(parts, n.text)
			}
		}
		return strings.Join(parts, between)
	}
	return spell(lines, "\n")
}

// IsOpen reports whether a text breaks off inside brackets.
func IsOpen(text string) bool {
	_, unclosed := parse(text, false)
	return unclosed > 0
}

var remarkStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\s+(?:\(.*[\pL].*\)\.?$|(?:#|//|<-+|←)\s*\S|(?:-+|—|–)\s+\pL+\s+\S|or (?:any|other|another|some|similar|less|so|slightly)\b)|;\s+\pL+\s|,\s+(?:because|since|as|so)\s+\S+\s`)
})

// CutRemark parts a stated value from the remark that follows it. It is clear if
// punctuation sets the remark apart, and not if words merely follow a literal.
func CutRemark(text string) (value, remark string, clear bool) {
	for _, at := range remarkStart().FindAllStringIndex(text, -1) {
		if value = text[:at[0]]; !IsOpen(value) && strings.Count(value, `"`)%2 == 0 && (!strings.Contains(value, "'") || FormOf(value) != Bare) {
			return value, text[at[0]:], true
		}
	}
	p := parser{rest: strings.TrimSpace(text), elides: true}
	if p.rest == "" || p.item(false, 0).form() == Bare {
		return text, "", false
	}
	after := strings.TrimLeft(p.rest, ",:-—– ")
	words := Words(after)
	if len(words) == 0 || !strings.HasPrefix(after, words[0]) || !isWordy(words[0]) || p.rest[0] == ',' && len(words) < 2 {
		return text, "", false
	}
	return strings.TrimSuffix(strings.TrimSpace(text), p.rest), p.rest, strings.ContainsAny(p.rest[:len(p.rest)-len(after)], "-—–")
}

func isWordy(text string) bool {
	return formOfWord(text) == Bare && !strings.ContainsAny(text, "0123456789:")
}

var numberRuns = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+(?:-\d+)?`) })

// Numbers returns the pairs of numbers that a pair such as "ttl=9s" and "ttl=10s" may have been made from.
func (p Pair) Numbers() (pairs []Pair) {
	stated, errStated := time.ParseDuration(p.Stated)
	printed, errPrinted := time.ParseDuration(p.Printed)
	if errStated == nil && errPrinted == nil {
		for _, unit := range []time.Duration{time.Second, time.Millisecond} {
			if printed%unit == 0 {
				pairs = append(pairs, Pair{strconv.FormatInt(int64(stated/unit), 10), strconv.FormatInt(int64(printed/unit), 10)})
			}
		}
	}
	runs := numberRuns()
	if !slices.Equal(runs.Split(p.Stated, -1), runs.Split(p.Printed, -1)) {
		return pairs
	}
	was := runs.FindAllString(p.Printed, -1)
	for i, number := range runs.FindAllString(p.Stated, -1) {
		if i < len(was) && number != was[i] {
			pairs = append(pairs, Pair{number, was[i]})
		}
	}
	return pairs
}
