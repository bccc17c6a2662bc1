package report_test

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/net/html"

	"github.com/rehearse/rehearse/harness/report"
	"github.com/rehearse/rehearse/harness/result"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func render(t *testing.T, format report.Format, r *result.Report, opts report.Options) string {
	t.Helper()
	var out strings.Builder
	if err := report.Write(&out, format, r, opts); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func wantGolden(t *testing.T, name, got string) {
	t.Helper()
	file := filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(file, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", file, diff)
	}
}

func redis(version string) result.Server {
	return result.Server{Kind: "binary", Name: "redis", Version: version, Source: "/usr/bin/redis-server", Pin: "redis:8.10.2-alpine"}
}

func page(name string, checks ...result.Check) result.Case {
	for i := range checks {
		checks[i].File, checks[i].Line = name, 2*i+1
	}
	return result.Case{Kind: result.Transcript, Name: name, Checks: checks}
}

func slidingTimeline() *result.Timeline {
	lives := func(ms int64) []result.Life {
		return []result.Life{{Key: "session:1", RemainingMS: ms}, {Key: "users", RemainingMS: result.NoExpiry}}
	}
	return &result.Timeline{Scale: "1 h = 200 ms", Events: []result.Event{
		{AtMS: 0, Command: "SET session:1 a PX 1000", Lives: lives(1000)},
		{AtMS: 300, Lives: lives(699)},
		{AtMS: 500, Story: "hour 2.5", Note: "the user comes back", Lives: lives(500)},
		{AtMS: 600, Command: "PEXPIRE session:1 1000", Lives: lives(1000)},
		{AtMS: 1700, Lives: lives(0)[1:]},
		{AtMS: 2000, Command: "DEL users"},
	}}
}

func sample() *result.Report {
	r := result.NewReport(result.Run{
		Server: redis("7.4.7"), Seconds: 1.5,
		Claims: []result.Claim{{ID: "c/hash", Text: "A hash holds fields."}, {ID: "c/slide", Text: "Use renews."}, {ID: "c/idle", Text: "Idle ends."}},
		Cases: []result.Case{
			page("good.redis",
				result.Check{Title: "HSET h f v", Status: result.Pass, Claim: "c/hash"},
				result.Check{Title: "SPOP s", Status: result.Pass, Steered: "removed the documented member"},
				result.Check{Title: "PING", Status: result.Ran}),
			page("docs/a, b.md",
				result.Check{Title: "GET k", Status: result.Fail, Want: `"50% off"`, Got: `"50% on"`, Hint: "line 1 sets it"},
				result.Check{Title: "HGETEX h", Status: result.Unverified, Category: result.Version, Reason: "HGETEX needs Redis 8.0; this is 7.4.7", Needs: "8.0"},
				result.Check{Title: "HTTL h", Status: result.Unverified, Category: result.Version, Cause: 3},
				result.Check{Title: "HLEN h", Status: result.Unverified, Category: result.Version, Cause: 5},
				result.Check{Title: "GET k", Status: result.Fail, Want: "(nil)", Got: `"x"`, Known: true},
				result.Check{Title: "GET new", Status: result.Fail, Want: "(nil)", Got: `"y"`, Cause: 9},
				result.Check{Title: "INCR n", Status: result.Pass, Want: "(integer) 1", Got: "(integer) 2", Updated: true},
				result.Check{Title: "SAVE", Status: result.Skipped, Reason: "@skip"}),
			{Kind: result.Transcript, Name: "bad.md", Error: "bad.md:7: unknown directive @x"},
			{Kind: result.Lab, Name: "c/sliding", Output: "alive\n", Notes: []string{"rerun once"}, Timeline: slidingTimeline(), Checks: []result.Check{{
				File: "lab.go", Line: 9, Title: "the deadline moves", Status: result.Fail, Want: "later", Got: "same", Claim: "c/slide",
				Evidence: result.Waited, Repeats: &result.Repeats{Runs: 8, Failed: 1},
			}}},
		},
	})
	r.Stale = []result.StaleEntry{{File: "good.redis", Title: "GET old"}}
	return r
}

func versions() *result.Report {
	pass := result.Check{Title: "PING", Status: result.Pass, Claim: "c/ping"}
	needs := func(status result.Status, version string) result.Check {
		check := result.Check{Title: "NEW", Status: status, Needs: version, Claim: "c/new"}
		if status == result.Unverified {
			check.Category = result.Version
		}
		return check
	}
	run := func(server result.Server, first, second result.Check) result.Run {
		return result.Run{Server: server, Cases: []result.Case{page("old.md", pass), page("บทเรียน.md", first, second)}}
	}
	return result.NewReport(
		run(result.Server{Kind: "container", Name: "redis", Version: "8.10.2", Pinned: true}, pass, needs(result.Pass, "")),
		run(redis("8.8.0"), pass, needs(result.Pass, "")),
		run(redis("7.4.7"), pass, needs(result.Skipped, "8.0")),
		run(redis("7.2.11"), needs(result.Unverified, "7.4"), needs(result.Unverified, "8.0")),
		run(result.Server{Kind: "binary", Name: "valkey", Version: "9.1.0"}, pass, result.Check{Title: "NEW", Status: result.Fail, Claim: "c/new"}),
	)
}

func TestFormats(t *testing.T) {
	wantGolden(t, "sample.txt", render(t, report.Text, sample(), report.Options{Claims: true}))
	wantGolden(t, "verbose.txt", render(t, report.Text, sample(), report.Options{Verbose: true}))
	wantGolden(t, "matrix.txt", render(t, report.Text, versions(), report.Options{Claims: true}))
	wantGolden(t, "sample.xml", render(t, report.JUnit, sample(), report.Options{}))

	parent, _ := filepath.Abs("..")
	annotations, found := strings.CutSuffix(
		render(t, report.GitHub, sample(), report.Options{Root: parent}), render(t, report.Text, sample(), report.Options{}))
	if !found {
		t.Error("the annotations are not followed by the text")
	}
	wantGolden(t, "github.txt", annotations)

	var timeline strings.Builder
	if err := report.WriteTimeline(&timeline, slidingTimeline(), report.Options{}); err != nil {
		t.Fatal(err)
	}
	wantGolden(t, "timeline.txt", timeline.String())
}

func TestFirstDifference(t *testing.T) {
	list := func(n, odd int) string {
		var lines []string
		for i := 1; i <= n; i++ {
			lines = append(lines, fmt.Sprintf("%2d) %t", i, i == odd))
		}
		return strings.Join(lines, "\n")
	}
	long := strings.Repeat("abcdefghij", 300)
	var checks []result.Check
	for _, c := range [][3]string{
		{"wide", `"日本語 a"`, `"日本語 b"`},
		{"Thai tone mark", `"น้ำที่ดี"`, `"น้ำที้ดี"`},
		{"Thai against escapes", `"กข"`, `"\xe0\xb8\x81\xe0\xb8\x84"`},
		{"invisible", "\"a\u00a0b\"", `"a b"`},
		{"long line", long + "1" + long, long + "2" + long},
		{"long list", list(50, 25), list(50, 0)},
		{"shorter list", list(2, 0), list(3, 0)},
		{"lost indentation", "1) 1) a\n2) b", "1) 1) a\n   2) c"},
		{"prefix", "OK", "OKAY"},
		{"no documented reply", "", "(error) ERR syntax error"},
	} {
		checks = append(checks, result.Check{Title: c[0], Status: result.Fail, Want: c[1], Got: c[2]})
	}
	wantGolden(t, "differences.txt", render(t, report.Text, result.NewReport(result.Run{Cases: []result.Case{page("a", checks...)}}), report.Options{}))
}

func TestFailedExerciseShowsWhatTheProgramDid(t *testing.T) {
	graded := result.Case{Kind: result.Exercise, Name: "c/touch", Output: "touching 1\n", Timeline: slidingTimeline(), Checks: []result.Check{{
		File: "touch.go", Title: "a dead session stays dead", Status: result.Fail, Reason: strings.Repeat("The key came back without a deadline. ", 3),
	}}}
	wantGolden(t, "exercise.txt", render(t, report.Text, result.NewReport(result.Run{Cases: []result.Case{graded}}), report.Options{}))
}

func TestColourAddsNothingElse(t *testing.T) {
	coloured := render(t, report.Text, sample(), report.Options{Color: true})
	pieces := strings.Split(coloured, "\x1b[")
	for i := 1; i < len(pieces); i++ {
		_, pieces[i], _ = strings.Cut(pieces[i], "m")
	}
	if diff := cmp.Diff(strings.Fields(render(t, report.Text, sample(), report.Options{})), strings.Fields(strings.Join(pieces, ""))); diff != "" || len(pieces) == 1 {
		t.Errorf("%d escapes; %s", len(pieces)-1, diff)
	}
}

func large(cases, each int) *result.Report {
	run := result.Run{Server: redis("8.8.0")}
	for i := range cases {
		checks := make([]result.Check, each)
		for j := range checks {
			checks[j] = result.Check{Title: fmt.Sprintf("GET key:%d", j), Status: result.Pass, Want: `"value"`, Got: `"value"`}
		}
		run.Cases = append(run.Cases, page(fmt.Sprintf("docs/page%d.md", i), checks...))
	}
	run.Cases[0].Checks[0].Status = result.Fail
	return result.NewReport(run)
}

func TestLargeRunListsOnlyProblems(t *testing.T) {
	if text := render(t, report.Text, large(100, 2), report.Options{}); !strings.Contains(text, "page0.md:1") || strings.Contains(text, "page1.md") {
		t.Error(text)
	}
}

func TestJSONRoundTrip(t *testing.T) {
	for _, r := range []*result.Report{sample(), versions(), hostile("<\x1b\u202e\u009b\x7f##[x]"), result.NewReport(), result.NewReport(result.Run{})} {
		text := render(t, report.JSON, r, report.Options{})
		var back result.Report
		if err := json.Unmarshal([]byte(text), &back); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(r, &back, cmpopts.EquateEmpty()); diff != "" {
			t.Error(diff)
		}
		for _, list := range []string{"runs", "cases", "checks"} {
			if strings.Contains(text, `"`+list+`":null`) {
				t.Errorf("%s is null in %s", list, text)
			}
		}
	}
}

// hostile is a report with the text in every field that a page or a server can fill.
func hostile(s string) *result.Report {
	check := result.Check{File: s, Line: 1, Title: s, Status: result.Fail, Want: s, Got: "#" + s, Reason: s, Hint: s, Claim: s, Steered: s}
	knockOn := result.Check{File: s, Line: 2, Title: s, Status: result.Unverified, Cause: 1, Needs: s, Category: result.Category(s)}
	timeline := &result.Timeline{Scale: s, Events: []result.Event{{Story: s, Command: s, Note: s, Lives: []result.Life{{Key: s, Field: s}}}}}
	run := result.Run{
		Server: result.Server{Kind: s, Name: "redis", Version: s, Source: s, Pin: s}, Claims: []result.Claim{{ID: s, Text: s}},
		Cases: []result.Case{
			{Kind: result.Lab, Name: s, Error: s, Notes: []string{s}, Output: s, Timeline: timeline, Checks: []result.Check{check, knockOn}},
			{Kind: result.Transcript, Name: s + "2", Checks: []result.Check{knockOn}, LeftAlone: []result.Omission{{Line: 3, Commands: 1, Reason: s}}},
		},
	}
	r := result.NewReport(run, run)
	r.Stale = []result.StaleEntry{{File: s, Title: s}}
	return r
}

func FuzzTextStaysText(f *testing.F) {
	for _, seed := range []string{
		"\x1b[2J\x1b]0;x\a", "a\rb\u009b\xff\x00\ufffe", "\u202eabc\u2066", "x\n::stop-commands::y", " ::add-mask::y", ":", "##[group]x", "###[a]",
		"a ##vso[task.complete]", `"><script>alert(1)</script>`, `" onload="x`, "]]></failure>$%0A", "</title><img src=x>",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		r, opts := hostile(s), report.Options{Verbose: true, Claims: true}
		single := result.NewReport(r.Runs[0])
		var timeline strings.Builder
		if err := report.WriteTimeline(&timeline, r.Runs[0].Cases[0].Timeline, opts); err != nil {
			t.Fatal(err)
		}
		text := render(t, report.Text, r, opts)
		annotations := strings.TrimSuffix(render(t, report.GitHub, r, opts), text)
		if n := strings.Count(annotations, "\n"); n > 4 {
			t.Errorf("%d lines for at most four annotations:\n%s", n, annotations)
		}
		junit := render(t, report.JUnit, r, opts)
		for _, out := range []string{
			report.Safe(s), text, render(t, report.Text, single, opts), timeline.String(), render(t, report.JSON, r, opts),
			strings.ReplaceAll("\n"+annotations, "\n::", "\n"),
		} {
			wantInert(t, out)
		}
		if err := xml.Unmarshal([]byte(junit), new(struct{})); err != nil {
			t.Errorf("JUnit: %v", err)
		}
		allowed := markupNames(render(t, report.HTML, hostile("x"), opts) + render(t, report.HTML, sample(), opts) + "<i>")
		for _, name := range markupNames(render(t, report.HTML, r, opts)) {
			if !slices.Contains(allowed, name) {
				t.Errorf("the text added %q to the page", name)
			}
		}
	})
}

