package labs_test

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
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
	// mistake is part of the message that it must fail with; empty if it must pass.
	mistake string
	dir     string
}

func (a attempt) id() string { return a.course.ID(a.exercise.Name) + "/" + a.name }

// attempts reads testdata/attempts/COURSE/EXERCISE.txtar. Each file there is a
// new body for the starter's first function. A wrong one starts with the line
// "// fails: MESSAGE", and the archive's comment is the starter's message.
func attempts(t *testing.T, language string) (all []attempt) {
	t.Helper()
	for _, c := range labs.Courses() {
		for _, e := range c.Exercises {
			if !slices.Contains(harness.Languages(c.FS, e.File(course.StarterDir)), language) {
				continue
			}
			starter := must(harness.ExerciseFiles(c, e, course.StarterDir, language))
			archive := must(txtar.ParseFile(filepath.Join("testdata", "attempts", c.Name, e.Name+".txtar")))
			add := func(name, mistake string, changed map[string][]byte) {
				files := maps.Clone(starter)
				maps.Copy(files, changed)
				all = append(all, attempt{course: c, exercise: e, name: name, files: files, mistake: mistake})
			}
			add("starter", strings.TrimSpace(strings.TrimPrefix(string(archive.Comment), failsMark)), nil)
			add("solution", "", must(harness.ExerciseFiles(c, e, course.SolutionDir, language)))
			for _, file := range archive.Files {
				if name, ok := strings.CutSuffix(file.Name, "."+language); ok {
					mistake := ""
					if rest, wrong := strings.CutPrefix(string(file.Data), failsMark); wrong {
						mistake, _, _ = strings.Cut(rest, "\n")
					}
					own := e.Name + "." + language
					add(name, mistake, map[string][]byte{own: withBody(starter[own], file.Data)})
				}
			}
		}
	}
	return all
}

const failsMark = "// fails: "

// withBody replaces the body of the first function, and mends a Go file's imports.
func withBody(source, body []byte) []byte {
	old := regexp.MustCompile(`(?ms)^(?:func|export) [^\n]*\{\n(.*?)^\}`).FindSubmatchIndex(source)
	source = slices.Concat(source[:old[2]], body, source[old[3]:])
	block := regexp.MustCompile(`(?ms)^import (\(.*?^\)|"\S+")`)
	code, imports := regexp.MustCompile(`//.*`).ReplaceAll(source, nil), ""
	for name, path := range map[string]string{
		"base64": "encoding/base64", "context": "context", "errors": "errors", "fmt": "fmt", "hex": "encoding/hex",
		"mathrand": "math/rand", "rand": "crypto/rand", "redis": "github.com/redis/go-redis/v9",
		"sha256": "crypto/sha256", "strconv": "strconv", "time": "time",
	} {
		if regexp.MustCompile(`\b` + name + `\.[A-Z]`).Match(code) {
			imports += fmt.Sprintf("%s %q\n", name, path)
		}
	}
	return block.ReplaceAllLiteral(source, []byte("import (\n"+imports+")"))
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
		for _, e := range c.Exercises {
			if id := c.ID(e.Name); right[id] < 2 || len(wrong[id]) < 2 || len(e.Hints) < 2 {
				t.Errorf("%s has %d right solutions, %d distinct mistakes and %d hints; want two of each", id, right[id], len(wrong[id]), len(e.Hints))
			}
		}
	}
}

// Compiling against go-redis takes a second for each package, and linking takes
// another. So every attempt goes into one package of one program, which the
// grader starts as the runner of a made-up language.
func TestGoAttempts(t *testing.T) {
	t.Parallel()
	root, all := t.TempDir(), attempts(t, "go")
	files, cases := harness.Kit("go"), ""
	for i := range all {
		a, suffix := &all[i], fmt.Sprint("_", i)
		a.dir = filepath.Join(root, "_graded", suffix)
		own := a.exercise.Name + ".go"
		writeFiles(t, a.dir, map[string][]byte{"main.linked": nil, own: a.files[own]})
		for name, content := range withSuffix(a.files, suffix) {
			files[strings.ReplaceAll(a.id(), "/", "-")+"-"+name] = content
		}
		cases += fmt.Sprintf("case %q: main%[1]s()\n", suffix)
	}
	files["main.go"] = fmt.Appendf(nil, `package main
		import ("os"; "path/filepath")
		func main() { dir, _ := os.Getwd(); switch filepath.Base(dir) { %s } }`, cases)
	writeFiles(t, root, files)
	linked := filepath.Join(root, "attempts.exe")
	build := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-l -dwarf=false", "-ldflags=-s -w", "-o", linked)
	build.Dir = root
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	gradeAttempts(t, all, map[string][]string{"linked": {linked}})
}

// withSuffix renames everything that Go files declare at their top level.
func withSuffix(files map[string][]byte, suffix string) map[string][]byte {
	var declared []string
	for _, content := range files {
		for _, match := range regexp.MustCompile(`(?m)^(?:func|type|var|const) (\w+)`).FindAllSubmatch(content, -1) {
			declared = append(declared, string(match[1]))
		}
	}
	renamed := map[string][]byte{}
	for name, content := range files {
		positions := token.NewFileSet()
		file := must(parser.ParseFile(positions, name, content, parser.SkipObjectResolution))
		for node := range ast.Preorder(file) {
			if word, ok := node.(*ast.Ident); ok && word != file.Name && slices.Contains(declared, word.Name) {
				word.Name += suffix
			}
		}
		var text bytes.Buffer
		if err := format.Node(&text, positions, file); err != nil {
			panic(err)
		}
		renamed[name] = text.Bytes()
	}
	return renamed
}

func TestTypeScriptAttempts(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("npm"); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	root, all := t.TempDir(), attempts(t, "ts")
	writeFiles(t, root, harness.Kit("ts"))
	for i := range all {
		all[i].dir = filepath.Join(root, all[i].name, all[i].exercise.Name)
		writeFiles(t, all[i].dir, all[i].files)
	}
	gradeAttempts(t, all, nil)
}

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
			graded := session.Grade(t.Context(), a.course, a.exercise, a.dir)
			if graded.Error != "" {
				t.Fatal(graded.Error)
			}
			switch last := graded.Checks[len(graded.Checks)-1]; {
			case a.mistake == "" && graded.Tally().Pass != len(a.exercise.Judge):
				t.Errorf("a right solution got %s for %q: %s\n%s", last.Status, last.Title, last.Reason, graded.Output)
			case a.mistake != "" && (last.Status != result.Fail || !strings.Contains(last.Reason, a.mistake)):
				t.Errorf("got %s: %s\nwant a failure with: %s", last.Status, last.Reason, a.mistake)
			}
		})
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
