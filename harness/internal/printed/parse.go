// Package printed holds a value as a page states it against the text that a
// program printed, in whatever language. It knows nothing of Redis, and is pure.
package printed

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type kind uint8

const (
	word kind = iota
	quoted
	mark // punctuation
	dots
	phrase // items side by side
	group  // phrases between brackets, with commas between them
)

type node struct {
	kind kind
	// text is a leaf's, without quotes, or a group's opening bracket.
	text string
	// isBytes marks b'...'.
	isBytes bool
	// unordered marks a set or a map.
	unordered bool
	items     []node
}

func (n node) leaves(into []string) []string {
	if n.kind == word || n.kind == quoted {
		return append(into, n.text)
	}
	for _, item := range n.items {
		into = item.leaves(into)
	}
	return into
}

const (
	openers, closers = "([{", ")]}"
	deepest          = 64
)

// nodeNoise is what Node prints before an object that clients make without a prototype.
const nodeNoise = "[Object: null prototype] "

type parser struct {
	rest string
	// unclosed counts the brackets that the text left open.
	unclosed int
	elides   bool
}

// parse cuts text into one phrase for each line that is not inside brackets.
func parse(text string, elides bool) (lines []node, unclosed int) {
	p := parser{rest: strings.ReplaceAll(text, nodeNoise, ""), elides: elides}
	for p.rest != "" {
		if line := p.phrase(0, 0); len(line.items) > 0 {
			lines = append(lines, line)
		}
		p.rest = strings.TrimPrefix(p.rest, "\n")
	}
	return lines, p.unclosed
}

// phrase reads up to the end of the line, or in brackets of the item.
func (p *parser) phrase(closer byte, depth int) node {
	out := node{kind: phrase}
	for {
		p.rest = strings.TrimLeftFunc(p.rest, func(r rune) bool { return unicode.IsSpace(r) && (r != '\n' || closer != 0) })
		if p.rest == "" || p.rest[0] == '\n' || closer != 0 && (p.rest[0] == closer || p.rest[0] == ',') {
			return out
		}
		if closer == '}' && len(out.items) == 1 && p.rest[0] == ':' && !out.items[0].isBytes && out.items[0].kind == quoted {
			out.items[0].kind = word // a key is the same with quotes or without
		}
		item := p.item(closer == '}' && len(out.items) == 0, depth)
		if last := len(out.items) - 1; last >= 0 && item.kind == group && item.text == "[" && len(item.items) == 1 && strings.HasSuffix(":"+out.items[last].text, ":map") {
			item.items, item.unordered = entriesOf(item.items[0].items), true
		} else if last > 0 && out.items[last-1].kind == group && out.items[last-1].text == "[" && out.items[last].kind == word {
			item.unordered = false // as in []string{"a", "b"}
		}
		out.items = append(out.items, item)
	}
}

// entriesOf cuts the inside of a map as Go prints it, where only a key's colon tells that an entry starts.
func entriesOf(items []node) (entries []node) {
	for i, item := range items {
		if i == 0 || item.kind == dots || item.kind == word && (strings.Contains(item.text, ":") || i+1 < len(items) && items[i+1].text == ":") {
			entries = append(entries, node{kind: phrase})
		}
		entries[len(entries)-1].items = append(entries[len(entries)-1].items, item)
	}
	return entries
}

func (p *parser) item(isKey bool, depth int) node {
	if bracket := strings.IndexByte(openers, p.rest[0]); bracket >= 0 && depth < deepest {
		return p.group(bracket, depth+1)
	}
	if text, rest, ok := cutQuoted(strings.TrimPrefix(p.rest, "b")); ok {
		leaf := node{kind: quoted, text: text, isBytes: p.rest[0] == 'b'}
		p.rest = rest
		return leaf
	}
	end := wordEnd(p.rest, isKey)
	leaf := node{kind: word, text: p.rest[:max(1, end)]}
	if p.rest = p.rest[len(leaf.text):]; end == 0 {
		leaf.kind = mark
	} else if p.elides && (leaf.text == "..." || leaf.text == "…") {
		leaf.kind = dots
	}
	return leaf
}

func wordEnd(text string, isKey bool) int {
	for i, r := range text {
		switch {
		case unicode.IsSpace(r), strings.ContainsRune(openers+closers+",", r):
			return i
		case r == ':':
			next, _ := utf8.DecodeRuneInString(text[i+1:])
			if i == 0 || isKey || i+1 == len(text) || unicode.IsSpace(next) || strings.ContainsRune(openers+`"'`, next) {
				return i
			}
		case i > 0 && (r == '"' || r == '\'') && strings.ContainsRune("=>", rune(text[i-1])):
			return i
		}
	}
	return len(text)
}

func (p *parser) group(bracket, depth int) node {
	out, closer := node{kind: group, text: p.rest[:1], unordered: p.rest[0] == '{'}, closers[bracket]
	for p.rest = p.rest[1:]; ; p.rest = p.rest[1:] {
		item := p.phrase(closer, depth)
		if p.rest == "" && p.elides && len(item.items) > 0 && item.items[len(item.items)-1].kind == group {
			item.items = append(item.items, node{kind: dots}) // the text broke off inside it
		}
		out.items = appendItem(out.items, item)
		if p.rest == "" {
			p.unclosed++
			return out
		} else if p.rest[0] == closer {
			p.rest = p.rest[1:]
			return out
		}
	}
}

// appendItem also takes dots at either end of an item for items left out beside it.
func appendItem(items []node, item node) []node {
	switch last := len(item.items) - 1; {
	case last < 0:
		return items
	case item.items[0].kind == dots:
		return appendItem(append(items, item.items[0]), node{kind: phrase, items: item.items[1:]})
	case item.items[last].kind == dots && item.items[last-1].kind != mark:
		return append(items, item, item.items[last])
	}
	return append(items, item)
}

var unescape = strings.NewReplacer(`\'`, `'`, `\"`, `"`, `\\`, `\\`)

// cutQuoted reads a string that ends on its own line.
func cutQuoted(text string) (content, rest string, ok bool) {
	if text == "" || !strings.ContainsAny(text[:1], "'\"`") {
		return "", "", false
	}
	for i := 1; i < len(text) && text[i] != '\n'; i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return unescape.Replace(text[1:i]), text[i+1:], true
		}
	}
	return "", "", false
}
