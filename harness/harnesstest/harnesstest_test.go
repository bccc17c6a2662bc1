package harnesstest_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/harnesstest"
)

// wantFailure runs body in a copy of this process, where it must fail the test
// and print each of wanted.
func wantFailure(t *testing.T, body func(), wanted ...string) {
	t.Helper()
	const variable = "HARNESSTEST_INNER"
	if os.Getenv(variable) != "" {
		body()
		return
	}
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), variable+"=1")
	output, err := cmd.CombinedOutput()
	for _, want := range wanted {
		if err == nil || !strings.Contains(string(output), want) {
			t.Fatalf("want a failure that says %q; got %v:\n%s", want, err, output)
		}
	}
}

func TestOnlyWrongDocumentsFail(t *testing.T) {
	wantFailure(t, func() { harnesstest.RunWith(t, harness.Options{}, "testdata/wrong") },
		"FAIL: TestOnlyWrongDocumentsFail/testdata/wrong/false.redis", "false.redis:3",
		"FAIL: TestOnlyWrongDocumentsFail/testdata/wrong/outside.redis",
		"PASS: TestOnlyWrongDocumentsFail/testdata/wrong/true.redis")
}

func TestToleratedChecksFailNoTest(t *testing.T) {
	t.Chdir(t.TempDir())
	page := &fstest.MapFile{Data: []byte("```py\n# @run\nprint(1)\n```\n")}
	if err := os.CopyFS(".", fstest.MapFS{"program.md": page, "rehearse.toml": {Data: []byte(`tolerate = ["program"]`)}}); err != nil {
		t.Fatal(err)
	}
	harnesstest.Run(t, "program.md")
	wantFailure(t, func() { harnesstest.RunWith(t, harness.Options{}, "program.md") }, "PASS: TestToleratedChecksFailNoTest/program.md", "unverified: @run")
}

func TestNothingToCheckFails(t *testing.T) {
	wantFailure(t, func() { harnesstest.Run(t, t.TempDir()) }, "nothing to check")
}

func TestNoVerdictSatisfiesNoScriptCommand(t *testing.T) {
	wantFailure(t, func() {
		testscript.Run(t, harnesstest.WithCommands(t, testscript.Params{Dir: "testdata/noverdict"}))
	}, "no reply was found false", "the replay did not pass", "unexpected reply: (not run)")
}
