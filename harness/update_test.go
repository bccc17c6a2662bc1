package harness

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/harness/internal/server/servertest"
	"github.com/rehearse/rehearse/harness/result"
)

func labelledOptions(t *testing.T) Options {
	return Options{Servers: []string{servertest.Binary(t, labelledVersion)}}
}

func writeAll(t *testing.T, documents map[string][]byte) string {
	t.Helper()
	folder := t.TempDir()
	for name, content := range documents {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func mustReport(t *testing.T) func(*result.Report, error) []result.Case {
	return func(report *result.Report, err error) []result.Case {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return report.Runs[0].Cases
	}
}

func TestUpdateMendsWhatItMayAndTouchesNothingElse(t *testing.T) {
	documents, opts, cases := everyDocument(t), labelledOptions(t), mustReport(t)
	folder := writeAll(t, documents)
	before := cases(Check(t.Context(), []string{folder}, opts))
	updated := cases(Update(t.Context(), []string{folder}, opts, nil))
	var second strings.Builder
	after := cases(Update(t.Context(), []string{folder}, opts, &second))
	if second.Len() > 0 {
		t.Errorf("a second update would change:\n%s", &second)
	}
	var refused []string
	for i, c := range after {
		name := filepath.Base(c.Name)
		if before[i].Tally().Fail == 0 && string(mustRead(t, c.Name)) != string(documents[name]) {
			t.Errorf("%s was true, and was changed", name)
		}
		if verdicts(c) != verdicts(updated[i]) || updated[i].Error != "" {
			t.Errorf("%s: the update reported %s, but a check gives%s", name, describe(updated[i]), describe(c))
		}
		for n, check := range c.Checks {
			if before[i].Checks[n].Status == result.Pass && check.Want != before[i].Checks[n].Want {
				t.Errorf("%s:%d passed, and was rewritten", name, check.Line)
			}
			if check.Status == result.Fail && !strings.Contains(check.Hint, "not recorded: ") {
				t.Errorf("%s:%d was left without a reason", name, check.Line)
			}
		}
		if c.Tally().Fail > 0 {
			refused = append(refused, name)
		}
	}
	if want := []string{
		"bad-quotes.redis", "bare-commands.redis", "capture.redis", "error-and-success-confused.redis", "error-not-shown.redis", "for-ever.redis",
		"misspelt-command-shown-working.md", "module-typo.redis", "never-woken.redis", "typo-and-its-knock-on.redis",
	}; !slices.Equal(refused, want) {
		t.Errorf("left false:\n%q, want\n%q", refused, want)
	}
}

func TestAWriteKeepsModeAndLinkAndYieldsToAnEditor(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("file modes and links differ on Windows")
	}
	folder := writeAll(t, map[string][]byte{"real.md": []byte("old")})
	target, link := filepath.Join(folder, "real.md"), filepath.Join(folder, "link.md")
	if err := errors.Join(os.Chmod(target, 0o640), os.Symlink("real.md", link), change{file: link, old: []byte("old"), new: []byte("new")}.write()); err != nil {
		t.Fatal(err)
	}
	file, _ := os.Lstat(target)
	linked, _ := os.Lstat(link)
	if string(mustRead(t, target)) != "new" || file.Mode() != 0o640 || linked.Mode()&os.ModeSymlink == 0 {
		t.Errorf("the file is %q with mode %v, and the link has mode %v", mustRead(t, target), file.Mode(), linked.Mode())
	}
	err := change{file: link, old: []byte("old"), new: []byte("newer")}.write()
	if !errors.Is(err, errChangedMeanwhile) || string(mustRead(t, target)) != "new" {
		t.Errorf("over a file that changed: %v, and it is now %q", err, mustRead(t, target))
	}
}

func TestAudit(t *testing.T) {
	cases := mustReport(t)
	for _, c := range cases(Audit(t.Context(), []string{"../transcripts"}, labelledOptions(t))) {
		if strings.Trim(verdicts(c), "pr") != "" {
			t.Errorf("%s has a weakness:%s", c.Name, describe(c))
		}
	}
	for content, want := range map[string]string{
		"> SET k v EX 60\nOK\n> TTL k\n(integer) 60\n":                                        "pf",
		"> SET k v EX 60\nOK\n> TTL k\n(integer) 60\n> TTL k\n(integer) 60\n":                 "ppf",
		"> TIME\n1) \"1700000000\"\n2) \"5\"\n":                                               "f",
		"> ECHO a\n<@>\n> RPUSH l a b\n(integer) 2\n> LRANGE l 0 -1\n1) \"a\"\n...\n":         "fpf",
		"> XADD s * a 1\n\"1700000000000-0\"\n":                                               "f",
		"> XADD s * a 1\n\"1700000000000-0\"\n> XDEL s 1700000000000-0\n(integer) 1\n":        "pp",
		"> SET k v EXAT 4102444800\nOK\n":                                                     "u",
		"# @clock strict\n> SET k v EX 3\nOK\n# wait 1.5 s\n> TTL k\n(integer) 1\n":           "pf",
		"# @clock strict\n> SET k v EX 3\nOK\n# wait 1.55 s\n> TTL k\n(integer) 1\n":          "pp",
		"# @clock strict\n> SET k v EX 3\nOK\n# wait 3 s\n> GET k\n(nil)\n> PING\n\"PANG\"\n": "puf",
	} {
		folder := writeAll(t, map[string][]byte{"a.redis": []byte(content)})
		if got := cases(Audit(t.Context(), []string{folder}, labelledOptions(t)))[0]; verdicts(got) != want {
			t.Errorf("%s: %s, want %s%s", content, verdicts(got), want, describe(got))
		}
	}
}
