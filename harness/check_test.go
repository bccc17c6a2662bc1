package harness

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rehearse/rehearse/harness/internal/server/servertest"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

// labelledVersion is the Redis that the test documents were labelled on.
const labelledVersion = "8.8.0"

func sessionOn(t testing.TB, version string, config Config) *Session {
	t.Helper()
	return &Session{opts: Options{Config: config}, pool: servertest.Open(t, servertest.Binary(t, version))}
}

// verdicts spells a case's statuses by their first letters.
func verdicts(c result.Case) string {
	var letters strings.Builder
	for _, check := range c.Checks {
		letters.WriteByte(check.Status[0])
	}
	if letters.Len() == 0 {
		return "-"
	}
	return letters.String()
}

func describe(c result.Case) string {
	text := c.Error
	for _, check := range c.Checks {
		text += fmt.Sprintf("\n%d %s: %s, got %q: %s; %s; %s", check.Line, check.Title, check.Status, check.Got, check.Reason, check.Hint, check.Steered)
	}
	return text
}

// labelledPage is a document of testdata/pages with what is expected of it.
type labelledPage struct {
	name, verdicts, mentions string
	content                  []byte
}

func labelledPages(t testing.TB) (pages []labelledPage) {
	t.Helper()
	files, _ := filepath.Glob("../testdata/pages/*.txtar")
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range archive.Files {
			head, mentions, _ := strings.Cut(f.Name, " ~ ")
			name, letters, _ := strings.Cut(head, " ")
			pages = append(pages, labelledPage{name, letters, mentions, f.Data})
		}
	}
	if len(pages) == 0 {
		t.Fatal("no pages found")
	}
	return pages
}

type labelledCase struct {
	name    string
	content []byte
	steps   int
	failing string
}

func labelledCases(t testing.TB) (cases []labelledCase) {
	t.Helper()
	reader := csv.NewReader(strings.NewReader(string(mustRead(t, "../testdata/cases/expected.tsv"))))
	reader.Comma, reader.LazyQuotes = '\t', true
	rows, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows[1:] {
		steps, _ := strconv.Atoi(row[1])
		cases = append(cases, labelledCase{row[0], mustRead(t, "../testdata/cases/"+row[0]), steps, strings.TrimPrefix(row[2], "-")})
	}
	return cases
}

// everyDocument is all the labelled documents, by name.
func everyDocument(t testing.TB) map[string][]byte {
	t.Helper()
	all := map[string][]byte{}
	for _, p := range labelledPages(t) {
		all[p.name] = p.content
	}
	for _, c := range labelledCases(t) {
		all[c.name] = c.content
	}
	return all
}

