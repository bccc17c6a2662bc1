// Package servertest gives the project's tests real servers.
package servertest

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/harness/internal/server"
)

// Pool opens the default server for the length of the test. It prefers a local
// one, which starts much faster than a container.
func Pool(t testing.TB) *server.Pool {
	t.Helper()
	spec := "conda:redis-server=" + server.CondaVersion
	if _, err := server.CondaBinary(t.Context(), spec); err != nil {
		spec = "auto"
	}
	return Open(t, spec)
}

// ModulePool is Pool, unless REHEARSE_TEST_SERVER names a server, such as one with modules.
func ModulePool(t testing.TB) *server.Pool {
	t.Helper()
	if spec := os.Getenv("REHEARSE_TEST_SERVER"); spec != "" {
		return Open(t, spec)
	}
	return Pool(t)
}

// Open opens the server that spec names for the length of the test.
func Open(t testing.TB, spec string) *server.Pool {
	t.Helper()
	pool, err := server.Open(t.Context(), server.Options{Spec: spec})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := pool.Close(); err != nil {
			t.Error(err)
		}
	})
	return pool
}

// Binary returns conda-forge's server program of a version such as "7.4.7" or
// "valkey-9.1.0"; "" means the default. The matching CLI is in the same folder.
func Binary(t testing.TB, version string) string {
	t.Helper()
	spec := "conda:redis-server=" + version
	if version == "" {
		spec += server.CondaVersion
	} else if valkey, ok := strings.CutPrefix(version, "valkey-"); ok {
		spec = "conda:valkey-server=" + valkey
	}
	path, err := server.CondaBinary(t.Context(), spec)
	if errors.Is(err, server.ErrNoInstaller) {
		Missing(t, err.Error())
	} else if err != nil {
		t.Fatal(err)
	}
	return path
}

// Tool returns the path of an optional program; see Missing.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name+" is not on PATH")
	}
	return path
}

// Missing skips a test for want of something optional, or fails it in CI.
func Missing(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(why + " (in CI nothing is skipped)")
	}
	t.Skip(why)
}
