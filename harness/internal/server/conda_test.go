package server_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/internal/server/servertest"
)

// offlineInstaller gives a bare machine a micromamba that installs the real
// server without a download, after running prelude. It counts the installs.
func offlineInstaller(t *testing.T, prelude string) (installs func() int) {
	t.Helper()
	real := servertest.Binary(t, "")
	bin := bareMachine(t)
	writeScript(t, filepath.Join(bin, "micromamba"), `echo >>"$0.calls"
while [ "$1" != --prefix ]; do shift; done
mkdir "$2" || exit
`+prelude+`
mkdir "$2/bin" && ln -s `+real+` "$2/bin/redis-server"`)
	return func() int {
		calls, _ := os.ReadFile(filepath.Join(bin, "micromamba.calls"))
		return len(calls)
	}
}

func TestFirstRunsThatRaceInstallOnce(t *testing.T) {
	installs := offlineInstaller(t, "sleep 0.3")
	var runs sync.WaitGroup
	for range 3 {
		runs.Go(func() {
			if _, said := startHolder(t, "auto"); !strings.HasPrefix(said, "redis://") {
				t.Errorf("said %q", said)
			}
		})
	}
	runs.Wait()
	if kind := servertest.Open(t, "auto").Info().Kind; kind != "conda" || installs() != 1 {
		t.Errorf("kind %s after %d installs", kind, installs())
	}
}

func TestHalfWrittenCacheIsInstalledAgain(t *testing.T) {
	installs := offlineInstaller(t, `mkdir "$0.failed" && { echo disk full; exit 1; }`)
	wantError(t, openError(t, server.Options{}), "micromamba could not install redis-server=8.8.0", "disk full")

	program := servertest.Open(t, "auto").Info().Source
	if err := os.Remove(program); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(program, []byte("\x7fELF"), 0o755); err != nil {
		t.Fatal(err)
	}
	if got := ask(t, acquire(t, servertest.Open(t, "auto")), "PING"); got != "+PONG" || installs() != 3 {
		t.Errorf("PING = %s after %d installs", got, installs())
	}
}

func TestCacheThatCannotBeWritten(t *testing.T) {
	installs := offlineInstaller(t, "")
	servertest.Open(t, "auto")
	// Root may write anywhere, but nobody can open a folder for writing.
	lock := filepath.Join(must(server.CacheDir()), "conda", "install.lock")
	if err := os.Remove(lock); err != nil {
		t.Fatal(err)
	}
	if err := os.Mkdir(lock, 0o555); err != nil {
		t.Fatal(err)
	}

	servertest.Open(t, "auto") // what is there still serves
	wantError(t, openError(t, server.Options{Spec: "conda:redis-server=7.4.7"}), "the cache cannot be written", server.CacheVariable)
	if installs() != 1 {
		t.Errorf("%d installs", installs())
	}
}
