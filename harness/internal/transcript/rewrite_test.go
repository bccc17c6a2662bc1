package transcript_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/reply/replytest"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

func read(name, content string) (*document.Document, *transcript.Page, error) {
	format, _ := document.FormatOf(name)
	doc, err := document.Parse(format, []byte(content))
	if err != nil {
		return nil, nil, err
	}
	page, err := transcript.Read(doc, transcript.Options{})
	return doc, page, err
}

// A frame is a document of three steps, cut around the reply of the second.
type frame struct{ name, before, reply, after string }

var frames = []frame{
	{"a.redis", "> PING\nPONG\n> GET k  # read it", "\n1) \"a\"\n2) \"b\"", "\n# done\n> PING\nPONG\n"},
	{"none.redis", "> PING\nPONG\n> GET k", "", "\n\n> PING"},
	{"a.txt", "หัวข้อ\n\n    redis> PING\n    PONG\n    redis> GET k", "\n    (nil)", "\n\nThen:\n\n\tredis> PING\n"},
	{"fence.md", "# T\n\n```\n> PING\nPONG\n> GET k", "\n\"a\"", "\n```\n\n```\n> PING\n```\n"},
	{"nested.md", "1. Do:\n\n   > ```\n   > > PING\n   > PONG\n   > > GET k", "\n   > 1) \"a\"\n   > 2) \"b\"", "\n   > > PING\n   > ```\n"},
	{"tab.md", "Do:\n\n\t> PING\n\tPONG\n\t> GET k", "\n\t\"a\"", "\n\n\t> PING\n\nEnd.\n"},
	{"quote.md", "> redis> PING\n> redis> GET k", "\n> \"a\"", "\n> redis> PING\n\nEnd.\n"},
	{"breaks.md", "redis> PING<br>\nredis> GET k", "<br>\n1) \"a\"<br>\n2) \"b\"", "<br>\nredis> PING\n"},
	{"hugo.md", "{{< highlight bash >}}\n> PING\nPONG\n> GET k", "\n\"a\"", "\n> PING\n{{< / highlight >}}\n"},
	{"entities.md", "```\nredis&gt; PING\nredis&gt; GET k", "\n&quot;a&quot;", "\nredis&gt; PING\n```\n"},
	{"a.mdx", "<Tab>\n\n    ```sh\n    > PING\n    PONG\n    > GET k", "\n    \"a\"", "\n    > PING\n    ```\n\n</Tab>\n"},
	{"a.rst", ".. code-block:: text\n\n   redis> PING\n   redis> GET k", "\n   \"a\"", "\n   redis> PING\n\nEnd.\n"},
	{"a.adoc", "----\nredis> PING\nredis> GET k <1>", "\n1) \"a\"\n2) \"b\"", "\nredis> PING\n----\n<1> Read.\n"},
	{"pre.html", "<p>Do:</p>\n<pre>redis&gt; PING\n<b>redis&gt; GET k</b>\n<i>", "1)</i> <i>\"a\"</i>\n<i>2) \"b\"", "</i>\nredis&gt; PING</pre>\n"},
	{"br.html", "<pre>redis&gt; PING<br>redis&gt; GET k", "<br>1) \"a\"<br>2) \"b\"", "<br>redis&gt; PING</pre>"},
}

func TestAnyReplySplicesIntoAnyFormat(t *testing.T) {
	for _, f := range frames {
		t.Run(f.name, func(t *testing.T) {
			replytest.Check(t, func(t *rapid.T) {
				ends := strings.NewReplacer("\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end"))
				before, after := rapid.SampledFrom([]string{"", "\ufeff"}).Draw(t, "mark")+ends.Replace(f.before), ends.Replace(f.after)
				doc, page, err := read(f.name, before+ends.Replace(f.reply)+after)
				if err != nil || len(page.Steps) != 3 {
					t.Fatalf("the frame does not have three steps: %v", err)
				}
				want := []reply.Value{replytest.Value().Draw(t, "reply")}
				spliced, err := doc.Splice([]document.Edit{page.Steps[1].Rewrite(want, true)})
				text := string(spliced)
				if err != nil || !strings.HasPrefix(text, before) || !strings.HasSuffix(text, after) || strings.Count(text, "<i>") != strings.Count(text, "</i>") {
					t.Fatalf("more than the reply changed: %v\n%s", err, text)
				}
				if strings.Contains(before+after, "\r\n") && strings.Count(text, "\n") != strings.Count(text, "\r\n") {
					t.Fatalf("mixed line ends: %q", text)
				}
				_, again, err := read(f.name, text)
				if err != nil || len(again.Steps) != 3 || !cmp.Equal(again.Steps[1].Want, want, cmpopts.EquateEmpty()) {
					t.Fatalf("it does not read back: %v\n%s", err, text)
				}
			})
		})
	}
}

