package serve_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// startBrowser starts a headless Chromium that talks to nothing but the test's
// site. chromedp adds --no-sandbox for root alone.
func startBrowser(t *testing.T) context.Context {
	t.Helper()
	var program string
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if program, _ = exec.LookPath(name); program != "" {
			break
		}
	}
	if program == "" && os.Getenv("CI") == "true" {
		t.Fatal("chromium is not on PATH")
	} else if program == "" {
		t.Skip("chromium is not on PATH")
	}
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience), chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(stopAllocator)
	ctx, stop := chromedp.NewContext(allocator)
	t.Cleanup(stop)
	if err := chromedp.Do(ctx, chromedp.Navigate("about:blank")); err != nil {
		t.Fatal(err)
	}
	return ctx
}

type tab struct {
	*testing.T
	ctx   context.Context
	close context.CancelFunc
}

func openTab(parent context.Context, t *testing.T, url string) tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(parent)
	t.Cleanup(closeTab)
	if err := chromedp.Do(ctx, chromedp.Navigate(url)); err != nil {
		t.Fatal(err)
	}
	return tab{t, ctx, closeTab}
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func (b tab) until(expression string) {
	b.Helper()
	eventually(b.T, expression, func() bool {
		// An error means that the page is being replaced.
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("document.readyState === 'complete' && Boolean("+expression+")"))
		return err == nil && holds
	})
}

func (b tab) sees(selector, text string) {
	b.Helper()
	b.until(fmt.Sprintf("document.querySelector(%q)?.textContent.includes(%q)", selector, text))
}

// press works a control from the keyboard.
func (b tab) press(selector, key string) {
	b.Helper()
	b.until(fmt.Sprintf("(c => c && (c.focus(), document.activeElement === c))(document.querySelector(%q))", selector))
	b.do(chromedp.KeyEvent(key))
}

func TestBrowser(t *testing.T) {
	chromium := startBrowser(t)
	for name, scenario := range map[string]func(context.Context, *testing.T){
		"a student takes a course": takeCourse,
		"console":                  useConsole,
		"closing a tab":            closeTabOfLab,
		"an author saves":          saveAsAuthor,
	} {
		t.Run(name, func(t *testing.T) { scenario(chromium, t) })
	}
}

func takeCourse(chromium context.Context, t *testing.T) {
	s := newSite(t)
	b := openTab(chromium, t, s.url)
	b.sees(".progress", "0 of 4 done")
	b.press(".progress a", kb.Enter)
	b.sees("h1", "A sliding lifetime")
	b.sees(".code .keyword", "return")

	b.do(chromedp.Evaluate[chromedp.Void]("navigator.clipboard.writeText = async text => { window.copied = text }; undefined"))
	b.press("#transcript-2 [data-copy]", kb.Enter)
	b.until(`window.copied === "GET k\n"`)
	b.press("#transcript-2 [data-run]", kb.Enter)
	b.sees("#transcript-2 .step.pass", "GET k")
	b.sees("#transcript-2 .outcome", s.config.Session.Server().Version)

	b.press(".lab button", kb.Enter)
	b.sees(".verdict .outcome .pass", "pass")
	b.sees(".lab .output", "renewed")
	b.sees(".drawing .lane", "session")
	b.press("#done button", kb.Enter)
	b.sees("#done", "You have completed")

	b.press(".side a[href$=quiz]", kb.Enter)
	b.press("input[value='0']", " ")
	b.press(".question button", kb.Enter)
	b.sees(".feedback", "not quite")
	b.press("input[value='1']", " ")
	b.press(".question button", kb.Enter)
	b.sees(".feedback > p > .pass", "right")
	b.sees(".evidence", "the key is renewed")

	s.restart()
	b.do(chromedp.Navigate(s.url))
	b.sees(".progress", "2 of 4 done")
	if p, err := s.config.Workspace.Progress(); err != nil || !p.Labs["demo/slide"] || !p.Answers["demo/renew"] {
		t.Errorf("`learn` would find %+v, %v", p, err)
	}
}

func useConsole(chromium context.Context, t *testing.T) {
	s := newSite(t)
	b := openTab(chromium, t, s.url+"/console")
	b.press("#line", `SET "<img src=x onerror=pwned=1>" v EX 1000`+kb.Enter)
	b.sees(".keys", "<img src=x")
	b.sees(".keys", "min left")
	b.press("#line", "KEYS *"+kb.Enter)
	b.sees(".log", `1) "<img src=x onerror=pwned=1>"`)
	b.press("#line", kb.ArrowUp)
	b.until(`document.querySelector("#line").value === "KEYS *" && !document.querySelector("main img")`)
	b.press("#line", kb.ArrowDown+"SELECT 2"+kb.Enter)
	b.sees(".terminal label", "[2]>")
	b.sees(".keys", "No keys yet")

	downloads := t.TempDir()
	_, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior,
		browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: downloads})
	if err != nil {
		t.Fatal(err)
	}
	b.press("#save", kb.Enter)
	var saved []byte
	eventually(t, "the transcript is saved", func() bool {
		saved, _ = os.ReadFile(filepath.Join(downloads, "console.redis"))
		return len(saved) > 0
	})
	if tally := s.config.Session.CheckDocument(t.Context(), "console.redis", saved).Tally(); tally.Pass != 3 || tally.ExitCode() != 0 {
		t.Errorf("%+v for\n%s", tally, saved)
	}
	b.press("#line", "PING"+kb.Enter)
	b.sees(".log", "PONG")
}

func closeTabOfLab(chromium context.Context, t *testing.T) {
	s := newSite(t)
	b := openTab(chromium, t, s.url+"/course/demo/lab/wait")
	b.press(".lab button", kb.Enter)
	// The lab never ends by itself, so these arrived while it ran.
	b.sees(".lab .output", "waiting")
	b.sees(".drawing .lane", "held")
	b.close()
	s.wantStopped(<-s.labServer)
}

func saveAsAuthor(chromium context.Context, t *testing.T) {
	dir := folder(t, "a.md", ping)
	s := newSite(t, dir)
	b := openTab(chromium, t, s.url+"/file/docs/a.md")
	b.sees(".step.pass", "PING")
	if err := os.WriteFile(filepath.Join(dir, "a.md"), []byte(strings.Replace(ping, "PONG", "PANG", 1)+scriptedPage), 0o600); err != nil {
		t.Fatal(err)
	}
	b.sees(".step.fail .got", "PONG")
	b.until("window.pwned === undefined")
}
