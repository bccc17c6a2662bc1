package document

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// Edit puts new lines in the place of old ones, in one block.
type Edit struct {
	Block *Block
	// After is the line above Old. New lines copy its quote marks and
	// indentation, and follow it when Old is empty.
	After Line
	Old   []Line
	New   []string
}

// patch replaces a span of the source.
type patch struct {
	start, end int
	text       string
}

// Splice returns the file with the edits made. Every other byte stays, and so
// does a line whose text does not change.
func (d *Document) Splice(edits []Edit) ([]byte, error) {
	byteOrderMark, isUTF8 := bytes.CutSuffix(d.raw, []byte(d.source))
	if !isUTF8 {
		return nil, errNotUTF8
	}
	var patches []patch
	for _, edit := range edits {
		patches = d.appendPatches(patches, edit)
	}
	slices.SortStableFunc(patches, func(a, b patch) int { return cmp.Compare(a.start, b.start) })
	out, at := append(make([]byte, 0, len(d.raw)), byteOrderMark...), 0
	for _, p := range patches {
		out = append(append(out, d.source[at:max(at, p.start)]...), p.text...)
		at = max(at, p.end)
	}
	return append(out, d.source[at:]...), nil
}

func (d *Document) appendPatches(patches []patch, e Edit) []patch {
	last := e.After
	for i, old := range e.Old {
		start, end := int(old.start), int(old.end)
		switch {
		case i >= len(e.New):
			start = d.endOf(e.Block, e.Block.lineBefore(old))
			patches = append(patches, patch{start, end, d.tagsIn(e.Block, start, end)})
			continue
		case e.New[i] == old.Text:
		case isBlank(old) && !e.Block.tagged: // it may lack the block's prefix
			patches = append(patches, patch{d.startOfLine(start), end, d.prefixOf(e.After) + d.escape(e.Block, e.New[i])})
		default:
			patches = append(patches, patch{start, end, d.escape(e.Block, e.New[i]) + d.tagsIn(e.Block, start, end)})
		}
		last = old
	}
	var added strings.Builder
	for _, text := range e.New[min(len(e.Old), len(e.New)):] {
		added.WriteString(d.lineBreak(e.Block, e.After))
		added.WriteString(d.escape(e.Block, text))
	}
	at := d.endOf(e.Block, last)
	return append(patches, patch{at, at, added.String()})
}

func (b *Block) lineBefore(l Line) Line {
	at, _ := slices.BinarySearchFunc(b.Lines, l, func(a, b Line) int { return cmp.Compare(a.start, b.start) })
	return b.Lines[max(0, at-1)]
}

// endOf is where a line ends, with any callout that follows its text.
func (d *Document) endOf(b *Block, l Line) int {
	if b.tagged || d.isRendered(b) {
		return int(l.end)
	}
	if length := strings.IndexAny(d.source[l.end:], "\r\n"); length >= 0 {
		return int(l.end) + length
	}
	return len(d.source)
}

func (d *Document) startOfLine(at int) int { return strings.LastIndexAny(d.source[:at], "\r\n") + 1 }

// prefixOf is the container's markup before a line: indentation and quote marks.
func (d *Document) prefixOf(l Line) string { return d.source[d.startOfLine(int(l.start)):l.start] }

// lineBreak is what starts a new line like the given one.
func (d *Document) lineBreak(b *Block, like Line) string {
	if b.breaksByTag {
		return "<br>"
	}
	at := strings.IndexAny(d.source[like.end:], "\r\n") + int(like.end)
	if at < int(like.end) { // the last line: take the file's first line end
		at = strings.IndexAny(d.source, "\r\n")
	}
	lineEnd := "\n"
	if at >= 0 && d.source[at] == '\r' {
		if lineEnd = "\r"; strings.HasPrefix(d.source[at:], "\r\n") {
			lineEnd = "\r\n"
		}
	}
	if b.tagged {
		return lineEnd
	}
	if d.isRendered(b) {
		lineEnd = lineJoint(d.source[like.end:]) + lineEnd
	}
	return lineEnd + strings.TrimSuffix(d.prefixOf(like), "{`")
}

func (d *Document) isRendered(b *Block) bool { return d.Format == Markdown && b.Kind == Prose }

// HasTags reports whether there is markup between the characters of a line.
func (d *Document) HasTags(b *Block, l Line) bool {
	return b.tagged && l.Replaceable() && strings.Contains(d.source[l.start:l.end], "<")
}

var (
	escapeMarkup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	escapeQuotes = strings.NewReplacer(`"`, "&quot;")
)

func (d *Document) escape(b *Block, text string) string {
	if !b.escaped {
		return text
	}
	text = escapeMarkup.Replace(text)
	if b.quotesEscaped == nil {
		b.quotesEscaped = new(strings.Contains(d.source[b.Lines[0].start:b.Lines[len(b.Lines)-1].end], "&quot;"))
	}
	if *b.quotesEscaped {
		return escapeQuotes.Replace(text)
	}
	return text
}

// tagsIn returns the tags in a span whose text is dropped, so that the markup
// stays balanced. An element that is left empty goes too.
func (d *Document) tagsIn(b *Block, start, end int) string {
	if !b.tagged {
		return ""
	}
	var kept, open []string // open holds the names of the start tags that end kept
	tokens := html.NewTokenizer(strings.NewReader(d.source[start:end]))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		raw := string(tokens.Raw())
		name, _ := tokens.TagName()
		switch {
		case kind == html.TextToken, string(name) == "br":
		case kind == html.StartTagToken:
			kept, open = append(kept, raw), append(open, string(name))
		case kind == html.EndTagToken && len(open) > 0 && open[len(open)-1] == string(name):
			kept, open = kept[:len(kept)-1], open[:len(open)-1]
		default:
			kept, open = append(kept, raw), nil
		}
	}
	return strings.Join(kept, "")
}
