package report_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/harness/report"
	"github.com/rehearse/rehearse/harness/result"
)

func excused(title string, category result.Category) result.Check {
	return result.Check{Title: title, Status: result.Unverified, Category: category, Reason: "the reason", Hint: "the line to paste"}
}

// site has that many ordinary pages, and then the few that need a maintainer.
func site(pages int) *result.Report {
	run := result.Run{Server: redis("8.8.0")}
	old := result.Check{Title: "GET old", Status: result.Fail, Want: `"a"`, Got: `"b"`, Known: true}
	run.Cases = append(run.Cases, page("docs/known.md", old))
	for i := range pages {
		run.Cases = append(run.Cases, page(fmt.Sprintf("docs/page%d.md", i),
			result.Check{Title: "PING", Status: result.Pass}, excused("JSON.GET k", result.Module), excused("DBSIZE", result.FreshStart)))
	}
	weak := page("docs/weak.md", result.Check{Title: "TTL k", Status: result.Fail, Reason: "an altered reply passes too", AuditFinding: true})
	weak.Kind = result.Audit
	run.Cases = append(run.Cases, weak,
		page("docs/new.md", excused("GET <key>", result.Placeholder), old, result.Check{Title: "SET k v", Status: result.Ran},
			result.Check{Title: "GET new", Status: result.Fail, Want: `"a"`, Got: `"b"`}),
		result.Case{Kind: result.Transcript, Name: "docs/usage.md", LeftAlone: []result.Omission{{Line: 4, Commands: 2, Reason: "it shows usage"}}})
	return result.NewReport(run)
}

func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, text)
		}
	}
}

func TestLargeSiteCountsWhatIsUnverified(t *testing.T) {
	r := site(50)
	r.Tolerate(result.Module)
	text := render(t, report.Text, r, report.Options{})
	wantGolden(t, "site.txt", text)

	listed := render(t, report.Text, r, report.Options{List: []result.Category{result.Module}})
	if strings.Count(listed, "tolerated unverified: JSON.GET k") != 50 || strings.Count(listed, "the line to paste") != 50 {
		t.Errorf("one category was asked for:\n%s", listed)
	}
	wantInOrder(t, render(t, report.Text, r, report.Options{Verbose: true}),
		"fail: GET new", "Audit findings", "fail: TTL k", "page49.md:5: unverified: DBSIZE", "known fail: GET old", "tolerated unverified",
		"pass: PING", "docs/usage.md:4: left alone: it shows usage (2 commands)")
}

func TestFewUnverifiedStepsAreListedUnasked(t *testing.T) {
	r := site(50)
	r.Tolerate(result.Module, result.FreshStart)
	if text := render(t, report.Text, r, report.Options{}); !strings.Contains(text, "new.md:1: unverified: GET <key>") || strings.Contains(text, "DBSIZE") {
		t.Errorf("one new step on a large site:\n%s", text)
	}
	var checks []result.Check
	for range 30 {
		checks = append(checks, excused("GET k", result.ExistingData))
	}
	text := render(t, report.Text, result.NewReport(result.Run{Cases: []result.Case{page("a.md", checks...)}}), report.Options{})
	if strings.Count(text, "the line to paste") != len(checks) {
		t.Errorf("many steps in one file:\n%s", text)
	}
}

func TestAHintIsNeverCut(t *testing.T) {
	check := excused("LLEN l", result.ExistingData)
	check.Hint = "@setup RPUSH l" + strings.Repeat(" item", 300)
	wantInOrder(t, render(t, report.Text, result.NewReport(result.Run{Cases: []result.Case{page("a.md", check)}}), report.Options{}), check.Hint)
}

func TestAFailureNeverFoldsUnderAToleratedStep(t *testing.T) {
	r := site(50)
	r.Runs[0].Cases[1].Checks[2] = result.Check{File: "docs/page0.md", Line: 5, Title: "GET after", Status: result.Fail, Cause: 3}
	r.Tolerate(result.Module)
	wantInOrder(t, render(t, report.Text, r, report.Options{}), "\ndocs/page0.md:5: fail: GET after")
	wantInOrder(t, render(t, report.GitHub, r, report.Options{}), "::error file=docs/page0.md,line=5")
}

