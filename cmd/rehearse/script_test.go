package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rehearse/rehearse/harness"
)

func TestMain(m *testing.M) {
	// Under -race, every process would otherwise sleep a second before it exits.
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0 "+os.Getenv("GORACE"))
	testscript.Main(m, map[string]func(){"rehearse": main})
}

// TestScripts runs testdata/script/*.txtar against the real command. On top of
// what testscript offers, a script has:
//
//	$REPO                     the root of the repository
//	$REDIS_SERVER             the path of a local server
//	exits CODE PROGRAM ARG... like exec, but wants exactly that exit code
//	server VAR SPEC           install a conda: server, and put its path in $VAR
//	needs PROGRAM...          skip if one is not on PATH; in CI, fail
//	can PROGRAM ARG...        the same, if this command fails
func TestScripts(t *testing.T) {
	repo, err := filepath.Abs(filepath.Join("..", ".."))
	if err != nil {
		t.Fatal(err)
	}
	// This also fills the cache, which scripts cannot do without a home folder.
	local, noLocal := serverSource(t, "conda:redis-server=8.8.0")
	if noLocal != nil {
		local, noLocal = serverSource(t, "redis-server")
	}
	inherited := inheritedVariables(t)
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join(repo, "testdata", "script"),
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, inherited...)
			env.Values[scriptT{}] = env.T()
			env.Setenv("REPO", repo)
			env.Setenv("REDIS_SERVER", local)
			if noLocal == nil { // it starts much faster than a container
				env.Setenv("DOCKER_HOST", "unix://"+filepath.Join(env.WorkDir, "no-engine"))
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exitsCommand,
			"server": func(ts *testscript.TestScript, _ bool, args []string) {
				if len(args) != 2 {
					ts.Fatalf("usage: server VAR SPEC")
				}
				path, err := serverSource(t, args[1])
				if err != nil {
					skipScript(ts, err)
				}
				ts.Setenv(args[0], path)
			},
			"can": func(ts *testscript.TestScript, _ bool, args []string) {
				if err := ts.Exec(args[0], args[1:]...); err != nil {
					skipScript(ts, fmt.Errorf("%s: %w", strings.Join(args, " "), err))
				}
			},
			"needs": func(ts *testscript.TestScript, _ bool, programs []string) {
				for _, program := range programs {
					if _, err := exec.LookPath(program); err != nil {
						skipScript(ts, err)
					}
				}
			},
		},
	})
}

func serverSource(t testing.TB, spec string) (string, error) {
	session, err := harness.Open(t.Context(), spec, harness.Options{})
	if err != nil {
		return "", err
	}
	return session.Server().Source, session.Close()
}

// inheritedVariables keep the caches and the engine in reach when HOME changes.
func inheritedVariables(t *testing.T) []string {
	t.Helper()
	cache := os.Getenv("REHEARSE_CACHE")
	if cache == "" {
		dir, err := os.UserCacheDir()
		if err != nil {
			t.Fatal(err)
		}
		cache = filepath.Join(dir, "rehearse")
	}
	variables := []string{"REHEARSE_CACHE=" + cache, "DOCKER_HOST=" + os.Getenv("DOCKER_HOST")}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(strings.ToUpper(variable), "="); name == "CI" || name == "NODE_EXTRA_CA_CERTS" ||
			strings.HasPrefix(name, "NPM_CONFIG_") || strings.HasSuffix(name, "_PROXY") {
			variables = append(variables, variable)
		}
	}
	if home, err := os.UserHomeDir(); err == nil {
		variables = append(variables,
			"NPM_CONFIG_USERCONFIG="+cmp.Or(os.Getenv("NPM_CONFIG_USERCONFIG"), filepath.Join(home, ".npmrc")),
			"NPM_CONFIG_CACHE="+cmp.Or(os.Getenv("NPM_CONFIG_CACHE"), filepath.Join(home, ".npm")))
	}
	names := []string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GOSUMDB", "GOFLAGS"}
	output, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	for i, value := range strings.Split(string(output), "\n")[:len(names)] {
		variables = append(variables, names[i]+"="+value)
	}
	return variables
}

func exitsCommand(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARG...")
	}
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func skipScript(ts *testscript.TestScript, why error) {
	if os.Getenv("CI") == "true" {
		ts.Fatalf("%v (in CI nothing is skipped)", why)
	}
	ts.Value(scriptT{}).(testscript.T).Skip(why)
}

// scriptT is the key under which a script's test is kept.
type scriptT struct{}