func wantInert(t *testing.T, out string) {
	t.Helper()
	for line := range strings.Lines(out) {
		if strings.ContainsAny(line, "\x00\a\r\x1b\u009b\u202e\u2066") || strings.HasPrefix(strings.TrimSpace(line), "::") ||
			strings.Contains(line, "##[") || strings.Contains(line, "##vso[") {
			t.Errorf("live text in %q", line)
		}
	}
}

// markupNames lists the elements and attributes of a page.
func markupNames(page string) (names []string) {
	for tokens := html.NewTokenizer(strings.NewReader(page)); tokens.Next() != html.ErrorToken; {
		if token := tokens.Token(); token.Type == html.StartTagToken || token.Type == html.SelfClosingTagToken {
			names = append(names, token.Data)
			for _, attribute := range token.Attr {
				names = append(names, attribute.Key)
			}
		}
	}
	return names
}

func TestHTMLIsCompleteAndSelfContained(t *testing.T) {
	text := render(t, report.HTML, sample(), report.Options{})
	for _, part := range []string{"A hash holds fields.", "<mark>ff&#34;</mark>", "<svg", "GET old", "unknown directive"} {
		if !strings.Contains(text, part) {
			t.Errorf("the page lacks %q", part)
		}
	}
	for _, name := range markupNames(text) {
		if name == "src" || name == "script" || name == "href" && strings.Count(text, "href=") != strings.Count(text, `href="#`) {
			t.Errorf("the page has a %s", name)
		}
	}
}

