package page

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/harness/internal/config"
	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/page/pagetest"
	"github.com/rehearse/rehearse/harness/internal/server/servertest"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

func checkerOn(t testing.TB, version string, settings config.Config) Checker {
	t.Helper()
	return Checker{Config: settings, Pool: servertest.Open(t, servertest.Binary(t, version))}
}

func TestPages(t *testing.T) {
	s := checkerOn(t, pagetest.Version, config.Config{})
	for _, p := range pagetest.Pages(t) {
		t.Run(p.Name, func(t *testing.T) {
			got := s.CheckDocument(t.Context(), p.Name, p.Content)
			if pagetest.Verdicts(got) != p.Verdicts || got.Error != "" || !strings.Contains(pagetest.Describe(got), p.Mentions) {
				t.Errorf("verdicts %s, want %s and a mention of %q%s", pagetest.Verdicts(got), p.Verdicts, p.Mentions, pagetest.Describe(got))
			}
		})
	}
}

func TestCases(t *testing.T) {
	s := checkerOn(t, pagetest.Version, config.Config{})
	for _, c := range pagetest.Cases(t) {
		got := s.CheckDocument(t.Context(), c.Name, c.Content)
		var failing []string
		for _, check := range got.Checks {
			if check.Status != result.Pass && check.Status != result.Ran {
				failing = append(failing, strconv.Itoa(check.Line))
			}
		}
		if len(got.Checks) != c.Steps || strings.Join(failing, ",") != c.Failing || got.Tally().Fail != len(failing) {
			t.Errorf("%s: want %d steps, failing on lines %q%s", c.Name, c.Steps, c.Failing, pagetest.Describe(got))
		}
	}
}

func TestLabelledDocuments(t *testing.T) {
	s := checkerOn(t, pagetest.Version, config.Config{})
	for _, l := range pagetest.LabelledDocuments(t) {
		got := s.CheckDocument(t.Context(), l.Name, l.Content)
		worst, failing, categorised := result.Pass, []int(nil), true
		for _, check := range got.Checks {
			switch {
			case check.Status == result.Fail:
				if worst = result.Fail; check.Cause == 0 {
					failing = append(failing, check.Line)
				}
			case check.Status == result.Unverified && worst != result.Fail:
				worst = result.Unverified
				categorised = categorised && (l.Categories[0] == "-" || slices.Contains(l.Categories, string(check.Category)))
			}
		}
		if len(got.Checks) == 0 || !slices.Contains(l.Verdicts, string(worst)) || worst == result.Unverified && !categorised ||
			worst == result.Fail && l.Failing != nil && !slices.Equal(failing, l.Failing) {
			t.Errorf("%s: want %s on lines %v, as %s%s", l.Name, l.Verdicts, l.Failing, l.Categories, pagetest.Describe(got))
		}
	}
}

func TestHowAFileIsSavedChangesNothing(t *testing.T) {
	s := checkerOn(t, pagetest.Version, config.Config{})
	for name, content := range pagetest.EveryDocument(t) {
		clean := strings.ReplaceAll(strings.TrimPrefix(string(content), "\ufeff"), "\r\n", "\n")
		want := pagetest.Verdicts(s.CheckDocument(t.Context(), name, []byte(clean)))
		for way, saved := range map[string]string{
			"CRLF and a byte-order mark": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
			"no last line end":           strings.TrimSuffix(clean, "\n"),
			"trailing spaces":            strings.ReplaceAll(clean, "\n", " \n"),
		} {
			if got := s.CheckDocument(t.Context(), strings.ToUpper(name), []byte(saved)); pagetest.Verdicts(got) != want {
				t.Errorf("%s with %s: %s, want %s%s", name, way, pagetest.Verdicts(got), want, pagetest.Describe(got))
			}
		}
	}
}

