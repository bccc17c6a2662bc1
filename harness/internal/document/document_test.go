package document

import (
	"fmt"
	"strings"
	"testing"
)

func TestHeadingsCodeAndCommentsKeepTheirLines(t *testing.T) {
	for name, tc := range map[string]struct{ content, want string }{
		"a.md":     {"# One\n\n<!-- c -->\n```\n# not one\n```\n\nTwo\n---\n\n    x\n", "headings 1 8; code 5:# not one, 11:x; comments 3"},
		"list.md":  {"- item\n\n  > ```sh\n  > a\n  > ```\n\n#hashtag\n", "headings; code 4:a; comments"},
		"a.rst":    {"===\nOne\n===\n\n.. c\n\nDo::\n\n  a\n\nTwo\n~~~\n", "headings 2 11; code 9:a; comments 5"},
		"a.adoc":   {"= One\n\n// c\n----\n== not one <1>\n----\n\n== Two\n", "headings 1 8; code 5:== not one; comments 3"},
		"a.html":   {"<h1>One</h1>\n<!-- @c -->\n<pre><b>a</b> &gt; b<br>c\nd</pre>\n<h2>Two</h2>\n", "headings 1 5; code 3:a > b, 3:c, 4:d; comments 2"},
		"a.txt":    {"One\n===\n\n# a remark\n> PING\n\n# Two\n", "headings 1 7; code; comments"},
		"saved.MD": {"\ufeff# หัวข้อ\r\n\r\n```\r\na\r\n```\r\n", "headings 1; code 4:a; comments"},
	} {
		format, _ := FormatOf(name)
		doc, err := Parse(format, []byte(tc.content))
		if err != nil {
			t.Fatal(err)
		}
		var headings, code, comments string
		for _, l := range doc.Headings() {
			headings += fmt.Sprint(" ", l.Number)
		}
		for _, b := range doc.Blocks {
			for _, l := range b.Lines {
				if text := strings.TrimSpace(l.Text); text != "" && b.Kind == Code {
					code += fmt.Sprintf(" %d:%s,", l.Number, text)
				} else if text != "" && b.Kind == Comment {
					comments += fmt.Sprint(" ", l.Number)
				}
			}
		}
		if got := "headings" + headings + "; code" + strings.TrimSuffix(code, ",") + "; comments" + comments; got != tc.want {
			t.Errorf("%s: %s, want %s", name, got, tc.want)
		}
	}
}
