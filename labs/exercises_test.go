package labs_test

import (
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/result"
	"github.com/rehearse/rehearse/labs"
)

// An attempt is one program for an exercise, with the grade that it must get.
type attempt struct {
	course   *course.Course
	exercise course.Exercise
	name     string
	files    map[string][]byte
	// mistake matches the message that it must fail with; empty if it must pass.
	mistake string
	dir     string
}

func (a attempt) id() string { return a.course.ID(a.exercise.Name) + "/" + a.name }

// functions returns the exercises that are not a whole app.
func functions(c *course.Course) []course.Exercise {
	return slices.DeleteFunc(slices.Clone(c.Exercises), func(e course.Exercise) bool { return e.IsApp })
}

// attempts reads testdata/attempts/COURSE/EXERCISE.txtar. Each file there is a
// new body for the starter's first function, which may end that function and
// begin another. A wrong one starts with the comment "fails: REGEXP", and the
// archive's comment is the starter's message.
func attempts(t *testing.T, language string) (all []attempt) {
	t.Helper()
	for _, c := range labs.Courses() {
		for _, e := range functions(c) {
			starter := must(harness.ExerciseFiles(c, e, course.StarterDir, language))
			archive := must(txtar.ParseFile(filepath.Join("testdata", "attempts", c.Name, e.Name+".txtar")))
			add := func(name, mistake string, changed map[string][]byte) {
				files := maps.Clone(starter)
				maps.Copy(files, changed)
				all = append(all, attempt{course: c, exercise: e, name: name, files: files, mistake: mistake})
			}
			add("starter", mistakeOf(archive.Comment), nil)
			add("solution", "", must(harness.ExerciseFiles(c, e, course.SolutionDir, language)))
			for _, file := range archive.Files {
				if name, ok := strings.CutSuffix(file.Name, "."+language); ok {
					own := e.Name + "." + language
					add(name, mistakeOf(file.Data), map[string][]byte{own: withBody(language, starter[own], file.Data)})
				}
			}
		}
	}
	return all
}

func mistakeOf(attempt []byte) string {
	if found := regexp.MustCompile(`^(?://|#) fails: (.+)`).FindSubmatch(attempt); found != nil {
		return string(found[1])
	}
	return ""
}

// withBody replaces the body of the first function.
func withBody(language string, source, body []byte) []byte {
	function := `(?ms)^(?:func|export) [^\n]*\{\n(.*?)^\}`
	if language == "py" {
		function = `(?ms)^def [^\n]*\n(.*?)(?:^def|\z)`
	}
	old := regexp.MustCompile(function).FindSubmatchIndex(source)
	if source = slices.Concat(source[:old[2]], body, source[old[3]:]); language == "go" {
		return withImports(declarationsOf(source))
	}
	return source
}

func TestEveryExerciseHasItsProofs(t *testing.T) {
	right, wrong := map[string]int{}, map[string][]string{}
	for _, a := range attempts(t, "go") {
		switch id := a.course.ID(a.exercise.Name); {
		case a.name == "starter" && a.mistake == "":
			t.Errorf("%s: the starter needs the message that it fails with", id)
		case a.mistake == "":
			right[id]++
		case a.name != "starter" && !slices.Contains(wrong[id], a.mistake):
			wrong[id] = append(wrong[id], a.mistake)
		}
	}
	for _, c := range labs.Courses() {
		for _, e := range functions(c) {
			if id := c.ID(e.Name); right[id] < 2 || len(wrong[id]) < 2 || len(e.Hints) < 2 {
				t.Errorf("%s has %d right solutions, %d distinct mistakes and %d hints; want two of each", id, right[id], len(wrong[id]), len(e.Hints))
			}
		}
	}
}

func TestGoAttempts(t *testing.T) {
	t.Parallel()
	all := append(attempts(t, "go"), mutants(t)...)
	gradeAttempts(t, all, linkAttempts(t, all))
}

func TestTypeScriptAttempts(t *testing.T) { gradeInterpreted(t, "ts", "npm", "--version") }

func TestPythonAttempts(t *testing.T) { gradeInterpreted(t, "py", "python3", "-c", "import redis") }

// gradeInterpreted grades the attempts in a language, which is there if the probe succeeds.
func gradeInterpreted(t *testing.T, language string, probe ...string) {
	t.Helper()
	t.Parallel()
	if err := exec.CommandContext(t.Context(), probe[0], probe[1:]...).Run(); err != nil && os.Getenv("CI") != "true" {
		t.Skip(probe, err)
	}
	root, all := t.TempDir(), attempts(t, language)
	writeFiles(t, root, harness.Kit(language))
	for i := range all {
		all[i].dir = filepath.Join(root, all[i].name, all[i].exercise.Name)
		writeFiles(t, all[i].dir, all[i].files)
	}
	gradeAttempts(t, all, nil)
}

var seeds = flag.Int("seeds", 1, "grade each attempt with this many seeds")

func gradeAttempts(t *testing.T, all []attempt, runners map[string][]string) {
	t.Helper()
	// No attempt hangs, so a loaded machine may take its time.
	config := harness.Config{Runners: runners, StepTimeout: &harness.Duration{Duration: time.Minute}}
	session, err := harness.Open(t.Context(), "", harness.Options{Config: config})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	for _, a := range all {
		t.Run(a.id(), func(t *testing.T) {
			t.Parallel()
			for seed := range *seeds {
				if seed > 0 {
					reseed(t, a.dir)
				}
				wantGrade(t, a, session.Grade(t.Context(), a.course, a.exercise, a.dir))
			}
		})
	}
}

// reseed changes a program's text, from which its scenarios are drawn, but not its meaning.
func reseed(t *testing.T, dir string) {
	t.Helper()
	main := must(filepath.Glob(filepath.Join(dir, "main.*")))[0]
	if err := os.WriteFile(main, append(must(os.ReadFile(main)), '\n'), 0o600); err != nil {
		t.Fatal(err)
	}
}

func wantGrade(t *testing.T, a attempt, graded result.Case) {
	t.Helper()
	if graded.Error != "" {
		t.Fatal(graded.Error)
	}
	last := graded.Checks[len(graded.Checks)-1]
	switch t.Log(last.Title, "|", last.Reason); {
	case a.mistake == "" && graded.Tally().Pass != len(a.exercise.Judge):
		t.Errorf("a right solution got %s\n%s", last.Status, graded.Output)
	case a.mistake != "" && (last.Status != result.Fail || !regexp.MustCompile("(?s)"+a.mistake).MatchString(last.Reason)):
		t.Errorf("got %s, and want a failure that matches: %s", last.Status, a.mistake)
	}
}

func writeFiles(t *testing.T, dir string, files map[string][]byte) {
	t.Helper()
	archive := &txtar.Archive{}
	for name, content := range files {
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: content})
	}
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
