package baseline_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/harness/internal/baseline"
	"github.com/rehearse/rehearse/harness/result"
)

// baselineProject makes a project with two pages the working directory.
func baselineProject(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	page := []byte("```\nredis> PING\nPONG\n```\n")
	if err := os.CopyFS(".", fstest.MapFS{"docs/a.md": {Data: page}, "docs/b.md": {Data: page}}); err != nil {
		t.Fatal(err)
	}
}

func wrongReply(title, want, got string) result.Check {
	return result.Check{Line: 3, Title: title, Status: result.Fail, Want: want, Got: got}
}

func pageCase(name string, checks ...result.Check) result.Case {
	return result.Case{Kind: result.Transcript, Name: name, Checks: checks}
}

func runOn(version string, cases ...result.Case) result.Run {
	return result.Run{Server: result.Server{Name: "redis", Version: version}, Cases: cases}
}

func storeBaseline(t *testing.T, runs ...result.Run) {
	t.Helper()
	if err := baseline.Write("known.toml", result.NewReport(runs...)); err != nil {
		t.Fatal(err)
	}
}

func wantAgainstBaseline(t *testing.T, file string, exit, stale int, runs ...result.Run) {
	t.Helper()
	known, err := baseline.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	report := result.NewReport(runs...)
	known.Apply(report)
	if report.ExitCode() != exit || len(report.Stale) != stale {
		t.Errorf("exit %d with stale %v; want exit %d with %d stale", report.ExitCode(), report.Stale, exit, stale)
	}
}

