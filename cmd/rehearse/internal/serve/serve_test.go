package serve_test

import (
	"bufio"
	"context"
	"encoding/json"
	"html"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/cmd/rehearse/internal/learn"
	"github.com/rehearse/rehearse/harness/result"
	"github.com/rehearse/rehearse/labs"
)

const ping = "```\nredis> PING\nPONG\n```\n"

func TestRefusesAForeignHost(t *testing.T) {
	s := newSite(t)
	for host, want := range map[string]int{
		"localhost:1": 200, "LOCALHOST": 200, "127.0.0.1:80": 200, "[::1]:80": 200,
		"example.com": 403, "localhost.example.com:80": 403, "127.0.0.1.example.com": 403, "0.0.0.0:80": 403,
	} {
		for _, path := range []string{"/", "/assets/site.js"} {
			if status, _ := s.fetch("GET", path, nil, "Host", host); status != want {
				t.Errorf("Host %s, %s: got %d, want %d", host, path, status, want)
			}
		}
	}
}

func TestRefusesCrossSiteChanges(t *testing.T) {
	s := newSite(t)
	form := url.Values{"done": {"true"}, "choice": {"1"}}
	for _, path := range []string{
		"/course/demo/lab/slide/done", "/course/demo/lab/slide/run", "/course/demo/quiz/renew", "/course/demo/quiz/renew/evidence",
		"/file/demo/slide/lesson.md", "/console", "/console/x",
	} {
		for _, header := range [][]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "https://example.com"}} {
			if status, _ := s.fetch("POST", path, form, header...); status != http.StatusForbidden {
				t.Errorf("%s with %v: got %d", path, header, status)
			}
		}
	}
	s.want("GET", "/", nil, "0 of 4 done")
	s.want("POST", "/course/demo/lab/slide/done", form)
	s.want("GET", "/", nil, "1 of 4 done")
}

func TestServesNothingOutsideItsPaths(t *testing.T) {
	const private = "PRIVATE\n" + ping
	root := folder(t, "docs/a.md", ping, "docs/a.png", "picture", "docs/.env", private, "docs/.git/b.png", private, "docs/rehearse.toml", "# "+private,
		"docs/main.go", private, "one/page.md", ping, "one/beside.md", private, "one/beside.png", private, "outside.md", private, "outside.png", private,
		"outside.redis", "redis> GET PRIVATE\n\"PRIVATE\"\n", "docs/includes.redis", "# @include ../outside.redis\nredis> PING\nPONG\n")
	for link, target := range map[string]string{"link.md": "../outside.md", "link.png": "../outside.png", "up": ".."} {
		if err := os.Symlink(target, filepath.Join(root, "docs", link)); err != nil {
			t.Skip("no symbolic links:", err)
		}
	}
	s := newSite(t, filepath.Join(root, "docs"), filepath.Join(root, "one", "page.md"))
	s.want("GET", "/file/docs/a.md", nil, "PING")
	s.want("POST", "/file/docs/includes.redis", nil, "a step of the included file", "!PRIVATE")
	s.want("GET", "/file/docs/a.png", nil, "picture")
	s.want("GET", "/file/docs.2/page.md", nil, "PING")
	for _, path := range []string{
		"docs/../outside.md", "docs/%2e%2e/outside.png", "docs/..%2foutside.png", "docs/..%5coutside.png", "docs/link.md", "docs/link.png",
		"docs/up/outside.png", "docs/.env", "docs/.git/b.png", "docs/rehearse.toml", "docs/main.go", "docs.2/beside.md", "docs.2/beside.png",
	} {
		for _, method := range []string{"GET", "POST"} {
			if status, body := s.fetch(method, "/file/"+path, nil); status < 400 || strings.Contains(body, "PRIVATE") {
				t.Errorf("%s %s: got %d\n%s", method, path, status, body)
			}
		}
	}
}

const scriptedPage = "# <script>pwned=1</script>\n\n<script>pwned=1</script>\n\n<img src=x onerror=pwned=1> [a](javascript:pwned=1) <JaVaScRiPt:pwned=1>\n\n" +
	"![far](https://example.com/a.png)\n\n| <b onclick=pwned=1>a |\n|-|\n\n```\"><script>\n</pre><script>pwned=1</script>\n```\n\n" +
	"```\nredis> ECHO '\"><img src=x onerror=pwned=1>'\n\"<script>pwned=1</script>\"\n```\n"