func TestRewriteKeepsWhatTheAuthorWrote(t *testing.T) {
	list := func(texts ...string) (v reply.Value) {
		for _, text := range texts {
			v = reply.List(append(v.Items, reply.String(text))...)
		}
		return v
	}
	for _, tc := range []struct {
		old    string
		actual reply.Value
		want   string
	}{
		{"(integer) 1   # the count\n(0.51s)", reply.Int(2), "(integer) 2   # the count\n(0.51s)"},
		{"1) “a”\n# between\n2) \"x\" // second", list("a", "b"), "1) “a”\n# between\n2) \"b\" // second"},
		{"1) \"b\" # bee", list("a", "b"), "1) \"a\"\n2) \"b\" # bee"},
		{"1) \"x\"\n... more ...\n4) \"d\"", list("a", "b", "c", "d", "e"), "1) \"a\"\n... more ...\n5) \"e\""},
		{"1) <@id>\n2) \"x\"", list("a", "b"), "1) <@id>\n2) \"b\""},
	} {
		doc, page, err := read("a.redis", "> GET k\n"+tc.old+"\n")
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := doc.Splice([]document.Edit{page.Steps[0].Rewrite([]reply.Value{tc.actual}, true)}); string(got) != "> GET k\n"+tc.want+"\n" {
			t.Errorf("got\n%swant\n%s", got, tc.want)
		}
	}
}

var update = flag.Bool("update", false, "rewrite the table of directives in the manual")

func TestTheManualListsTheDirectives(t *testing.T) {
	const file, header = "../../../docs/format.md", "| Directive | Meaning |\n|---|---|\n"
	table := header
	for _, d := range transcript.Directives() {
		table += fmt.Sprintf("| `%s` | %s |\n", d.Example, d.Help)
	}
	content, err := os.ReadFile(file)
	before, rest, found := strings.Cut(strings.ReplaceAll(string(content), "\r\n", "\n"), header)
	if err != nil || !found {
		t.Fatalf("no table of directives in %s: %v", file, err)
	}
	_, after, _ := strings.Cut("\n"+rest, "\n\n")
	if want := before + table + "\n" + after; *update {
		err = os.WriteFile(file, []byte(want), 0o600)
	} else if !strings.Contains(before+header+rest, table+"\n") {
		err = errors.New("the table is out of date; run: go test ./harness/internal/transcript -run Manual -update")
	}
	if err != nil {
		t.Error(err)
	}
}

var extensions = []string{".redis", ".md", ".html", ".rst", ".adoc", ".txt"}

func FuzzRead(f *testing.F) {
	files, _ := filepath.Glob("../../../testdata/cases/*.*")
	for _, file := range files {
		content, _ := os.ReadFile(file)
		f.Add(uint8(max(0, slices.Index(extensions, filepath.Ext(file)))), string(content))
	}
	for _, frame := range frames {
		f.Add(uint8(max(0, slices.Index(extensions, filepath.Ext(frame.name)))), frame.before+frame.reply+frame.after)
	}
	f.Fuzz(func(t *testing.T, format uint8, content string) {
		doc, page, err := read("a"+extensions[int(format)%len(extensions)], content)
		if err != nil {
			if _, located := errors.AsType[*document.Error](err); !located {
				t.Fatalf("an error without a line: %v", err)
			}
			return
		}
		var edits []document.Edit
		for _, step := range page.Steps {
			if step.Line < 1 || step.Line > 1+strings.Count(content, "\n")+strings.Count(content, "\r") {
				t.Fatalf("a step on line %d", step.Line)
			}
			if step.Block != nil {
				edits = append(edits, step.Rewrite([]reply.Value{reply.List(reply.Int(1), reply.String("a"))}, true))
			}
		}
		if same, err := doc.Splice(nil); err == nil && string(same) != content {
			t.Fatalf("no edit changed %q to %q", content, same)
		}
		_, _ = doc.Splice(edits)
	})
}
