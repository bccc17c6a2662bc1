package learn

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/harness/result"
)

func workspaceWith(t *testing.T, progress string) *Workspace {
	t.Helper()
	w := &Workspace{Dir: t.TempDir()}
	if err := create(w.progressFile(), []byte(progress)); err != nil {
		t.Fatal(err)
	}
	return w
}

// Every later release must read this file whole, and write it back whole.
const versionOne = `{
  "version": 1,
  "courses": [{"name": "sessions", "lang": "ts"}, {"name": "own", "source": "../own", "lang": "go"}],
  "labs": {"sessions/idle": true},
  "exercises": {"sessions/touch": {"status": "fail", "mistake": "no TTL", "graded_at": "2027-01-02T03:04:05Z", "hints": 2}},
  "answers": {"sessions/slide": true, "sessions/read-all": false}
}`

func TestVersionOneOpensWhole(t *testing.T) {
	want := &Progress{
		Version: ProgressVersion,
		Courses: []Enrolment{{Name: "sessions", Lang: "ts"}, {Name: "own", Source: "../own", Lang: "go"}},
		Labs:    map[string]bool{"sessions/idle": true},
		Exercises: map[string]ExerciseProgress{
			"sessions/touch": {Status: result.Fail, Mistake: "no TTL", GradedAt: time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC), Hints: 2},
		},
		Answers: map[string]bool{"sessions/slide": true, "sessions/read-all": false},
	}
	for _, content := range []string{versionOne, "\ufeff" + strings.ReplaceAll(versionOne, "\n", "\r\n")} {
		w := workspaceWith(t, content)
		if err := w.Update(func(*Progress) {}); err != nil {
			t.Fatal(err)
		}
		if got, err := w.Progress(); err != nil || !cmp.Equal(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestUnreadableProgressIsLeftAlone(t *testing.T) {
	for content, want := range map[string]string{
		`{"version": 2, "labs": []}`: "needs a newer rehearse",
		`{"version": 1, "labs": {`:   "is damaged",
	} {
		w := workspaceWith(t, content)
		err := w.Update(func(p *Progress) { p.Labs["a/b"] = true })
		if after, _ := os.ReadFile(w.progressFile()); err == nil || !strings.Contains(err.Error(), want) || string(after) != content {
			t.Errorf("%s: got %v, and the file holds %s", content, err, after)
		}
	}
}

func TestUpdatesAtOnceAreAllKept(t *testing.T) {
	w := workspaceWith(t, `{"version": 1, "labs": null}`)
	var writers sync.WaitGroup
	for i := range 20 {
		writers.Go(func() {
			if err := w.Update(func(p *Progress) { p.Labs[fmt.Sprint(i)] = true }); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if p, err := w.Progress(); err != nil || len(p.Labs) != 20 {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestNoVerdictLeavesTheLastGrade(t *testing.T) {
	p := newProgress()
	p.RecordGrade(result.Case{Exercise: "c/e", Checks: []result.Check{{Status: result.Pass}}})
	p.RecordGrade(result.Case{Exercise: "c/e", Error: "no go on PATH"})
	p.RecordGrade(result.Case{Exercise: "c/new", Checks: []result.Check{{Status: result.Pass}}, Error: "the server died"})
	if p.Exercises["c/e"].Status != result.Pass || p.Exercises["c/new"].Status != "" {
		t.Errorf("got %+v", p.Exercises)
	}
}

func TestFindClimbsToTheWorkspace(t *testing.T) {
	w := workspaceWith(t, versionOne)
	deep := filepath.Join(w.Dir, "sessions", "touch")
	if err := os.MkdirAll(deep, 0o777); err != nil {
		t.Fatal(err)
	}
	if found, err := Find(deep); err != nil || found.Dir != w.Dir {
		t.Errorf("got %v, %v", found, err)
	}
}
