package samplerun_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rehearse/rehearse/harness/internal/config"
	"github.com/rehearse/rehearse/harness/internal/page/pagetest"
	"github.com/rehearse/rehearse/harness/internal/sample"
	"github.com/rehearse/rehearse/harness/internal/samplerun"
	"github.com/rehearse/rehearse/harness/internal/server/servertest"
	"github.com/rehearse/rehearse/harness/result"
)

const root = "../../.."

// prepare gives a folder what the pages of each archive need.
var prepare = map[string]func(t *testing.T, dir string){
	"python": func(t *testing.T, _ string) {
		if exec.Command("python3", "-c", "import redis").Run() != nil {
			servertest.Missing(t, "there is no python3 with redis-py")
		}
	},
	"node": func(t *testing.T, dir string) {
		install := exec.Command(servertest.Tool(t, "npm"), "install", "--no-audit", "--no-fund", "--prefer-offline", "--prefix", dir, "redis@6", "ioredis@6")
		if output, err := install.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	},
	"go": func(t *testing.T, dir string) { // the project's own go-redis is compiled already
		for _, name := range []string{"go.mod", "go.sum"} {
			content, _ := os.ReadFile(filepath.Join(root, name))
			if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
				t.Fatal(err)
			}
		}
	},
	"other": func(t *testing.T, _ string) { servertest.Tool(t, "perl") },
}

func TestPagesGetTheirVerdicts(t *testing.T) {
	pool := servertest.Pool(t)
	for name, setUp := range prepare {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			setUp(t, dir)
			settings := config.Config{
				File: filepath.Join(dir, config.Name), Files: []config.FileRule{{Glob: "*", Samples: new(true)}},
				Runners: map[string][]string{
					"py": {"python3"}, "js": {"node", "--input-type=module"}, "ts": {"node", "{file}"}, "go": {"go", "run", "{file}"}, "perl": {"perl"}, "sh": {"sh"},
				},
			}
			archive, err := txtar.ParseFile(filepath.Join(root, "testdata", "samples", name+".txtar"))
			if err != nil {
				t.Fatal(err)
			}
			for _, file := range archive.Files {
				t.Run(file.Name, func(t *testing.T) {
					t.Parallel()
					content, want := cutVerdicts(string(file.Data))
					found := sample.Read(filepath.Join(dir, file.Name), []byte(content), nil, settings)
					if len(found.Samples) != 1 {
						t.Fatalf("found %d samples, %v", len(found.Samples), found.Err)
					}
					done := samplerun.Runner{Pool: pool, Config: settings, TypingDelay: 30 * time.Second}.Judge(t.Context(), found.Samples[0]).Case
					var got []string
					for _, check := range done.Checks {
						got = append(got, fmt.Sprint(check.Line, " ", check.Status))
					}
					if diff := cmp.Diff(want, got); diff != "" {
						t.Errorf("-want +got:\n%s%s", diff, pagetest.Describe(done))
					}
				})
			}
		})
	}
}

func cutVerdicts(page string) (content string, verdicts []string) {
	statuses, number := map[byte]result.Status{'+': result.Pass, '-': result.Fail, '?': result.Unverified}, 0
	for line := range strings.Lines(page) {
		number++
		if status, ok := statuses[line[0]]; ok {
			verdicts = append(verdicts, fmt.Sprint(number, " ", status))
		}
		content += line[min(len("+ "), len(line)-1):]
	}
	return content, verdicts
}
