package reply

import (
	"encoding/json"
	"strconv"
	"strings"
)

// Style is one of redis-cli's ways to print.
type Style uint8

// The styles, by the flag that selects them.
const (
	Terminal Style = iota
	Raw            // --raw, and always for commands such as INFO
	CSV            // --csv
	JSON           // --json
)

// Format prints replies as redis-cli does, without the last line end.
func Format(style Style, values ...Value) string {
	return string(AppendFormat(nil, style, values))
}

// AppendFormat is Format into a buffer.
func AppendFormat(out []byte, style Style, values []Value) []byte {
	for i, v := range values {
		if i > 0 {
			out = append(out, '\n')
		}
		switch {
		case style == Raw:
			out = appendRaw(out, v)
		case style == CSV:
			out = appendCSV(out, v)
		case style == JSON:
			out = appendJSON(out, v)
		case IsInvalidation(v):
			out = appendInvalidation(out, v.Items[1])
		default:
			out = appendTerminal(out, v, 0)
		}
	}
	return out
}

const invalidatePrefix = "-> invalidate: "

// IsInvalidation reports whether v is a client-side caching push that names keys.
func IsInvalidation(v Value) bool {
	return v.Kind == Push && len(v.Items) == 2 && v.Items[0].Text == "invalidate" && v.Items[1].Kind == Array
}

func appendInvalidation(out []byte, keys Value) []byte {
	out = append(out, invalidatePrefix...)
	for i, key := range keys.Items {
		if i > 0 {
			out = append(out, ", "...)
		}
		out = append(append(append(out, '\''), key.Text...), '\'')
	}
	return out
}

func appendTerminal(out []byte, v Value, indent int) []byte {
	switch v.Kind {
	case Nil:
		return append(out, "(nil)"...)
	case Error:
		return append(append(out, "(error) "...), v.Text...)
	case Integer:
		return append(append(out, "(integer) "...), v.Text...)
	case Double:
		return append(append(out, "(double) "...), v.Text...)
	case BigNumber:
		return append(append(out, "(big number) "...), v.Text...)
	case Bool:
		return append(append(append(out, '('), v.Text...), ')')
	case Bulk:
		return appendQuoted(out, v.Text)
	case Elision:
		return append(out, "..."...)
	case Placeholder:
		return append(append(append(out, "<@"...), v.Text...), '>')
	case Array, Set, Map, Push:
		return appendAggregate(out, v, indent)
	default:
		return append(out, v.Text...)
	}
}

func appendAggregate(out []byte, v Value, indent int) []byte {
	mark, empty, stride := byte(')'), "(empty array)", 1
	switch v.Kind {
	case Set:
		mark, empty = '~', "(empty set)"
	case Map:
		mark, empty, stride = '#', "(empty hash)", 2
	case Push:
		empty = "(empty push)"
	default:
	}
	count := len(v.Items) / stride
	if count == 0 {
		return append(out, empty...)
	}
	width := len(strconv.Itoa(count))
	inner := indent + width + len(") ")
	for i := range count {
		if i > 0 {
			out = appendSpaces(append(out, '\n'), indent)
		}
		var digits [20]byte
		number := strconv.AppendInt(digits[:0], int64(i+1), 10)
		out = append(append(appendSpaces(out, width-len(number)), number...), mark, ' ')
		out = appendTerminal(out, v.Items[i*stride], inner)
		if v.Kind == Map {
			out = append(out, " => "...)
			if isMultiline(v.Items[2*i+1]) {
				out = appendSpaces(append(out, '\n'), inner)
			}
			out = appendTerminal(out, v.Items[2*i+1], inner)
		}
	}
	return out
}

func appendSpaces(out []byte, count int) []byte {
	for range count {
		out = append(out, ' ')
	}
	return out
}

func isMultiline(v Value) bool {
	perLine := 1
	if v.Kind == Map {
		perLine = 2
	}
	return len(v.Items) > perLine || len(v.Items) == perLine && isMultiline(v.Items[perLine-1])
}

func appendRaw(out []byte, v Value) []byte {
	if v.Kind == Bool {
		return appendTerminal(out, v, 0)
	}
	for i, item := range v.Items {
		if v.Kind == Map && i%2 == 1 {
			out = append(out, ' ')
		} else if i > 0 {
			out = append(out, '\n')
		}
		out = appendRaw(out, item)
	}
	return append(out, v.Text...)
}

func appendCSV(out []byte, v Value) []byte {
	switch {
	case v.Kind == Nil:
		return append(out, "NULL"...)
	case v.Kind == Error:
		return appendQuoted(append(out, "ERROR,"...), v.Text)
	case v.IsText():
		return appendQuoted(out, v.Text)
	}
	for i, item := range v.Items {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendCSV(out, item)
	}
	return append(out, v.Text...)
}

func appendJSON(out []byte, v Value) []byte {
	switch {
	case v.Kind == Nil:
		return append(out, "null"...)
	case v.Kind == Error:
		return appendJSON(append(out, "error:"...), String(v.Text))
	case v.IsText():
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(v.Text) // a string always encodes
		return append(out, strings.TrimSuffix(text.String(), "\n")...)
	case !v.IsAggregate():
		return append(out, v.Text...)
	}
	brackets, separators := "[]", ",,"
	if v.Kind == Map {
		brackets, separators = "{}", ",:"
	}
	out = append(out, brackets[0])
	for i, item := range v.Items {
		if i > 0 {
			out = append(out, separators[i%2])
		}
		out = appendJSON(out, item)
	}
	return append(out, brackets[1])
}