func TestTextCannotInjectScript(t *testing.T) {
	s := newSite(t, folder(t, "a.md", scriptedPage, "b.html", scriptedPage, "c.txt", scriptedPage, "d.svg", "<svg/>"))
	for _, name := range []string{"a.md", "b.html", "c.txt"} {
		for _, method := range []string{"GET", "POST"} {
			body := s.want(method, "/file/docs/"+name, nil, "!<script>", "!<img src=x", "!<b ", `!src="https`)
			if strings.Contains(strings.ToLower(body), `href="javascript`) {
				t.Errorf("%s has a live link:\n%s", name, body)
			}
		}
	}
	response := s.open(t.Context(), "GET", "/file/docs/d.svg", nil)
	defer func() { _ = response.Body.Close() }()
	if policy := response.Header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "sandbox;") {
		t.Errorf("an SVG is served under %q", policy)
	}
}

func TestRendersMarkdown(t *testing.T) {
	s := newSite(t, folder(t, "sub/a.md", "---\ntitle: \"From the front\"\n---\nText [b](../b%20c.md#x) ![p](p.png)\n\n"+
		"Before\n| A | B |\n|:--|--:|\n| `1` | x \\| y |\n| | *z*\n\n```ts\nconst a = \"//\"; // 1\n```\n",
		"ไทย.md", "# เซสชันหมดอายุ\n"))
	s.want("GET", "/file/docs/sub/a.md", nil, "<h1>From the front</h1>", "!title:", `href="/file/docs/b%20c.md#x"`, `src="/file/docs/sub/p.png"`,
		"<p>Before", "<tr><th>A</th><th>B</th></tr><tr><td><code>1</code></td><td>x | y</td></tr><tr><td></td><td><em>z</em></td></tr>",
		`<span class="keyword">const</span> a = <span class="string">&#34;//&#34;</span>; <span class="comment">// 1</span>`)
	s.want("GET", "/file/docs/"+url.PathEscape("ไทย.md"), nil, `<article lang="th"`, "<title>เซสชันหมดอายุ")
}

func TestMarksTheFalseStepInEveryContainer(t *testing.T) {
	const steps = "redis> SET k v\nOK\nredis> GET k\n\"w\"\n"
	indent := func(prefix string) string {
		return prefix + strings.ReplaceAll(strings.TrimSpace(steps), "\n", "\n"+prefix) + "\n"
	}
	files := []string{
		"fence.md", "Intro\n\n```\n" + steps + "```\n",
		"windows.md", "\uFEFF" + strings.ReplaceAll("# T\n\n```\n"+steps+"```\n", "\n", "\r\n"),
		"list.md", "1. Intro\n\n   ```\n" + indent("   ") + "   ```\n",
		"quote.md", "> ```\n" + indent("> ") + "> ```\n",
		"indented.md", "Intro\n\n" + indent("    "),
		"shortcode.md", "Intro\n\n{{< clients-example a b >}}\n" + steps + "{{< /clients-example >}}\n\nEnd\n",
		"pre.md", "Intro\n\n<pre>\n" + steps + "</pre>\n",
		"a.redis", "# Intro\n" + steps,
		"a.txt", "Intro\n\n" + steps,
		"a.rst", "Intro::\n\n" + indent("   "),
		"a.html", "<style>\np{}</style><p>Intro</p>\n<pre>" + html.EscapeString(steps) + "</pre>\n",
	}
	s := newSite(t, folder(t, files...))
	falseStep := regexp.MustCompile(`class="step fail">\s*<div class="typed"><code><span class="prompt"> *redis&gt; </span>GET k</code>`)
	for i := 0; i < len(files); i += 2 {
		s.want("GET", "/file/docs/"+files[i], nil, "data-copy=\"SET k v\nGET k\n\"", "data-check", "!clients-example", "!p{}")
		if body := s.want("POST", "/file/docs/"+files[i], nil, "1 failed, 1 passed on "); !falseStep.MatchString(body) {
			t.Errorf("%s: the false step is not marked:\n%s", files[i], body)
		}
	}
}