func TestBaselineKnowsOnlyTheSameProblem(t *testing.T) {
	get := wrongReply("GET k", `"a"`, `"b"`)
	moved, fixed := get, get
	moved.Line, fixed.Status = 90, result.Pass
	ttl := func(got string) result.Check {
		check := wrongReply("TTL k", "(integer) 5", got)
		check.Varies = true
		return check
	}
	module := result.Check{Title: "JSON.GET k", Status: result.Unverified}
	long := strings.Repeat("ก", 500)
	now := func(check result.Check, category result.Category) result.Check {
		check.Excuse(result.Excuse{Category: category})
		check.Got = check.Want
		return check
	}
	afresh, other := now(get, result.FreshStart), wrongReply("GET k", `"c"`, `"b"`)
	tolerated := now(other, result.Module)
	tolerated.Tolerated = true
	length := func(got string) result.Check { return wrongReply("LLEN l", "(integer) 7", got) }
	type checks = []result.Check
	for name, test := range map[string]struct {
		before, after checks
		exit, stale   int
	}{
		"moved":                  {checks{get}, checks{moved}, 0, 0},
		"fixed":                  {checks{get}, checks{fixed}, 0, 1},
		"once more":              {checks{get}, checks{get, moved}, 1, 0},
		"once less":              {checks{get, moved}, checks{get}, 0, 1},
		"other documented reply": {checks{get}, checks{wrongReply("GET k", `"c"`, `"b"`)}, 1, 1},
		"other actual reply":     {checks{get}, checks{wrongReply("GET k", `"a"`, `"c"`)}, 1, 1},
		"varying reply":          {checks{ttl("(integer) 60")}, checks{ttl("(integer) 59")}, 0, 0},
		"unverified":             {checks{module}, checks{module}, 0, 0},
		"unverified, now false":  {checks{module}, checks{wrongReply("JSON.GET k", "", "")}, 1, 1},
		"false, now unverified":  {checks{get}, checks{afresh}, 0, 0},
		"unverified, with another documented reply": {checks{other}, checks{afresh}, 3, 1},
		"a failure keeps its own entry":             {checks{get}, checks{afresh, get}, 3, 0},
		"each takes the entry that fits":            {checks{get, now(other, result.Module)}, checks{afresh, now(other, result.Module)}, 0, 0},
		"unverified beside a new failure":           {checks{afresh}, checks{afresh, get}, 1, 0},
		"false after a new premise":                 {checks{get, length("3")}, checks{afresh, length("1")}, 0, 0},
		"new failure after a new premise":           {checks{get}, checks{afresh, length("1")}, 1, 0},
		"other reply after a known premise":         {checks{afresh, length("3")}, checks{afresh, length("1")}, 1, 1},
		"known, now tolerated":                      {checks{other}, checks{tolerated}, 0, 0},
		"tolerated takes no other's entry":          {checks{tolerated, afresh}, checks{tolerated, afresh}, 0, 0},
		"stream id": {
			checks{wrongReply("XRANGE s - +", "x", `1) "1790000000001-0"`)}, checks{wrongReply("XRANGE s - +", "x", `1) "1790000054321-0"`)}, 0, 0,
		},
		"indented and CRLF": {checks{wrongReply("X", "1) a\n2) b", "c")}, checks{wrongReply("X", "  1) a\r\n  2) b\r\n", "c")}, 0, 0},
		"long, same":        {checks{wrongReply(long, long, "c")}, checks{wrongReply(long, long, "c")}, 0, 0},
		"long, other end":   {checks{wrongReply("X", long+"a", "c")}, checks{wrongReply("X", long+"b", "c")}, 1, 1},
		"awkward bytes":     {checks{wrongReply("'\xff\x1b", `"'\`, "\x00")}, checks{wrongReply("'\xff\x1b", `"'\`, "\x00")}, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			baselineProject(t)
			storeBaseline(t, runOn("8.8.0", pageCase("docs/a.md", test.before...)))
			wantAgainstBaseline(t, "known.toml", test.exit, test.stale, runOn("8.8.1", pageCase("docs/a.md", test.after...)))
		})
	}
}

func TestBaselineKnowsAnUnreadableCase(t *testing.T) {
	baselineProject(t)
	unreadable := func(name, message string) result.Run {
		return runOn("8.8.0", result.Case{Kind: result.Transcript, Name: name, Error: name + message})
	}
	storeBaseline(t, unreadable("docs/a.md", ":3: unknown directive @x"))
	wantAgainstBaseline(t, "known.toml", 0, 0, unreadable("./docs/a.md", ":41: unknown directive @x"))
	wantAgainstBaseline(t, "known.toml", 2, 1, unreadable("docs/a.md", ": the server went away"))
}

func TestBaselineHoldsFromAnotherFolder(t *testing.T) {
	baselineProject(t)
	get := wrongReply("GET k", "a", "b")
	storeBaseline(t, runOn("8.8.0", pageCase("docs/a.md", get), pageCase("docs/a.md @run 1", get)))
	absolute, _ := filepath.Abs("docs/a.md")
	t.Chdir("docs")
	wantAgainstBaseline(t, "../known.toml", 0, 0, runOn("8.8.0", pageCase("a.md", get), pageCase("a.md @run 1", get)))
	wantAgainstBaseline(t, "../known.toml", 0, 0, runOn("8.8.0", pageCase(absolute, get)))
	wantAgainstBaseline(t, "../known.toml", 1, 0, runOn("8.8.0", pageCase("b.md", get)))
}

func TestBaselineLeavesUncoveredFilesAlone(t *testing.T) {
	baselineProject(t)
	page := func(name string) result.Case { return pageCase(name, wrongReply("GET k", "a", "b")) }
	storeBaseline(t, runOn("8.8.0", page("docs/a.md")))
	storeBaseline(t, runOn("8.8.0", page("docs/b.md")))
	wantAgainstBaseline(t, "known.toml", 0, 0, runOn("8.8.0", page("docs/a.md")))

	if err := os.Remove("docs/b.md"); err != nil {
		t.Fatal(err)
	}
	wantAgainstBaseline(t, "known.toml", 0, 1, runOn("8.8.0", page("docs/a.md")))
	storeBaseline(t, runOn("8.8.0", page("docs/a.md")))
	wantAgainstBaseline(t, "known.toml", 0, 0, runOn("8.8.0", page("docs/a.md")))
}

func TestBaselineTellsServersApart(t *testing.T) {
	baselineProject(t)
	on := func(version string, status result.Status) result.Run {
		return runOn(version, pageCase("docs/a.md", result.Check{Title: "HGETEX k", Status: status}))
	}
	storeBaseline(t, on("8.8.0", result.Pass), on("7.4.7", result.Unverified))
	storeBaseline(t, on("8.8.0", result.Pass))
	wantAgainstBaseline(t, "known.toml", 0, 0, on("8.8.0", result.Pass), on("7.4.7", result.Unverified))
	wantAgainstBaseline(t, "known.toml", 0, 0, on("8.8.0", result.Pass))
	wantAgainstBaseline(t, "known.toml", 3, 0, on("8.8.0", result.Unverified))
	wantAgainstBaseline(t, "known.toml", 0, 0, on("7.2.11", result.Unverified))
	wantAgainstBaseline(t, "known.toml", 0, 1, on("7.4.7", result.Pass))
	wantAgainstBaseline(t, "known.toml", 0, 1, runOn("8.8.0", pageCase("docs/a.md", result.Check{Title: "PING", Status: result.Pass})))
}

// Every later release must read this text and match the same problems with it.
const baselineVersion1 = `# Problems that rehearse already knows of. Written by rehearse check --write-baseline.
version = 1

[[case]]
file = 'docs/a.md'
servers = ['redis 7.4', 'redis 8.8']
known = [
  {status = 'fail', title = 'GET k', want = '1) "a" 2) "bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb… cd52f4156690', got = '"#-0"'},
  {status = 'unverified', title = 'HGETEX k', only = ['redis 7.4']}
]

[[case]]
name = 'course/lab'
servers = ['redis 8.8']
known = [
  {status = 'error', title = 'exit status #'}
]
`

func TestBaselineVersion1(t *testing.T) {
	baselineProject(t)
	runs := func() []result.Run {
		get := wrongReply("GET k", "1) \"a\"\n2) \""+strings.Repeat("b", 80)+`"`, `"1790000000001-0"`)
		lab := result.Case{Kind: result.Lab, Name: "course/lab", Error: "exit status 3"}
		return []result.Run{
			runOn("8.8.0", pageCase("docs/a.md", get), pageCase("docs/b.md"), lab),
			runOn("7.4.7", pageCase("docs/a.md", get, result.Check{Title: "HGETEX k", Status: result.Unverified})),
		}
	}
	storeBaseline(t, runs()...)
	written, _ := os.ReadFile("known.toml")
	if diff := cmp.Diff(baselineVersion1, string(written)); diff != "" {
		t.Error(diff)
	}
	resaved := "\uFEFF" + strings.ReplaceAll(baselineVersion1, "\n", "\r\n")
	if err := os.WriteFile("known.toml", []byte(resaved), 0o600); err != nil {
		t.Fatal(err)
	}
	wantAgainstBaseline(t, "known.toml", 0, 0, runs()...)
}

func TestBaselineRefusesAndKeepsOtherFiles(t *testing.T) {
	baselineProject(t)
	for content, message := range map[string]string{
		"version = 2\nfuture = true\n":                                 "needs a newer rehearse",
		"version = 1\n<<<<<<< HEAD\n":                                  "known.toml:2:",
		"# My notes\n":                                                 "not a baseline",
		"version = 1\n[[case]]\nfile = 'a'\n":                          "needs servers",
		baselineVersion1 + "[[case]]\nfile='docs/a.md'\nservers=['x']": "listed twice",
		strings.Replace(baselineVersion1, "'fail'", "'pass'", 1):       `not "pass"`,
	} {
		if err := os.WriteFile("known.toml", []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := baseline.Write("known.toml", result.NewReport()); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%q: got %v, want an error with %q", content, err, message)
		}
		if kept, _ := os.ReadFile("known.toml"); string(kept) != content {
			t.Errorf("%q was overwritten", content)
		}
	}
}
