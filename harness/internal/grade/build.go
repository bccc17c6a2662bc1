package grade

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/rehearse/rehearse/harness/internal/proc"
	"github.com/rehearse/rehearse/harness/judge"
)

// The languages that need no runner, by their extension.
const (
	Go         = "go"
	TypeScript = "ts"
	Python     = "py"
)

const (
	// buildLimit leaves time for a first build, which downloads and compiles the client library.
	buildLimit = 10 * time.Minute
	// slowBuild is when a student starts to wonder.
	slowBuild = 8 * time.Second
	// errorsShown is how many lines of a compiler's complaints are reported.
	errorsShown = 6
)

// An executable is a student's program, ready to start.
type executable struct {
	dir, language string
	// root is the absolute path of the workspace, for Python to import from.
	root string
	// sources holds the files in the program's language, by name.
	sources map[string]string
	command []string
	// file is the one that the student works on.
	file   string
	remove func()
}

// Languages lists the extensions of the files named main.* in a folder.
func Languages(entries []fs.DirEntry) (languages []string) {
	for _, entry := range entries {
		// An editor's main.go~ or main.go.swp is no language.
		if language, found := strings.CutPrefix(entry.Name(), "main."); found && !strings.ContainsAny(language, ".~#") {
			languages = append(languages, language)
		}
	}
	return languages
}

// build prepares the program in the language of its main file. What the student
// has to mend is a *judge.Mistake.
func build(ctx context.Context, s Submission) (executable, error) {
	e := executable{dir: s.Dir, file: s.Dir, remove: func() {}}
	entries, err := os.ReadDir(s.Dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return e, err
	}
	languages := Languages(entries)
	if len(languages) == 0 {
		return e, judge.Mistakef("there is no main file in %s. `rehearse start` on the workspace writes what is missing", s.Dir)
	} else if len(languages) > 1 {
		return e, judge.Mistakef("%s has main.%s; keep the one to be graded", s.Dir, strings.Join(languages, " and main."))
	}
	language := languages[0]
	folder, err := filepath.Abs(s.Dir)
	if err != nil {
		return e, err
	}
	e.file = filepath.Join(s.Dir, "main."+language)
	if own := filepath.Join(s.Dir, filepath.Base(folder)+"."+language); exists(own) {
		e.file = own
	}

	e.language, e.sources = language, readSources(s.Dir, language)
	e.root = cmp.Or(nearest(folder, filepath.Join("grader", "__init__.py")), folder)

	ctx, cancel := context.WithTimeout(ctx, buildLimit)
	defer cancel()
	switch runner := slices.Clone(s.Runner(language)); {
	case language == Go:
		defer time.AfterFunc(slowBuild, func() { s.Log("still building: the first build fetches and compiles go-redis") }).Stop()
		err = e.buildGo(ctx)
	case language == TypeScript:
		e.command = []string{"node", "main.ts"}
		if err = checkNode(ctx, folder); err == nil {
			err = installPackages(ctx, folder, s.Log)
		}
	case len(runner) > 0:
		if !strings.Contains(strings.Join(runner, " "), "{file}") {
			runner = append(runner, "{file}")
		}
		for _, arg := range runner {
			e.command = append(e.command, strings.ReplaceAll(arg, "{file}", "main."+language))
		}
	case language == Python:
		e.command = []string{"", "main.py"}
		e.command[0], err = e.findPython(ctx, e.root, s.Log)
	default:
		err = fmt.Errorf("%s: to run main.%s, give its command in rehearse.toml: [runners] %[2]s = [\"PROGRAM\"]", s.Dir, language)
	}
	return e, err
}

func (e *executable) buildGo(ctx context.Context) error {
	temp, remove, err := proc.TempDir()
	if err != nil {
		return err
	}
	e.command, e.remove = []string{filepath.Join(temp, "exercise.exe")}, remove
	overlay, err := goOverlay(temp)
	if err != nil {
		return err
	}
	// Doing without optimising and debugging tables saves more time than all the
	// scenarios take. The flags spare the libraries, whose cached builds still serve.
	complaints, err := runTool(ctx, e.dir, "go", "build", "-buildvcs=false", "-overlay", overlay, "-gcflags=-N -l -dwarf=false", "-ldflags=-s -w", "-o", e.command[0], ".")
	if _, failed := errors.AsType[*exec.ExitError](err); !failed {
		return err
	}
	// No network, or too old a Go, is not the student's mistake.
	if trouble, err := runTool(ctx, e.dir, "go", "mod", "download"); err != nil {
		return fmt.Errorf("%s: go cannot get the workspace's modules:\n%s", e.dir, firstLines(trouble, errorsShown))
	}
	complaints = regexp.MustCompile(`(?m)^(# |go: downloading ).*\n`).ReplaceAllString(complaints, "")
	mistake := &judge.Mistake{Message: "your code does not compile:\n" + strings.TrimSpace(firstLines(complaints, errorsShown))}
	if place := regexp.MustCompile(`(?m)^(\S+\.go):(\d+)`).FindStringSubmatch(complaints); place != nil {
		mistake.File = filepath.Join(e.dir, place[1])
		mistake.Line, _ = strconv.Atoi(place[2])
	}
	return mistake
}

// readSources reads the files of a language in a folder and below it. One that
// cannot be read, such as an editor's lock, is left for the build to complain of.
func readSources(dir, language string) map[string]string {
	extensions := []string{"." + language}
	if language == TypeScript {
		extensions = append(extensions, ".mts", ".js", ".mjs", ".cjs")
	}
	sources, folder := map[string]string{}, os.DirFS(dir)
	_ = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." && (entry.Name() == "node_modules" || entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		if info, err := fs.Stat(folder, name); err == nil && info.Mode().IsRegular() && slices.Contains(extensions, filepath.Ext(name)) {
			content, _ := fs.ReadFile(folder, name)
			sources[name] = string(content)
		}
		return nil
	})
	return sources
}

// seed is a number that follows from the program's code.
func (e executable) seed() uint64 {
	digest := fnv.New64a()
	for _, name := range slices.Sorted(maps.Keys(e.sources)) {
		_, _ = io.WriteString(digest, e.sources[name])
	}
	return digest.Sum64()
}

// nearest returns the first folder, from this absolute one up, that holds name; "" if none does.
func nearest(folder, name string) string {
	for !exists(filepath.Join(folder, name)) {
		if folder == filepath.Dir(folder) {
			return ""
		}
		folder = filepath.Dir(folder)
	}
	return folder
}

// lockFolder makes a folder for packages, and waits to have it alone: exercises
// are graded side by side, and share it.
func lockFolder(ctx context.Context, folder string) (unlock func(), err error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(folder, ".rehearse.lock"))
	_, err = lock.TryLockContext(ctx, 20*time.Millisecond)
	return func() { _ = lock.Unlock() }, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func runTool(ctx context.Context, dir, tool string, args ...string) (string, error) {
	if _, err := exec.LookPath(tool); err != nil {
		return "", fmt.Errorf("grading this exercise needs %s, which is not on PATH", tool)
	}
	var output bytes.Buffer
	cmd := exec.Command(tool, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &output, &output
	// A go.work above the workspace would disown it. The compiler is short-lived,
	// and faster for collecting less garbage.
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "GOGC=400")
	err := proc.Run(ctx, cmd)
	return output.String(), err
}
