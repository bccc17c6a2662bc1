package learn

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/result"
	"github.com/rehearse/rehearse/labs"
)

func startBuiltIn(t *testing.T) (*Workspace, []Enrolled) {
	t.Helper()
	w := &Workspace{Dir: t.TempDir()}
	started, err := Start(w.Dir, StartOptions{BuiltIn: labs.Courses()})
	if err != nil {
		t.Fatal(err)
	}
	return w, started.Courses
}

func TestSavingRegrades(t *testing.T) {
	t.Parallel()
	w, courses := startBuiltIn(t)
	session, err := harness.Open(t.Context(), "", harness.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = session.Close() }()
	keyboard, typing := io.Pipe()
	reading, display := io.Pipe()
	tutor := &Tutor{Screen: &Screen{Out: display}, Workspace: w, Session: func() (*harness.Session, error) { return session, nil }}
	tutor.Screen.Listen(t.Context(), keyboard)
	var walking sync.WaitGroup
	walking.Go(func() { _ = display.CloseWithError(tutor.Walk(t.Context(), courses, "logout")) })
	defer walking.Wait()
	defer func() { _, _ = typing.Close(), reading.Close() }()

	lines := bufio.NewScanner(reading)
	readUntilMenu := func() (seen string) {
		for lines.Scan() && !strings.Contains(lines.Text(), "q:quit") {
			seen += lines.Text() + "\n"
		}
		return seen
	}
	readUntilMenu()
	logout, _ := courses[0].Exercise("logout")
	solved, _ := courses[0].starter(logout, true)
	if err := os.WriteFile(filepath.Join(w.Dir, "sessions", "logout", "logout.go"), solved["logout.go"], 0o666); err != nil {
		t.Fatal(err)
	}
	if seen := readUntilMenu(); !strings.Contains(seen, "Solved.") {
		t.Fatalf("after the save: %s%v", seen, lines.Err())
	}
	if p, err := w.Progress(); err != nil || p.Exercises["sessions/logout"].Status != result.Pass {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestEveryStepFitsEightyColumns(t *testing.T) {
	t.Parallel()
	w, courses := startBuiltIn(t)
	steps, err := plan(courses)
	if err != nil {
		t.Fatal(err)
	}
	typed := "l\n"
	for _, s := range steps {
		if s.kind == result.Exercise {
			typed += "h\nh\nh\n"
		}
		typed += "n\n"
	}
	var shown strings.Builder
	tutor := &Tutor{Screen: &Screen{Out: &shown}, Workspace: w}
	tutor.Screen.Listen(t.Context(), strings.NewReader(typed))
	if err := tutor.Walk(t.Context(), courses, ""); err != nil {
		t.Fatal(err)
	}
	if got := strings.Count(shown.String(), " · step "); got != len(steps)+1 {
		t.Errorf("%d steps were shown, want all %d and the first again", got, len(steps))
	}
	for line := range strings.Lines(shown.String()) {
		// One long word, such as a path, has no space to fold at.
		if utf8.RuneCountInString(line) > 81 && strings.Contains(strings.TrimSpace(line[:70]), " ") && !strings.Contains(line, `{"`) {
			t.Errorf("too wide: %s", line)
		}
	}
}

func TestMarkdownOnScreen(t *testing.T) {
	source := "\ufeff# Title\r\n\r\n<!-- @claim x -->\r\nA *b*\r\n[link](u) `c\\*` \\* \x1b[2J\r\n\r\n1. one\r\n   - inner\r\n\r\n" +
		"```\r\n# @claim y\r\n\tGET k\r\n```\r\n\r\n| Name | Use |\r\n|-|-|\r\n| a | b |\r\n"
	want := "# Title\n\nA b link `c\\*` * \\x1b[2J\n\n1. one\n   - inner\n\n    GET k\n\n- a\n    Use: b"
	if got := strings.Join(new(Screen).markdown([]byte(source)), "\n"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
