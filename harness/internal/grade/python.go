package grade

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/judge"
)

// pythonVariables let a Python program import from its workspace and those folders;
// others get none. They also keep a grade from running the bytecode of an older save,
// which Python tells from the new one only by its size and whole seconds.
func (e executable) pythonVariables(modules ...string) []string {
	if e.language != Python {
		return nil
	}
	return []string{"PYTHONDONTWRITEBYTECODE=1", "PYTHONUNBUFFERED=1", "PYTHONUTF8=1", pythonPath(append([]string{e.root}, modules...)...)}
}

// findPython returns the interpreter for a program in the workspace at root:
// that of its .venv, or else the one on PATH. If the program needs redis-py and
// neither has it, it is installed in the .venv.
func (e executable) findPython(ctx context.Context, root string, log func(string)) (string, error) {
	system, environment := "python3", filepath.Join(root, ".venv")
	own := filepath.Join(environment, "bin", "python")
	if runtime.GOOS == "windows" {
		system, own = "python", filepath.Join(environment, "Scripts", "python.exe")
	}
	ready := func(python string) bool {
		_, err := runTool(ctx, e.dir, python, "-c", "import importlib.util, sys; sys.exit(not importlib.util.find_spec('redis'))")
		return err == nil
	}
	usesClient := slices.ContainsFunc(slices.Collect(maps.Values(e.sources)), regexp.MustCompile(`(?m)^\s*(from|import) (redis|grader)\b`).MatchString)
	for _, python := range []string{own, system} {
		if (python == system || exists(python)) && (!usesClient || ready(python)) {
			return python, nil
		}
	}
	unlock, err := lockFolder(ctx, environment)
	if err != nil {
		return "", err
	}
	defer unlock()
	if ready(own) {
		return own, nil
	}
	log("installing redis-py in .venv, once")
	trouble, err := runTool(ctx, root, system, "-m", "venv", environment)
	if err == nil {
		trouble, err = runTool(ctx, root, own, "-m", "pip", "install", "--quiet", "--retries", "1", "--only-binary", ":all:", "--requirement", "requirements.txt")
	}
	if err != nil {
		return "", fmt.Errorf("%s has no redis-py, and it could not be installed in %s: %w\n%sInstall it yourself, or name a Python that has it in rehearse.toml: [runners] py = [\"PATH\"]",
			system, environment, err, firstLines(trouble, errorsShown))
	}
	return own, nil
}

// explainPythonLoad locates the code that Python could not compile. It returns nil for any other trace.
func (e executable) explainPythonLoad(trace string) *judge.Mistake {
	complaint := regexp.MustCompile(`(?m)^(?:Syntax|Indentation|Tab)Error: (.*)`).FindStringSubmatch(trace)
	if e.language != Python || complaint == nil {
		return nil
	}
	return e.located("your code does not compile: "+strings.TrimSpace(complaint[1]), trace)
}

// pythonPath puts folders before those that the user has in PYTHONPATH.
func pythonPath(folders ...string) string {
	folders = slices.DeleteFunc(append(folders, os.Getenv("PYTHONPATH")), func(folder string) bool { return folder == "" })
	return "PYTHONPATH=" + strings.Join(folders, string(os.PathListSeparator))
}
