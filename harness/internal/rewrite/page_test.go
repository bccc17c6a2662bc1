package rewrite

import (
	"context"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rehearse/rehearse/harness/internal/page"
	"github.com/rehearse/rehearse/harness/internal/page/pagetest"
	"github.com/rehearse/rehearse/harness/internal/reply/replytest"
	"github.com/rehearse/rehearse/harness/internal/server/servertest"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

func checker(t *testing.T) page.Checker {
	return page.Checker{Pool: servertest.Open(t, servertest.Binary(t, pagetest.Version))}
}

func rewritten(ctx context.Context, s page.Checker, name, content string, goal Goal) string {
	_, change := rewritePage(ctx, s, page.Read(name, []byte(content), transcript.Options{BareCommands: goal == FillMissing}), goal)
	if change == nil {
		return content
	}
	return string(change.new)
}

func TestOnlyTheLabelledLinesAreRewritten(t *testing.T) {
	s, changed := checker(t), 0
	for _, l := range pagetest.LabelledDocuments(t) {
		if l.AnyRewrite {
			continue
		}
		var kept strings.Builder
		for i, line := range slices.Collect(strings.Lines(string(l.Content))) {
			if slices.Contains(l.MayRewrite, i+1) {
				kept.WriteString(`(?:.*\n)+?`)
			} else {
				kept.WriteString(regexp.QuoteMeta(line))
			}
		}
		for _, goal := range []Goal{MendFalse, FillMissing} {
			got := rewritten(t.Context(), s, l.Name, string(l.Content), goal)
			if !regexp.MustCompile("^" + kept.String() + "$").MatchString(got) {
				t.Errorf("%s may change only on lines %v:\n%s", l.Name, l.MayRewrite, got)
			}
			if got != string(l.Content) {
				changed++
			}
		}
	}
	if changed == 0 {
		t.Error("nothing was rewritten at all")
	}
}

func TestWhatMayBeTrueOrTheAuthorsOwnIsKept(t *testing.T) {
	s, tried := checker(t), 0
	for _, p := range pagetest.Pages(t) {
		if !strings.HasPrefix(p.Name, "kept-") {
			continue
		}
		if tried++; rewritten(t.Context(), s, p.Name, string(p.Content), MendFalse) != string(p.Content) {
			t.Errorf("%s was rewritten", p.Name)
		}
	}
	if tried == 0 {
		t.Error("no page was tried")
	}
}

// A markup is how one format writes a heading, a paragraph and a block.
type markup struct {
	name, heading, paragraph, open, indent, close string
	escape                                        func(string) string
}

var markups = []markup{
	{"a.redis", "# %s\n", "# %s\n", "", "", "\n", strings.Clone},
	{"a.md", "## %s\n\n", "%s\n\n", "```\n", "", "```\n\n", strings.Clone},
	{"list.md", "## %s\n\n", "%s\n\n", "- Try:\n\n  ```sh\n", "  ", "  ```\n\n", strings.Clone},
	{"a.rst", "%s\n------\n\n", "%s\n\n", ".. code-block:: text\n\n", "   ", "\n", strings.Clone},
	{"a.adoc", "== %s\n\n", "%s\n\n", "----\n", "", "----\n\n", strings.Clone},
	{"a.txt", "%s\n======\n\n", "%s\n\n", "", "    ", "\n", strings.Clone},
	{"a.html", "<h2>%s</h2>\n", "<p>%s</p>\n", "<pre>\n", "", "</pre>\n", html.EscapeString},
}

var (
	pageCommands = []string{
		"SET k hello", `SET k "two words"`, "GET k", "APPEND k <b>", "INCR n", "INCR n   # one more", "DEL k", "RPUSH l a b", "LRANGE l 0 -1", "LPOP l",
		"SADD s x y", "SMEMBERS s", "SPOP s", "HSET h f ไทย", "HGETALL h", "EXPIRE k 60", "TTL k", "XADD x * f v", "MULTI", "EXEC", "GTE k", "SET k", "INCR l",
	}
	pageReplies = [][]string{
		nil, {"OK"}, {`"hello"`}, {"(integer) 1"}, {"(integer) 2"}, {"(nil)"}, {"(empty array)"}, {"7"}, {`1) "a"`, `2) "b"`}, {`1) "x"`}, {"(error) ERR no such thing"},
	}
	// What may stand under a reply, and must outlive it.
	pageAsides = []string{
		"", "# a remark", "// another", "(0.52s)", "This is what the server says.", "这是返回的结果。", "นี่คือผลลัพธ์ของคำสั่ง", "Note: the key stays.", "127.0.0.1:6379 GET k", "$ ls /tmp", "-----8<-----",
	}
)

// randomPage returns a page, mostly false, and a pattern that fixes all of it but its replies.
func randomPage(t *rapid.T, m markup) (content string, pattern *regexp.Regexp) {
	end := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end")
	var text, fixed strings.Builder
	write := func(lines string) {
		lines = strings.ReplaceAll(lines, "\n", end)
		text.WriteString(lines)
		fixed.WriteString(regexp.QuoteMeta(lines))
	}
	write(rapid.SampledFrom([]string{"", "\ufeff"}).Draw(t, "mark"))
	for range rapid.IntRange(1, 4).Draw(t, "blocks") {
		write(fmt.Sprintf(rapid.SampledFrom([]string{m.heading, m.paragraph}).Draw(t, "lead"), "Lists") + m.open)
		for range rapid.IntRange(1, 6).Draw(t, "steps") {
			write(m.indent + m.escape("127.0.0.1:6379> "+rapid.SampledFrom(pageCommands).Draw(t, "command")) + "\n")
			shown := rapid.SampledFrom(pageReplies).Draw(t, "reply")
			for _, line := range shown {
				text.WriteString(m.indent + m.escape(line) + end)
			}
			if shown == nil {
				continue
			}
			fixed.WriteString(`(?: *(?:["&(\d]|OK|QUEUED).*` + end + `)+`)
			if aside := rapid.IntRange(0, 2*len(pageAsides)).Draw(t, "aside"); aside < len(pageAsides) {
				write(m.indent + m.escape(pageAsides[aside]) + "\n")
			}
		}
		write(m.close)
	}
	return text.String(), regexp.MustCompile("^" + fixed.String() + "$")
}

func TestAnUpdateChangesOnlyRepliesAndASecondNothing(t *testing.T) {
	s, ctx, changed := checker(t), t.Context(), 0
	replytest.Check(t, func(t *rapid.T) {
		m := markups[rapid.IntRange(0, len(markups)-1).Draw(t, "markup")]
		content, allButReplies := randomPage(t, m)
		first := rewritten(ctx, s, m.name, content, MendFalse)
		if !allButReplies.MatchString(first) {
			t.Fatalf("more than replies changed in %s:\n%s\nbecame\n%s", m.name, content, first)
		}
		if second := rewritten(ctx, s, m.name, first, MendFalse); second != first {
			t.Fatalf("a second update changed %s:\n%s\nbecame\n%s\nand then\n%s", m.name, content, first, second)
		}
		if first != content {
			changed++
		}
	})
	if changed < 50 {
		t.Errorf("only %d pages were changed", changed)
	}
}
