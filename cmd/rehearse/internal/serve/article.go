package serve

import (
	"cmp"
	"html/template"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rehearse/rehearse/harness"
)

// An article is a file made ready to read.
type article struct {
	Title, Path, URL, Lang string
	// Titled is set when the text begins with its own heading.
	Titled bool
	Body   template.HTML
	// Problem is why the file's transcripts could not be read.
	Problem error
	// CheckAtOnce has the page replayed as soon as it opens, for its author.
	CheckAtOnce bool
}

// article renders a file of the shelf. With no name it is only the title.
func (s *Server) article(sh *shelf, name, title string) (*article, error) {
	if name == "" {
		return &article{Title: title, Lang: "en"}, nil
	}
	content, err := sh.read(name)
	if err != nil {
		return nil, err
	}
	l := layOut(sh, name, content)
	a := &article{
		Title: cmp.Or(l.title, title), Titled: l.titled, Path: sh.path(name), URL: sh.fileURL(name), Lang: language(content),
		Problem: l.problem, CheckAtOnce: len(s.Paths) > 0 && len(l.transcripts) > 0,
	}
	a.Body, err = s.views.fragment("parts", l.parts)
	return a, err
}

// A layout is a file as a sequence of finished HTML and of transcripts.
type layout struct {
	title       string
	titled      bool
	parts       []part
	transcripts []*transcript
	problem     error
}

type part struct {
	HTML       template.HTML
	Transcript *transcript
}

func (l *layout) addTranscript(lines []sourceLine, commands map[int][]string) {
	t := newTranscript(len(l.transcripts)+1, lines, commands)
	l.transcripts, l.parts = append(l.transcripts, t), append(l.parts, part{Transcript: t})
}

func layOut(sh *shelf, name string, content []byte) *layout {
	l := &layout{}
	text := decode(content)
	if isSource(name) {
		l.parts = []part{{HTML: codeBlock(extension(name), text)}}
		return l
	}
	var found []harness.Transcript
	found, l.problem = harness.Transcripts(sh.path(name), content)
	commands := map[int][]string{}
	for _, t := range found {
		for _, c := range t.Commands {
			commands[c.Line] = append(commands[c.Line], c.Text)
		}
	}
	switch ext := extension(name); {
	case isMarkdown(name):
		l.addMarkdown(text, sh.fileURL(name), found, commands)
	case ext == "redis" && len(commands) > 0:
		l.addTranscript(numbered(text), commands)
	case ext == "html" || ext == "htm":
		l.addPlain(numbered(textOfHTML(text)), found, commands)
	default:
		l.addPlain(numbered(text), found, commands)
	}
	return l
}

// addPlain shows a format that is not rendered as its text, around its transcripts.
func (l *layout) addPlain(lines []sourceLine, found []harness.Transcript, commands map[int][]string) {
	next := 1
	prose := func(before int) {
		var text strings.Builder
		blank := true
		for _, line := range between(lines, next, before-1) {
			wasBlank := blank
			if blank = strings.TrimSpace(line.text) == ""; !blank || !wasBlank {
				text.WriteString(line.text + "\n")
			}
		}
		if text.Len() > 0 {
			l.parts = append(l.parts, part{HTML: `<div class="plain">` + escaped(strings.TrimRight(text.String(), " \t\n")) + `</div>`})
		}
	}
	for _, t := range found {
		prose(t.FirstLine)
		l.addTranscript(between(lines, t.FirstLine, t.LastLine), commands)
		next = t.LastLine + 1
	}
	prose(len(lines) + 1)
}

func escaped(text string) template.HTML {
	return template.HTML(template.HTMLEscapeString(text))
}

func decode(content []byte) string {
	text, _, _ := transform.String(encoding.BOMOverride(encoding.UTF8.NewDecoder()), string(content))
	return strings.ReplaceAll(text, "\r\n", "\n")
}

// textOfHTML drops the tags, scripts and comments, and leaves all text on the
// line that it was on.
func textOfHTML(source string) string {
	var text strings.Builder
	unseen := false
	for tokens := html.NewTokenizer(strings.NewReader(source)); tokens.Next() != html.ErrorToken; {
		breaks := strings.Count(string(tokens.Raw()), "\n")
		token := tokens.Token()
		if token.Type == html.TextToken && !unseen {
			text.WriteString(token.Data)
		} else {
			text.WriteString(strings.Repeat("\n", breaks))
		}
		unseen = token.Type == html.StartTagToken && (token.Data == "script" || token.Data == "style")
	}
	return text.String()
}

// language lets the browser pick fonts and a voice for a page written in Thai.
func language(content []byte) string {
	thai, letters := 0, 0
	for _, r := range string(content) {
		if unicode.IsLetter(r) {
			if letters++; unicode.Is(unicode.Thai, r) {
				thai++
			}
		}
	}
	if thai > letters/5 {
		return "th"
	}
	return "en"
}