func TestEveryFormatGivesEveryCategory(t *testing.T) {
	for _, category := range result.Categories() {
		r := result.NewReport(result.Run{Cases: []result.Case{page("a.md", excused("GET k", category))}})
		for format, want := range map[report.Format]string{
			report.Text:   `category +\| %[1]s\n(.|\n)* 1  %[1]s  tolerate = \["%[1]s"\]  \w+`,
			report.JSON:   `"category":"%s"`,
			report.JUnit:  `<error type="unverified" message="%s: the reason"`,
			report.GitHub: `::warning file=a.md,line=1,title=unverified \(%s\)`,
			report.HTML:   `<dt>category</dt><dd>%s</dd>`,
		} {
			if text := render(t, format, r, report.Options{}); !regexp.MustCompile(fmt.Sprintf(want, category)).MatchString(text) {
				t.Errorf("%s lacks the category %s:\n%s", format, category, text)
			}
		}
	}
}

func TestSiteInFormatsForMachines(t *testing.T) {
	r := site(2)
	r.Tolerate(result.Module)
	junit, github := render(t, report.JUnit, r, report.Options{}), render(t, report.GitHub, r, report.Options{})
	wantInOrder(t, junit, `failures="2" errors="3"`, `<skipped message="tolerated unverified: module: the reason"/>`, `<failure type="audit"`, `<failure type="fail"`)
	wantInOrder(t, github, "title=fail%3A GET new", "title=audit%3A TTL k", "title=unverified (fresh-start)")
	if strings.Contains(github, "title=unverified (module)") || strings.Contains(junit+github, "usage.md") {
		t.Errorf("what is tolerated or left alone is in the way:\n%s%s", junit, github)
	}
	wantInOrder(t, render(t, report.JSON, r, report.Options{}),
		`"coverage":{"found":14,"proved":2,"ran":1,"false":3,"weak":1,"unverified":5,"skipped":0,"left_alone":2}`, `"tolerated":true`, `"audit_finding":true`)
}

func TestMatrixComesFirstAndShowsWhatDiffers(t *testing.T) {
	r := result.NewReport(site(50).Runs[0], site(50).Runs[0])
	r.Runs[1].Server = redis("7.4.7")
	r.Runs[1].Cases[8].Checks[1].Needs = "8.0"
	text := render(t, report.Text, r, report.Options{})
	wantInOrder(t, text, "File or lab", "docs/page7.md", "needs 8.0", "docs/new.md", "50 more are unverified, known or skipped alike", "Server: Redis 8.8.0")
	if !report.Recognise(strings.NewReader(text)) {
		t.Error("the report is not recognised as one")
	}
	wantInOrder(t, render(t, report.HTML, r, report.Options{}), "By server", "By cause")
}

func TestHTMLIndexLeadsToEachFile(t *testing.T) {
	text := render(t, report.HTML, result.NewReport(site(3).Runs[0], site(3).Runs[0]), report.Options{})
	wantInOrder(t, text, "Coverage: ", "By cause", "tolerate = [&#34;module&#34;]", "By file", "<h3>Failures", "<h3>Audit findings", "docs/usage.md:4")
	links := regexp.MustCompile(`<a href="#([^"]+)">([^<]+)</a>`).FindAllStringSubmatch(text, -1)
	if len(links) != 2*(11+6) { // for each server: by cause, and by file
		t.Errorf("%d links", len(links))
	}
	for _, link := range links {
		before, after, _ := strings.Cut(text, `id="`+link[1]+`"`)
		if !strings.HasPrefix(before[strings.LastIndex(before, "<strong>"):], "<strong>"+link[2]+"<") || strings.Contains(after, `id="`+link[1]+`"`) {
			t.Errorf("%s does not lead to %s alone", link[1], link[2])
		}
	}
}

// Two checks in three are unverified, on 33,333 pages.
func BenchmarkWriteSite100k(b *testing.B) { benchmarkFormats(b, site(33_333)) }