func TestShowsTheLatestGrade(t *testing.T) {
	s := newSite(t)
	s.want("GET", "/course/demo/exercise/fix", nil, "Renew the key.", "not graded")
	s.want("POST", "/course/demo/lab/slide/done", url.Values{"done": {"true"}})
	err := s.config.Workspace.Update(func(p *learn.Progress) {
		p.RecordGrade(result.Case{Exercise: "demo/fix", Checks: []result.Check{{Status: result.Fail, Reason: "The key has no deadline."}}})
	})
	if err != nil {
		t.Fatal(err)
	}
	s.want("GET", "/course/demo/exercise/fix", nil, "The key has no deadline.", `"badge fail"`, "!not graded")
	s.want("GET", "/course/demo", nil, `"badge fail"`)
}

func TestBrokenManifestIsShownAndRecovers(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/demo")); err != nil {
		t.Fatal(err)
	}
	s := newSite(t, dir)
	manifest := filepath.Join(dir, "course.toml")
	good, _ := os.ReadFile(manifest)
	if err := os.WriteFile(manifest, []byte("version = 1\ntitel = 'x'\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if status, body := s.fetch("GET", "/course/demo", nil); status != 500 || !strings.Contains(body, "course.toml:2") || strings.Contains(body, `data-revision=""`) {
		t.Errorf("got %d\n%s", status, body)
	}
	if err := os.WriteFile(manifest, good, 0o600); err != nil {
		t.Fatal(err)
	}
	s.want("GET", "/course/demo", nil, "Sliding")
}

func TestEveryLinkOfTheBuiltInCoursesOpens(t *testing.T) {
	s := newSite(t)
	s.config.Options.Courses = labs.Courses()
	s.restart()
	link := regexp.MustCompile(`(?:href|src)="(/[^"#]*)`)
	seen := map[string]bool{"/": true}
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		for _, match := range link.FindAllStringSubmatch(s.want("GET", queue[0], nil), -1) {
			if path := html.UnescapeString(match[1]); !seen[path] {
				seen[path], queue = true, append(queue, path)
			}
		}
	}
	for _, c := range labs.Courses() {
		for _, l := range c.Labs {
			if !seen["/course/"+c.Name+"/lab/"+l.Name] {
				t.Errorf("nothing links to %s", c.ID(l.Name))
			}
		}
	}
}

// openConsole returns the address of a console that lasts as long as ctx.
func (s *site) openConsole(ctx context.Context) (address string) {
	s.Helper()
	response := s.open(ctx, "POST", "/console", nil)
	context.AfterFunc(ctx, func() { _ = response.Body.Close() })
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if lines.Text() == "event: opened" && lines.Scan() && json.Unmarshal([]byte(strings.TrimPrefix(lines.Text(), "data: ")), &address) == nil {
			return address
		}
	}
	s.Fatal("the console did not open")
	return ""
}

func TestConsoleObeysTheCommandGuard(t *testing.T) {
	s := newSite(t)
	console, dir := s.openConsole(t.Context()), filepath.ToSlash(t.TempDir())
	s.want("POST", console, url.Values{"line": {"CONFIG SET dir " + dir}}, "(not run)")
	s.want("POST", console, url.Values{"line": {"PING\nCONFIG SET dir " + dir}}, "(not run)")
	s.want("POST", console, url.Values{"line": {"CONFIG GET dir"}}, "dir", "!"+dir)
}

func TestConsolesAreApartAndEndWithTheirStream(t *testing.T) {
	s := newSite(t)
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	first, second := s.openConsole(ctx), s.openConsole(t.Context())
	s.want("POST", first, url.Values{"line": {"SET k v"}}, "OK")
	s.want("POST", second, url.Values{"line": {"GET k"}}, "(nil)")
	leave()
	eventually(t, "the console closes", func() bool {
		status, _ := s.fetch("POST", first, url.Values{"line": {"PING"}})
		return status == http.StatusGone
	})
}

func TestStoppingTheSiteEndsARunningLab(t *testing.T) {
	s := newSite(t)
	response := s.open(t.Context(), "POST", "/course/demo/lab/wait/run", nil)
	defer func() { _ = response.Body.Close() }()
	address := <-s.labServer
	s.stop()
	s.wantStopped(address)
}