func mustRead(t testing.TB, file string) []byte {
	t.Helper()
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestPages(t *testing.T) {
	s := sessionOn(t, labelledVersion, Config{})
	for _, p := range labelledPages(t) {
		t.Run(p.name, func(t *testing.T) {
			got := s.CheckDocument(t.Context(), p.name, p.content)
			if verdicts(got) != p.verdicts || got.Error != "" || !strings.Contains(describe(got), p.mentions) {
				t.Errorf("verdicts %s, want %s and a mention of %q%s", verdicts(got), p.verdicts, p.mentions, describe(got))
			}
		})
	}
}

func TestCases(t *testing.T) {
	s := sessionOn(t, labelledVersion, Config{})
	for _, c := range labelledCases(t) {
		got := s.CheckDocument(t.Context(), c.name, c.content)
		var failing []string
		for _, check := range got.Checks {
			if check.Status != result.Pass && check.Status != result.Ran {
				failing = append(failing, strconv.Itoa(check.Line))
			}
		}
		if len(got.Checks) != c.steps || strings.Join(failing, ",") != c.failing || got.Tally().Fail != len(failing) {
			t.Errorf("%s: want %d steps, failing on lines %q%s", c.name, c.steps, c.failing, describe(got))
		}
	}
}

func TestHowAFileIsSavedChangesNothing(t *testing.T) {
	s := sessionOn(t, labelledVersion, Config{})
	for name, content := range everyDocument(t) {
		clean := strings.ReplaceAll(strings.TrimPrefix(string(content), "\ufeff"), "\r\n", "\n")
		want := verdicts(s.CheckDocument(t.Context(), name, []byte(clean)))
		for way, saved := range map[string]string{
			"CRLF and a byte-order mark": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
			"no last line end":           strings.TrimSuffix(clean, "\n"),
			"trailing spaces":            strings.ReplaceAll(clean, "\n", " \n"),
		} {
			if got := s.CheckDocument(t.Context(), strings.ToUpper(name), []byte(saved)); verdicts(got) != want {
				t.Errorf("%s with %s: %s, want %s%s", name, way, verdicts(got), want, describe(got))
			}
		}
	}
}

func TestPipeliningChangesNoVerdict(t *testing.T) {
	s := sessionOn(t, labelledVersion, Config{})
	documents := everyDocument(t)
	// More documents can be named, such as a whole site's.
	if folder := os.Getenv("REHEARSE_TEST_DOCS"); folder != "" {
		names, _, err := Discover([]string{folder}, Config{})
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range names {
			documents[name] = mustRead(t, name)
		}
	}
	for name, content := range documents {
		var runs [2]string
		for i := range runs {
			options := Config{}.replayOptions(name)
			options.StepByStep = i == 1
			done, err := s.try(t.Context(), readPage(name, content, transcript.Options{}), options, false)
			if err != nil {
				t.Fatal(err)
			}
			runs[i] = verdicts(result.Case{Checks: done.Checks})
		}
		if runs[0] != runs[1] {
			t.Errorf("%s: pipelined %s, step by step %s", name, runs[0], runs[1])
		}
	}
	t.Logf("compared %d documents", len(documents))
}

func TestEveryReplyOfTheLessonCanFail(t *testing.T) {
	s := sessionOn(t, labelledVersion, Config{})
	lines := strings.Split(string(mustRead(t, "../transcripts/patterns-sessions-1.redis")), "\n")
	command, changed := 0, 0
	for i, line := range lines {
		if strings.HasPrefix(line, "127.0.0.1:6379> ") {
			command = i + 1
		}
		if line == "" || line[0] == '#' || command == i+1 {
			continue
		}
		wrong := strings.Replace(line, `"`, `"x`, 1)
		if head, number, ok := strings.Cut(line, "(integer) "); ok {
			n, _ := strconv.Atoi(number)
			wrong = fmt.Sprintf("%s(integer) %d", head, n-1)
		} else if wrong == line {
			wrong = "(nil)"
		}
		content := strings.Join(lines[:i], "\n") + "\n" + wrong + "\n" + strings.Join(lines[i+1:], "\n")
		var failing []int
		for _, check := range s.CheckDocument(t.Context(), "lesson.redis", []byte(content)).Checks {
			if check.Status != result.Pass {
				failing = append(failing, check.Line)
			}
		}
		if changed++; !cmp.Equal(failing, []int{command}) {
			t.Errorf("with %s on line %d, lines %v do not pass; want line %d alone", wrong, i+1, failing, command)
		}
	}
	if changed != 25 {
		t.Errorf("changed %d reply lines, want 25", changed)
	}
}

func TestOlderServersLackAndDoNotFail(t *testing.T) {
	lesson := bytes.ReplaceAll(mustRead(t, "../transcripts/patterns-sessions-1.redis"), []byte("@require"), []byte("needs"))
	for version, want := range map[string]struct{ verdicts, reason string }{
		"7.4.7":        {"pppppppppppuuppppp", "HGETEX needs Redis 8.0; this is 7.4.7"},
		"7.2.11":       {"ppppppppppuuuppppp", "HEXPIRE needs Redis 7.4; this is 7.2.11"},
		"valkey-9.1.0": {"pppppppppppppppppp", ""},
	} {
		got := sessionOn(t, version, Config{}).CheckDocument(t.Context(), "lesson.redis", lesson)
		if verdicts(got) != want.verdicts || !strings.Contains(describe(got), want.reason) {
			t.Errorf("on %s: %s, want %s and %q%s", version, verdicts(got), want.verdicts, want.reason, describe(got))
		}
	}
}

func TestBadInputNamesItsLine(t *testing.T) {
	s := sessionOn(t, labelledVersion, Config{})
	for content, want := range map[string]string{
		"> PING\nPONG\n# @wiat 1s\n> PING":                   "a.redis:3: unknown directive @wiat; did you mean @wait?",
		"# @wait soon\n> PING":                               `a.redis:1: @wait: "soon" is not a duration`,
		"# @wait 3h\n> PING":                                 "a.redis:1: @wait: a page may wait 10m0s in all",
		"# @skip\n> PING":                                    "a.redis:1: write @skip like this",
		"> PING\n# @skip why":                                "a.redis:2: no command follows @skip",
		"# @require reddis>=7\n> PING":                       "a.redis:1: @require:",
		"# @include /etc/passwd\n> PING":                     "a.redis:1: @include: /etc/passwd is not a .redis file",
		"redis GET k\n\"v\"":                                 "a.redis:2: a reply with no command above it",
		"\n> 100001 INCR n":                                  "a.redis:2: the command repeats more than the limit",
		strings.Repeat("> 100000 PING\n", 21):                "a.redis:21: the page sends more than the limit",
		"> SET k " + strings.Repeat("x", 16<<20):             "a.redis:1: the command is longer than the limit",
		strings.Repeat("\n", 4_000_001):                      "a.redis:4000001: the file is longer than the limit",
		strings.Repeat("x", 65<<20):                          "a.redis: the file is larger than the limit of 64 MiB",
		"> PING\n\x00":                                       "a.redis:2: a NUL byte",
		"> PING\n" + strings.Repeat("1) ", 5000) + "\"x\"\n": "items nest more than 128 deep",
	} {
		if got := s.CheckDocument(t.Context(), "a.redis", []byte(content)); !strings.Contains(describe(got), want) {
			t.Errorf("%.40q: %.200s, want %s", content, describe(got), want)
		}
	}
}

// FuzzCheck holds the whole way from a page to its verdicts against a panic. It
// is safe because no guarded command is ever sent.
func FuzzCheck(f *testing.F) {
	for _, p := range labelledPages(f) {
		if filepath.Ext(p.name) == ".redis" {
			f.Add(string(p.content))
		}
	}
	s := sessionOn(f, labelledVersion, Config{StepTimeout: &Duration{time.Second}})
	f.Fuzz(func(t *testing.T, content string) {
		p := readPage("a.redis", []byte(content), transcript.Options{})
		if p.err != nil || p.waits() {
			return
		}
		done, err := s.try(t.Context(), p, s.opts.Config.replayOptions(p.name), true)
		if err != nil || len(done.Checks) != len(p.Steps) || slices.ContainsFunc(done.Checks, func(c result.Check) bool { return c.Status == "" }) {
			t.Fatalf("not every step has a verdict: %v", err)
		}
	})
}

func TestMarkdownNestedPastTheLimitIsRefused(t *testing.T) {
	var lists strings.Builder
	for depth := range 3000 {
		lists.WriteString(strings.Repeat("  ", depth) + "- item\n")
	}
	for _, content := range []string{lists.String(), strings.Repeat(">", 100_000) + " x"} {
		if _, err := Transcripts("a.md", []byte(content)); err == nil || !strings.Contains(err.Error(), "nest more than 100 deep") {
			t.Errorf("%.20q: %v", content, err)
		}
	}
}
