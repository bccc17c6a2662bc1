package reply

import (
	"encoding/json"
	"strings"
)

// OtherReadings returns the ways to read a page's lines besides Parse. Each
// drops something that tells values apart, such as indentation or quotes, so
// it needs the real replies to supply the nesting. They never supply a value.
func OtherReadings(style Style, lines []string, actual []Value) (readings [][]Value) {
	if len(lines) == 0 || len(actual) == 0 {
		return nil
	}
	if _, settled, _ := parse(lines, nil); !settled {
		if values, _, err := parse(lines, actual); err == nil {
			readings = append(readings, values)
		}
	}
	// Outside --raw, a line that redis-cli's own spelling explains is not a bare
	// value: "(nil)" is never the text (nil).
	if style != Terminal || Recognize(lines[0]) == Unshaped {
		if values, ok := readRaw(lines, actual); ok {
			readings = append(readings, values)
		}
		if v, ok := readJSON(style, strings.Join(lines, "\n")); ok {
			if v.Kind == Map && style != JSON && actual[0].IsAggregate() { // a hash, typed by hand
				v.Kind = actual[0].Kind
			}
			readings = append(readings, []Value{v})
		}
	}
	if v, ok := readRow(lines[0]); ok && len(lines) == 1 {
		readings = append(readings, []Value{v})
	}
	if len(lines) > 1 { // one long value, wrapped for the page
		for _, joint := range []string{" ", "", "\n"} {
			if values, err := Parse(joinWrapped(lines, joint)); err == nil {
				readings = append(readings, values)
			}
		}
	}
	return readings
}

// readRow reads a list of strings that is typed on one line, numbered or not.
func readRow(line string) (list Value, ok bool) {
	for line = strings.TrimSpace(line); line != ""; line = strings.TrimLeft(line, ", ") {
		if l, rest, numbered := cutLabel(line, 0); numbered && l.number == len(list.Items)+1 {
			line = trimLeft(rest)
		}
		if !strings.HasPrefix(line, `"`) {
			return Value{}, false
		}
		var text string
		if text, line, ok = Unquote(line); !ok {
			return Value{}, false
		}
		list = List(append(list.Items, String(text))...)
	}
	return list, len(list.Items) > 1
}

// joinWrapped joins to the line before it each line that starts no value.
func joinWrapped(lines []string, joint string) (joined []string) {
	var current strings.Builder
	for i, line := range lines {
		if i > 0 && (IsItem(line) || Recognize(line) > Unshaped) {
			joined = append(joined, current.String())
			current.Reset()
		} else if i > 0 {
			current.WriteString(joint)
			if joint != "\n" {
				line = strings.TrimSpace(line)
			}
		}
		current.WriteString(line)
	}
	return append(joined, current.String())
}

// readRaw deals lines out to the places where the real replies have values.
func readRaw(lines []string, actual []Value) (values []Value, ok bool) {
	r := rawReader{lines: lines}
	for i, v := range actual {
		values = append(values, r.like(v, i == len(actual)-1))
	}
	return values, len(r.lines) == 0
}

type rawReader struct{ lines []string }

// like reads a value shaped like actual. The last one takes all that is left, so
// that surplus lines count against the page.
func (r *rawReader) like(actual Value, last bool) Value {
	if !actual.IsAggregate() {
		count := 1 + strings.Count(strings.TrimRight(actual.Text, "\r\n"), "\n")
		if last {
			count = len(r.lines)
		}
		text := r.take(count)
		if text == "" && actual.Kind == Nil {
			return actual
		}
		return Value{Kind: Status, Text: text}
	}
	v := Value{Kind: actual.Kind}
	if len(actual.Items) == 0 && len(r.lines) > 0 && r.lines[0] == "" {
		r.take(1)
	}
	for i, item := range actual.Items {
		if len(r.lines) == 0 && Format(Raw, item) != "" { // blank lines at the end cannot be seen
			break
		}
		if actual.Kind == Map && i%2 == 0 && len(r.lines) > 0 { // a key shares its value's line
			key, value, _ := strings.Cut(r.lines[0], " ")
			if after, ok := strings.CutPrefix(r.lines[0], item.Text+" "); ok {
				key, value = item.Text, after
			}
			r.lines = append([]string{key, value}, r.lines[1:]...)
		}
		if len(r.lines) == 1 && IsElision(r.lines[0]) {
			break
		}
		v.Items = append(v.Items, r.like(item, last && item.IsAggregate() && i == len(actual.Items)-1))
	}
	if len(r.lines) == 1 && IsElision(r.lines[0]) {
		v.Items = append(v.Items, Value{Kind: Elision})
		if last {
			r.take(1)
		}
	}
	for last && len(r.lines) > 0 {
		v.Items = append(v.Items, Value{Kind: Status, Text: r.take(1)})
	}
	return v
}

func (r *rawReader) take(count int) string {
	count = min(count, len(r.lines))
	text := strings.Join(r.lines[:count], "\n")
	r.lines = r.lines[count:]
	return text
}

// readJSON reads the output of --json, or a list typed by hand as [1,2]. A
// line of --csv is such a list without its brackets.
func readJSON(style Style, text string) (Value, bool) {
	if style == CSV {
		text = "[" + strings.ReplaceAll(text, "NULL", "null") + "]"
	}
	if style != JSON && strings.IndexAny(text, "[{") != 0 || !json.Valid([]byte(text)) {
		return Value{}, false
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return jsonValue(decoder), true
}

func jsonValue(valid *json.Decoder) (v Value) {
	token, _ := valid.Token()
	switch token := token.(type) {
	case string:
		return String(token)
	case json.Number:
		if _, err := token.Int64(); err != nil {
			return Value{Kind: Double, Text: token.String()}
		}
		return Value{Kind: Integer, Text: token.String()}
	case bool:
		if v = (Value{Kind: Bool, Text: "false"}); token {
			v.Text = "true"
		}
	case json.Delim:
		if v.Kind = Array; token == '{' {
			v.Kind = Map
		}
		for valid.More() {
			v.Items = append(v.Items, jsonValue(valid))
		}
		_, _ = valid.Token() // the closing bracket
	}
	return v
}
