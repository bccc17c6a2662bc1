package document

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// htmlReader turns markup into the lines that a browser would show.
type htmlReader struct {
	*scanner
	block  Block
	line   Line
	text   strings.Builder
	begun  bool // the current line has text
	number int
	pre    int // how many preformatted elements are open
	// hidden is the element whose content is not part of the text, and
	// hiddenDepth how many of its kind are open.
	hidden      string
	hiddenDepth int
	// afterTagBreak makes "<br>" and a line end one break, not two.
	afterTagBreak bool
	// language is what an element around or inside the next <pre> has named.
	language string
}

func (s *scanner) html(from, to, firstLine int) {
	r := htmlReader{scanner: s, number: firstLine}
	r.startBlock(Prose)
	tokens := html.NewTokenizer(strings.NewReader(s.source[from:to]))
	for at := from; ; {
		kind := tokens.Next()
		end := at + len(tokens.Raw())
		number := r.number + strings.Count(s.source[at:end], "\n")
		switch kind {
		case html.ErrorToken:
			r.startBlock(Prose)
			return
		case html.TextToken:
			r.addText(at, end)
		case html.CommentToken:
			r.addComment(at, end)
		case html.StartTagToken, html.EndTagToken, html.SelfClosingTagToken:
			r.addTag(tokens.Token(), at)
		case html.DoctypeToken:
		}
		at, r.number = end, number
	}
}

func (r *htmlReader) startBlock(kind Kind) {
	if r.begun {
		r.endLine(0)
	}
	r.add(r.block)
	r.block = Block{Kind: kind, tagged: true, escaped: true, breaksByTag: kind == Prose}
}

// endLine ends the current line; at is where it stands if it is empty.
func (r *htmlReader) endLine(at int) {
	if !r.begun {
		r.line = lineAt(r.source, r.number, at, at)
	}
	r.line.Text = r.text.String()
	r.block.Lines = append(r.block.Lines, r.line)
	r.text.Reset()
	r.begun = false
}

func (r *htmlReader) addText(at, end int) {
	if r.hidden != "" {
		return
	}
	for piece := range strings.Lines(r.source[at:end]) {
		text := strings.TrimRight(piece, "\r\n")
		start := at
		if r.pre == 0 && !r.begun { // a browser drops this indentation
			start += len(text) - len(trimIndent(text))
			text = trimIndent(text)
		}
		if text != "" {
			span := lineAt(r.source, r.number, start, start+len(text))
			if !r.begun {
				r.line = span
			}
			r.line.end, r.begun, r.afterTagBreak = span.end, true, false
			r.text.WriteString(html.UnescapeString(text))
		}
		if strings.HasSuffix(piece, "\n") {
			if r.begun || r.pre > 0 && !r.afterTagBreak {
				r.endLine(at)
			}
			r.afterTagBreak = false
			r.number++
		}
		at += len(piece)
	}
}

func (r *htmlReader) addComment(at, end int) {
	if !strings.Contains(r.source[at:end], "@") || r.begun {
		return
	}
	r.startBlock(r.block.Kind)
	comment := Block{Kind: Comment}
	for piece := range strings.Lines(strings.TrimSuffix(strings.TrimPrefix(r.source[at:end], "<!--"), "-->")) {
		comment.Lines = append(comment.Lines, Line{Text: strings.TrimRight(piece, "\r\n"), Number: r.number + len(comment.Lines)})
	}
	r.add(comment)
}

func (r *htmlReader) addTag(tag html.Token, at int) {
	opens := tag.Type == html.StartTagToken
	if r.hidden == "" && opens && isHidden(tag) {
		r.hidden = tag.Data
	}
	if r.hidden != "" {
		if tag.Data == r.hidden && opens {
			r.hiddenDepth++
		} else if tag.Data == r.hidden {
			r.hiddenDepth--
		}
		if r.hiddenDepth == 0 {
			r.hidden = ""
		}
		return
	}
	if named := languageOf(tag); named != "" && (r.pre > 0 || tag.DataAtom != atom.Code) {
		r.language = named
	}
	switch tag.DataAtom {
	case atom.Pre, atom.Textarea, atom.Xmp, atom.Listing:
		if opens {
			r.pre++
			r.startBlock(Code)
		} else if r.pre = max(0, r.pre-1); r.pre == 0 {
			r.block.highlighted, r.language = r.language, ""
			r.startBlock(Prose)
		}
	case atom.Br:
		r.endLine(at)
		r.afterTagBreak, r.block.breaksByTag = true, true
	case atom.Div, atom.P, atom.Li, atom.Tr, atom.Dd, atom.Dt:
		if r.begun {
			r.endLine(at)
			r.afterTagBreak = true
		}
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		if r.pre == 0 {
			r.startBlock(Prose)
			r.block.isHeading = opens
		}
	case atom.Table, atom.Blockquote, atom.Section, atom.Figure, atom.Title:
		if r.pre == 0 {
			r.startBlock(Prose)
		}
	case atom.Code: // some editors make one of each line
		if opens && r.begun && r.pre > 0 && strings.HasSuffix(r.source[:at], "</code>") {
			r.endLine(at)
		}
	default:
		if opens && r.begun && hasClass(tag, "line", "ec-line", "token-line", "code-line") { // a line of its own by style alone
			r.endLine(at)
		}
	}
}

// languageOf reads the classes and attributes by which highlighters name a language.
func languageOf(tag html.Token) string {
	for _, a := range tag.Attr {
		if a.Key == "data-lang" || a.Key == "data-language" {
			return language(a.Val)
		}
		for class := range strings.FieldsSeq(a.Val) {
			for _, prefix := range []string{"language-", "lang-", "highlight-source-", "highlight-"} {
				if name, ok := strings.CutPrefix(class, prefix); ok && a.Key == "class" {
					return language(name)
				}
			}
		}
	}
	return ""
}

// isHidden reports whether an element is not text of the page, or is a
// highlighter's line number or callout.
func isHidden(tag html.Token) bool {
	return slices.Contains([]atom.Atom{atom.Script, atom.Style, atom.Button, atom.Svg}, tag.DataAtom) ||
		tag.DataAtom != atom.Pre && tag.DataAtom != atom.Code && hasClass(tag, "ln", "lnt", "lineno", "linenos", "line-number", "gutter", "conum")
}

func hasClass(tag html.Token, classes ...string) bool {
	return slices.ContainsFunc(tag.Attr, func(a html.Attribute) bool {
		return a.Key == "class" && slices.ContainsFunc(strings.Fields(a.Val), func(class string) bool { return slices.Contains(classes, class) })
	})
}