func TestPipeliningChangesNoVerdict(t *testing.T) {
	s := checkerOn(t, pagetest.Version, config.Config{})
	documents := pagetest.EveryDocument(t)
	// More documents can be named, such as a whole site's.
	if folder := os.Getenv("REHEARSE_TEST_DOCS"); folder != "" {
		err := filepath.WalkDir(folder, func(name string, entry fs.DirEntry, err error) error {
			if _, isDocument := document.FormatOf(name); err == nil && isDocument && entry.Type().IsRegular() {
				documents[name] = pagetest.MustRead(t, name)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	for name, content := range documents {
		var runs [2]string
		for i := range runs {
			p := Read(name, content, transcript.Options{})
			if p.Err != nil || len(p.Steps) == 0 {
				continue
			}
			q := s.inquire(t.Context(), p, ToCheck)
			q.replaying.StepByStep = i == 1
			done, err := q.conclude()
			if err != nil {
				t.Fatal(err)
			}
			runs[i] = pagetest.Verdicts(result.Case{Checks: done.Checks})
		}
		if runs[0] != runs[1] {
			t.Errorf("%s: pipelined %s, step by step %s", name, runs[0], runs[1])
		}
	}
	t.Logf("compared %d documents", len(documents))
}

func TestEveryReplyOfTheLessonCanFail(t *testing.T) {
	s := checkerOn(t, pagetest.Version, config.Config{})
	lines := strings.Split(string(pagetest.MustRead(t, "../../../transcripts/patterns-sessions-1.redis")), "\n")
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
	lesson := bytes.ReplaceAll(pagetest.MustRead(t, "../../../transcripts/patterns-sessions-1.redis"), []byte("@require"), []byte("needs"))
	for version, want := range map[string]struct{ verdicts, reason string }{
		"7.4.7":        {"pppppppppppuuppppp", "HGETEX needs Redis 8.0; this is 7.4.7"},
		"7.2.11":       {"ppppppppppuuuppppp", "HEXPIRE needs Redis 7.4; this is 7.2.11"},
		"valkey-9.1.0": {"pppppppppppppppppp", ""},
	} {
		got := checkerOn(t, version, config.Config{}).CheckDocument(t.Context(), "lesson.redis", lesson)
		if pagetest.Verdicts(got) != want.verdicts || !strings.Contains(pagetest.Describe(got), want.reason) {
			t.Errorf("on %s: %s, want %s and %q%s", version, pagetest.Verdicts(got), want.verdicts, want.reason, pagetest.Describe(got))
		}
	}
}

func TestBadInputNamesItsLine(t *testing.T) {
	s := checkerOn(t, pagetest.Version, config.Config{})
	for content, want := range map[string]string{
		"> PING\nPONG\n# @wiat 1s\n> PING":                   "a.redis:3: unknown directive @wiat; did you mean @wait?",
		"# @wait soon\n> PING":                               `a.redis:1: @wait: "soon" is not a duration`,
		"# @wait 3h\n> PING":                                 "a.redis:1: @wait: a page may wait 10m0s in all",
		"# @skip\n> PING":                                    "a.redis:1: write @skip like this",
		"> PING\n# @skip why":                                "a.redis:2: no command follows @skip",
		"# @require reddis>=7\n> PING":                       "a.redis:1: @require:",
		"# @include /etc/passwd\n> PING":                     "a.redis:1: @include: /etc/passwd is not a .redis file",
		"sidre GET k\n\"v\"":                                 "a.redis:2: a reply with no command above it",
		"\n> 100001 INCR n":                                  "a.redis:2: the command repeats more than the limit",
		strings.Repeat("> 100000 PING\n", 21):                "a.redis:21: the page sends more than the limit",
		"> SET k " + strings.Repeat("x", 16<<20):             "a.redis:1: the command is longer than the limit",
		strings.Repeat("\n", 4_000_001):                      "a.redis:4000001: the file is longer than the limit",
		strings.Repeat("x", 65<<20):                          "a.redis: the file is larger than the limit of 64 MiB",
		"> PING\n\x00":                                       "a.redis:2: a NUL byte",
		"> PING\n" + strings.Repeat("1) ", 5000) + "\"x\"\n": "items nest more than 128 deep",
	} {
		if got := s.CheckDocument(t.Context(), "a.redis", []byte(content)); !strings.Contains(pagetest.Describe(got), want) {
			t.Errorf("%.40q: %.200s, want %s", content, pagetest.Describe(got), want)
		}
	}
}

// FuzzCheck holds the whole way from a page to its verdicts against a panic. It
// is safe because no guarded command is ever sent.
func FuzzCheck(f *testing.F) {
	for _, p := range pagetest.Pages(f) {
		if filepath.Ext(p.Name) == ".redis" {
			f.Add(string(p.Content))
		}
	}
	s := checkerOn(f, pagetest.Version, config.Config{StepTimeout: &config.Duration{Duration: time.Second}})
	f.Fuzz(func(t *testing.T, content string) {
		p := Read("a.redis", []byte(content), transcript.Options{})
		if p.Err != nil || p.Waits() {
			return
		}
		done, err := s.Judge(t.Context(), p, ToAudit)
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
