package course_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/rehearse/rehearse/harness/course"
)

// versionOne is a manifest as the first release wrote it. It must always load.
const versionOne = `version = 1
name = "ร้านค้า"
transcripts = ["**/*.redis"]

[[claim]]
id = "a"
text = """
[[lab]]
"""

[[ lab ]]
name = "one"
run = ["node", "one.mjs"]
claims = ["a"]
requires = ["Redis >= 7.4", "Postgres"]
timeout = "2s"

[[lab.variant]]
name = "off"
fails = "a line"
`

func loadManifest(manifest string) (*course.Course, error) {
	return course.Load(fstest.MapFS{
		"course.toml": {Data: []byte(manifest)}, "one/lesson.md": {}, "more/a.redis": {},
	}, "c", nil)
}

func TestLoadReadsAManifestHoweverItWasSaved(t *testing.T) {
	for name, manifest := range map[string]string{
		"plain":        versionOne,
		"CRLF and BOM": "\ufeff" + strings.ReplaceAll(versionOne, "\n", "\r\n"),
	} {
		c, err := loadManifest(manifest)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		l := c.Labs[0]
		if lines := []int{c.Claims[0].Line, l.Line, l.Variants[0].Line}; !slices.Equal(lines, []int{5, 11, 18}) {
			t.Errorf("%s: lines %v", name, lines)
		}
		if l.Golden != "one/golden.txt" || l.Timeout.Duration != 2*time.Second || !l.Needs(course.RequiresPostgres) {
			t.Errorf("%s: lab %+v", name, l)
		}
		if documents, _ := c.Documents(); !slices.Equal(documents, []string{"one/lesson.md", "more/a.redis"}) {
			t.Errorf("%s: documents %q", name, documents)
		}
	}
}

func TestLoadNamesTheLineOfAMistake(t *testing.T) {
	for _, tc := range []struct{ old, new, want string }{
		{"version = 1", "version = 2", ":1: version 2 needs a newer rehearse"},
		{`name = "ร้านค้า"`, "", ":1: the course name is missing"},
		{"**/*.redis", "*.redis", `:1: transcripts: "*.redis" matches no file`},
		{`id = "a"`, `id = "a/b"`, `:5: claim id "a/b" may hold only`},
		{"[[ lab ]]", "[[claim]]\nid = 'a'\n[[lab]]", `:11: claim id "a" is already used on line 5`},
		{"run = ", "#", `:11: lab "one" needs a command`},
		{`claims = ["a"]`, `golden = "../x"`, `:11: "../x" must be a path inside`},
		{`claims = ["a"]`, `lesson = "none.md"`, ":11: lesson: open none.md"},
		{"claims = ", "claim = ", `:14: unknown key "lab.claim"`},
		{"Postgres", "mysql", `:11: "mysql" is not a requirement`},
		{"Redis >= 7.4", "redis>=new", `:11: "redis>=new" is not a requirement`},
		{`"2s"`, `"0s"`, `:16: "0s" is not a time limit`},
		{"fails = ", "#", `:18: variant "off" must say which check`},
	} {
		_, err := loadManifest(strings.Replace(versionOne, tc.old, tc.new, 1))
		if want := filepath.Join("c", "course.toml") + tc.want; err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestScaffoldLoadsAndOverwritesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "My course")
	if _, err := course.Scaffold(dir, ""); err != nil {
		t.Fatal(err)
	}
	if c, err := course.Load(os.DirFS(dir), dir, nil); err != nil || c.Name != "My-course" {
		t.Fatalf("loaded %+v, %v", c, err)
	}
	if made, err := course.Scaffold(dir, "js"); err == nil || len(made) > 0 {
		t.Errorf("a second scaffold made %q, with error %v", made, err)
	}
}
