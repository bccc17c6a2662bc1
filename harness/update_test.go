package harness

import (
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rehearse/rehearse/harness/internal/page/pagetest"
	"github.com/rehearse/rehearse/harness/internal/server/servertest"
	"github.com/rehearse/rehearse/harness/result"
)

func labelledOptions(t *testing.T) Options {
	return Options{Servers: []string{servertest.Binary(t, pagetest.Version)}}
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
	documents, opts, cases := pagetest.EveryDocument(t), labelledOptions(t), mustReport(t)
	folder := writeAll(t, documents)
	before := cases(Check(t.Context(), []string{folder}, opts))
	updated := cases(Update(t.Context(), []string{folder}, opts, nil))
	var second strings.Builder
	after := cases(Update(t.Context(), []string{folder}, opts, &second))
	if second.Len() > 0 {
		t.Errorf("a second update would change:\n%s", &second)
	}
	var mended []string
	for i, c := range after {
		name := filepath.Base(c.Name)
		if before[i].Tally().Fail == 0 && string(pagetest.MustRead(t, c.Name)) != string(documents[name]) {
			t.Errorf("%s was true, and was changed", name)
		}
		if pagetest.Verdicts(c) != pagetest.Verdicts(updated[i]) || updated[i].Error != "" {
			t.Errorf("%s: the update reported %s, but a check gives%s", name, pagetest.Describe(updated[i]), pagetest.Describe(c))
		}
		for n, check := range c.Checks {
			if before[i].Checks[n].Status == result.Pass && check.Want != before[i].Checks[n].Want {
				t.Errorf("%s:%d passed, and was rewritten", name, check.Line)
			}
			if check.Status == result.Fail && !strings.Contains(check.Hint, "not recorded: ") {
				t.Errorf("%s:%d was left without a reason", name, check.Line)
			}
		}
		if before[i].Tally().Fail > 0 && c.Tally().Fail == 0 {
			mended = append(mended, name)
		}
	}
	for _, name := range []string{"bad-quotes.redis", "capture.redis", "date-in-the-past.redis", "error-not-shown.redis", "gone-too-soon.redis", "never-created.redis", "typo-and-its-knock-on.redis"} {
		if documents[name] == nil || slices.Contains(mended, name) {
			t.Errorf("%s was not left for its author to mend", name)
		}
	}
	if len(mended) < 60 {
		t.Errorf("only %d were mended whole: %q", len(mended), mended)
	}
}

func TestAudit(t *testing.T) {
	cases := mustReport(t)
	for _, c := range cases(Audit(t.Context(), []string{"../transcripts"}, labelledOptions(t))) {
		if strings.Trim(pagetest.Verdicts(c), "pr") != "" {
			t.Errorf("%s has a weakness:%s", c.Name, pagetest.Describe(c))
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
		if got := cases(Audit(t.Context(), []string{folder}, labelledOptions(t)))[0]; pagetest.Verdicts(got) != want {
			t.Errorf("%s: %s, want %s%s", content, pagetest.Verdicts(got), want, pagetest.Describe(got))
		}
	}
}

// cuttingProxy passes traffic to a real server. It drops the connection on
// which the word passes, once the server has had it, and counts how often it does.
func cuttingProxy(t *testing.T, target, word string) (address string, seen *atomic.Int32) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	seen = &atomic.Int32{}
	serve := func(client net.Conn) {
		defer client.Close()
		server, err := net.Dial("tcp", target)
		if err != nil {
			return
		}
		defer server.Close()
		go func() { _, _ = io.Copy(client, server) }()
		for buffer := make([]byte, 64<<10); ; {
			n, err := client.Read(buffer)
			if count := strings.Count(string(buffer[:n]), word); count > 0 {
				seen.Add(int32(count))
				_ = client.Close()
			}
			if _, failed := server.Write(buffer[:n]); err != nil || failed != nil {
				return
			}
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go serve(client)
		}
	}()
	return listener.Addr().String(), seen
}

func TestADroppedConnectionSendsNothingTwiceAndRecordsNothing(t *testing.T) {
	srv, err := servertest.Pool(t).Acquire(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer srv.Discard()
	upstream, _ := url.Parse(srv.URL())
	address, sent := cuttingProxy(t, upstream.Host, "INCR")
	const page = "> SELECT 0\nWRONG\n> INCR n\n(integer) 1\n> GET n\n\"1\"\n"
	folder := writeAll(t, map[string][]byte{"a.redis": []byte(page), "b.redis": []byte("> DBSIZE\n(integer) 0\n")})
	cases := mustReport(t)(Update(t.Context(), []string{folder}, Options{Servers: []string{"redis://" + address}, Jobs: 1}, nil))
	if pagetest.Verdicts(cases[0]) != "fuu" || !strings.Contains(pagetest.Describe(cases[0]), "the connection was lost") || sent.Load() != 1 || pagetest.Verdicts(cases[1]) != "p" {
		t.Errorf("INCR was sent %d times:%s%s", sent.Load(), pagetest.Describe(cases[0]), pagetest.Describe(cases[1]))
	}
	if got := string(pagetest.MustRead(t, cases[0].Name)); got != page {
		t.Errorf("a broken run was recorded:\n%s", got)
	}
}
