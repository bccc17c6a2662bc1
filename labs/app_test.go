package labs_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/result"
	"github.com/rehearse/rehearse/labs"
)

func TestTheAppFailsUntilItIsMended(t *testing.T) {
	sessions := labs.Courses()[0]
	app, _ := sessions.Exercise("app")
	for language, tool := range map[string][]string{"go": {"go", "version"}, "ts": {"npm", "--version"}, "py": {"python3", "-c", "import redis"}} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			if err := exec.CommandContext(t.Context(), tool[0], tool[1:]...).Run(); err != nil && os.Getenv("CI") != "true" {
				t.Skip(tool, err)
			}
			root, session := t.TempDir(), must(harness.Open(t.Context(), "", harness.Options{}))
			defer session.Close()
			writeFiles(t, root, harness.Kit(language))
			gradeWith := func(part string) result.Case {
				dir, files := filepath.Join(root, part, "app"), must(harness.ExerciseFiles(sessions, app, course.StarterDir, language))
				maps.Copy(files, must(harness.ExerciseFiles(sessions, app, part, language)))
				writeFiles(t, dir, files)
				return session.Grade(t.Context(), sessions, app, dir)
			}
			if starter := gradeWith(course.StarterDir); starter.Tally().Fail != 1 || !strings.HasPrefix(starter.Checks[0].Title, "fixation:") {
				t.Errorf("the starter: %s %+v", starter.Error, starter.Checks)
			}
			solution := gradeWith(course.SolutionDir)
			undeclared := func(check result.Check) bool {
				_, declared := sessions.Claim(strings.TrimPrefix(check.Claim, "sessions/"))
				return !declared
			}
			if solution.Tally().Pass != 7 || slices.ContainsFunc(solution.Checks, undeclared) {
				t.Errorf("the solution: %s %+v", solution.Error, solution.Checks)
			}
		})
	}
}
