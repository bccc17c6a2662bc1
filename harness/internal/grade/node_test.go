package grade

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rehearse/rehearse/harness/internal/judgefile"
	"github.com/rehearse/rehearse/harness/internal/server/servertest"
	"github.com/rehearse/rehearse/harness/result"
)

// typeScriptExercise writes a workspace that needs no installing, with code from
// the second line of own.ts on. Node reports its folder escaped and with the link resolved.
func typeScriptExercise(t *testing.T, code string) Submission {
	t.Helper()
	root := t.TempDir()
	files := txtar.Parse([]byte(`
-- package.json --
{ "type": "module" }
-- node_modules/.package-lock.json --
-- งาน one/main.ts --
import './own.ts';
-- งาน one/keys.ts --
export type Key = string;
-- งาน one/old.cjs --
exports.value = 1;
-- งาน one/lib/index.ts --

enum Deep { Down }
-- งาน one/own.ts --
// The first line.
` + code))
	dir := filepath.Join(root, "link")
	if err := txtar.Write(files, root); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("งาน one", dir); err != nil {
		t.Fatal(err)
	}
	checks, err := judgefile.Parse("judge.toml", []byte(counterJudge))
	if err != nil {
		t.Fatal(err)
	}
	return Submission{Dir: dir, Judge: checks, Runner: func(string) []string { return nil }}
}

func TestWhatNodeRefusesIsLocatedAndExplained(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("node"); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	pool := servertest.Pool(t)
	for name, tc := range map[string]struct{ code, file, want string }{
		"enum":               {"enum Color {\n  Red,\n}", "own.ts", "cannot run an enum. Write an object"},
		"in a folder":        {"import './lib/index.ts';", "lib/index.ts", "cannot run an enum"},
		"namespace":          {"namespace A { export const b = 1 }", "own.ts", "a namespace. Move"},
		"module":             {"module A { export const b = 1 }", "own.ts", "a namespace. Move"},
		"parameter property": {"class A { constructor(private b: number) {} }", "own.ts", "Declare the field"},
		"import equals":      {"import fs = require('node:fs');", "own.ts", "Write `import x from"},
		"export equals":      {"export = 1;", "own.ts", "Write `export default`"},
		"angle brackets":     {"const a = <string>'b';", "own.ts", "`expr as T`"},
		"imported type":      {"import { Key } from './keys.ts';", "own.ts", "write `type Key`"},
		"CommonJS type":      {"import { Key } from './old.cjs';", "own.ts", "write `type Key`"},
		"exported type":      {"export { Key };\ntype Key = string;", "own.ts", "write `type Key`"},
		"syntax":             {"const a = ;", "own.ts", "does not compile: Expression expected. Mend"},
		"declared twice":     {"let a = 1, a = 2;", "own.ts", "does not compile: Identifier 'a'"},
		"no extension":       {"import {} from './keys';", "own.ts", "Write './keys.ts' for './keys'"},
		"compiled extension": {"import './keys.js';", "own.ts", "Write './keys.ts' for './keys.js'"},
		"folder":             {"import './lib';", "own.ts", "Write './lib/index.ts' for './lib'"},
		"no such file":       {"import './kyes.ts';", "own.ts", "there is no file './kyes.ts'"},
		"no such package":    {"import 'absent/part';", "own.ts", "`npm install absent`"},
		"thrown, not parsed": {"new RegExp('(');", "", "your program crashed: SyntaxError"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := typeScriptExercise(t, tc.code)
			graded := Run(t.Context(), pool, s)
			if graded.Error != "" {
				t.Fatal(graded.Error)
			}
			got := graded.Checks[0]
			if got.Status != result.Fail || !strings.Contains(got.Reason, tc.want) || graded.Output != "" {
				t.Errorf("got %s: %s\n%s\nwant a failure with %q and no log", got.Status, got.Reason, graded.Output, tc.want)
			}
			if tc.file != "" && (got.File != filepath.Join(s.Dir, tc.file) || got.Line != 2) {
				t.Errorf("located at %s:%d, want %s:2", got.File, got.Line, tc.file)
			}
		})
	}
}

func TestAnOldNodeIsNotTheStudentsMistake(t *testing.T) {
	bin := t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, "node"), []byte("#!/bin/sh\necho v20.6.0\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin)
	graded := Run(t.Context(), nil, typeScriptExercise(t, ""))
	if !strings.Contains(graded.Error, "needs Node.js 26 or later, and the node on PATH is v20.6.0") || len(graded.Checks) > 0 {
		t.Errorf("got the error %q and the checks %v", graded.Error, graded.Checks)
	}
}