func TestChartDrawsTheSawtooth(t *testing.T) {
	chart := string(report.Chart(slidingTimeline()))
	// Full at 0 ms, down to 40% and renewed at 600 ms, empty at 1600 ms of 2000.
	for _, part := range []string{`d="M0.0 0.0L300.0 60.0L300.0 0.0L800.0 100.0"`, "expired", "removed", "no expiry", ">PEXPIRE<", "hour 2.5"} {
		if !strings.Contains(chart, part) {
			t.Errorf("the chart lacks %q:\n%s", part, chart)
		}
	}
}

func TestChartKeepsWhatStandsOut(t *testing.T) {
	const id = ":0123456789abcdef01234567"
	start := []result.Life{{Key: "app:registry" + id, RemainingMS: 5000}, {Key: "app:ticket" + id, RemainingMS: 5000}}
	for i := range 30 {
		start = append(start, result.Life{Key: fmt.Sprintf("other%d", i), RemainingMS: result.NoExpiry})
	}
	end := slices.Clone(start)
	end[0].RemainingMS, end[1].RemainingMS = 4000, 4000
	start = append(start, result.Life{Key: "app:vault" + id, RemainingMS: 500})
	chart := string(report.Chart(&result.Timeline{Events: []result.Event{{Lives: start}, {AtMS: 1000, Lives: end}}}))
	for _, part := range []string{"app: registry:0123…, ticket:0123…<", "app:vault:0123…<", "expired", "Not drawn: 22 more keys"} {
		if !strings.Contains(chart, part) {
			t.Errorf("the chart lacks %q:\n%s", part, chart)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestWriteErrorsAreReturned(t *testing.T) {
	for _, format := range report.Formats() {
		if err := report.Write(fullDisk{}, report.Format(format), sample(), report.Options{}); !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("%s: got %v", format, err)
		}
	}
}

func BenchmarkWrite100k(b *testing.B) { benchmarkFormats(b, large(100, 1000)) }

func benchmarkFormats(b *testing.B, r *result.Report) {
	b.Helper()
	for _, format := range report.Formats() {
		b.Run(format, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := report.Write(io.Discard, report.Format(format), r, report.Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
