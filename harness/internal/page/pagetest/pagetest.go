// Package pagetest holds the labelled documents, and spells verdicts, for tests.
package pagetest

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rehearse/rehearse/harness/result"
)

// Version is the Redis that the test documents were labelled on.
const Version = "8.8.0"

// Verdicts spells a case's statuses by their first letters.
func Verdicts(c result.Case) string {
	var letters strings.Builder
	for _, check := range c.Checks {
		letters.WriteByte(check.Status[0])
	}
	if letters.Len() == 0 {
		return "-"
	}
	return letters.String()
}

// Describe lists all that a case says, for a failure message.
func Describe(c result.Case) string {
	text := c.Error
	for _, check := range c.Checks {
		text += fmt.Sprintf("\n%d %s: %s, got %q: %s; %s; %s", check.Line, check.Title, check.Status, check.Got, check.Reason, check.Hint, check.Steered)
	}
	return text
}

// Page is a document of testdata/pages with what is expected of it.
type Page struct {
	Name, Verdicts, Mentions string
	Content                  []byte
}

// Pages reads testdata/pages.
func Pages(t testing.TB) []Page {
	t.Helper()
	return pagesIn(t, "testdata/pages")
}

// ModulePages reads testdata/modules.
func ModulePages(t testing.TB) []Page {
	t.Helper()
	return pagesIn(t, "testdata/modules")
}

func pagesIn(t testing.TB, folder string) (pages []Page) {
	t.Helper()
	files, _ := filepath.Glob(fromRoot(folder + "/*.txtar"))
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range archive.Files {
			head, mentions, _ := strings.Cut(f.Name, " ~ ")
			name, letters, _ := strings.Cut(head, " ")
			pages = append(pages, Page{name, letters, mentions, f.Data})
		}
	}
	if len(pages) == 0 {
		t.Fatal("no pages found")
	}
	return pages
}

// Case is a document of testdata/cases, with the lines that are false.
type Case struct {
	Name    string
	Content []byte
	Steps   int
	Failing string
}

// Cases reads testdata/cases.
func Cases(t testing.TB) (cases []Case) {
	t.Helper()
	for _, row := range table(t, "testdata/cases") {
		steps, _ := strconv.Atoi(row[1])
		cases = append(cases, Case{row[0], MustRead(t, fromRoot("testdata/cases/"+row[0])), steps, strings.TrimPrefix(row[2], "-")})
	}
	return cases
}

// Labelled is a document of testdata/verdicts, whose README explains the labels.
type Labelled struct {
	Name                 string
	Content              []byte
	Verdicts, Categories []string
	Failing, MayRewrite  []int
	// AnyRewrite is true where MayRewrite is not given.
	AnyRewrite bool
}

// LabelledDocuments reads testdata/verdicts.
func LabelledDocuments(t testing.TB) (documents []Labelled) {
	t.Helper()
	lines := func(cell string) (numbers []int) {
		for text := range strings.SplitSeq(cell, ",") {
			if n, err := strconv.Atoi(text); err == nil {
				numbers = append(numbers, n)
			}
		}
		return numbers
	}
	for _, row := range table(t, "testdata/verdicts") {
		documents = append(documents, Labelled{
			Name: row[0], Content: MustRead(t, fromRoot("testdata/verdicts/"+row[0])),
			Verdicts: strings.Split(row[1], "|"), Failing: lines(row[2]), Categories: strings.Split(row[3], "|"),
			MayRewrite: lines(row[4]), AnyRewrite: row[4] == "*",
		})
	}
	return documents
}

// table returns the rows of a folder's expected.tsv.
func table(t testing.TB, folder string) (rows [][]string) {
	t.Helper()
	for line := range strings.Lines(string(MustRead(t, fromRoot(folder+"/expected.tsv")))) {
		rows = append(rows, strings.Split(strings.TrimSpace(line), "\t"))
	}
	return rows[1:]
}

// EveryDocument is all the labelled documents, by name.
func EveryDocument(t testing.TB) map[string][]byte {
	t.Helper()
	all := map[string][]byte{}
	for _, p := range Pages(t) {
		all[p.Name] = p.Content
	}
	for _, c := range Cases(t) {
		all[c.Name] = c.Content
	}
	for _, l := range LabelledDocuments(t) {
		all[l.Name] = l.Content
	}
	return all
}

// MustRead returns the content of a file.
func MustRead(t testing.TB, file string) []byte {
	t.Helper()
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// fromRoot is the path of a file of the repository, from any package's tests.
func fromRoot(file string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(here), "../../../..", file)
}
