package server_test

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/internal/server/servertest"
)

func TestNamesTheServerReallyUsed(t *testing.T) {
	for version, want := range map[string]string{"7.2.11": "redis 7.2.11", "8.8.0": "redis 8.8.0", "valkey-9.1.0": "valkey 9.1.0"} {
		pool := servertest.Open(t, servertest.Binary(t, version))
		if got := pool.Info(); got.Name+" "+got.Version != want || got.Kind != "binary" || got.Pinned || got.Pin != server.DefaultImage {
			t.Errorf("%s: %+v", version, got)
		}
		lease := acquire(t, pool)
		process := info(t, lease.URL(), "run_id")
		lease.Release()
		if info(t, acquire(t, pool).URL(), "run_id") != process {
			t.Errorf("%s was not reused", version)
		}
	}
}

func TestAutoTakesPathOnlyInsideTheRange(t *testing.T) {
	for _, test := range []struct {
		name, onPath, image, accept string
		refusal                     string
	}{
		{name: "built-in range", onPath: "8.8.0"},
		{name: "too old", onPath: "7.4.7", accept: ">=8.0", refusal: "redis 7.4.7 is outside the accepted range, redis >=8.0"},
		{name: "older than the pin", onPath: "7.4.7", image: server.DefaultImage, refusal: "redis 7.4.7 is outside"},
		{name: "valkey under redis's name", onPath: "valkey-9.1.0", accept: ">=7.0", refusal: "valkey 9.1.0 is outside"},
		{name: "own range", onPath: "7.4.7", accept: ">=7.4"},
		{name: "the pin's version", onPath: "7.4.7", image: "redis:7.4.7-alpine"},
		{name: "the pin's series", onPath: "7.4.7", image: "example.com:5000/redis:7.4"},
		{name: "newer than the pin", onPath: "8.8.0", image: "redis:7.4.7", refusal: "redis 8.8.0 is outside"},
		{name: "pin with a range", onPath: "8.8.0", image: "redis:7.4.7", accept: ">=7.4"},
		{name: "tag and digest", onPath: "8.8.0", image: "redis:8.8.0@sha256:" + strings.Repeat("a", 64)},
		{name: "digest alone", onPath: "8.8.0", image: "redis@sha256:" + strings.Repeat("a", 64), refusal: "shows no version"},
		{name: "floating tag", onPath: "8.8.0", image: "redis:alpine", refusal: "shows no version"},
	} {
		t.Run(test.name, func(t *testing.T) {
			program := servertest.Binary(t, test.onPath)
			writeScript(t, filepath.Join(bareMachine(t), "redis-server"), "exec "+program+` "$@"`)
			err := openError(t, server.Options{Image: test.image, Accept: test.accept})
			if test.refusal != "" {
				wantError(t, err, test.refusal)
			} else if err != nil {
				t.Fatal(err)
			}
		})
	}
}

func TestAutoTakesAnOlderServerLastAndSaysSo(t *testing.T) {
	for _, test := range []struct{ program, version, says string }{
		{"redis-server", "7.4.7", "using redis 7.4.7 from PATH"},
		{"redis-server", "valkey-9.1.0", "using valkey 9.1.0 from PATH"},
		{"valkey-server", "valkey-9.1.0", "using valkey 9.1.0 from PATH"},
	} {
		t.Run(test.program+" is "+test.version, func(t *testing.T) {
			program := servertest.Binary(t, test.version)
			writeScript(t, filepath.Join(bareMachine(t), test.program), "exec "+program+` "$@"`)
			var news string
			pool := must(server.Open(t.Context(), server.Options{Log: func(message string) { news += message }}))
			defer pool.Close()
			if !strings.Contains(news, test.says) || len(pool.PassedOver()) != 3 {
				t.Errorf("said %q, after passing over %v", news, pool.PassedOver())
			}
		})
	}
}

func TestAutoOnABareMachineSaysWhatToInstall(t *testing.T) {
	bareMachine(t)
	wantError(t, openError(t, server.Options{}), "1. the pinned image "+server.DefaultImage, "start Docker",
		"2. redis-server on PATH: there is none", "3. redis-server from conda-forge", "install micromamba")
}

func TestEngineThatHangsIsGivenUpOn(t *testing.T) {
	t.Parallel()
	socket := filepath.Join(must(os.MkdirTemp("", "engine")), "sock")
	defer os.RemoveAll(filepath.Dir(socket))
	defer must(net.Listen("unix", socket)).Close()
	if _, said := startHolder(t, server.DefaultImage, "DOCKER_HOST=unix://"+socket); !strings.Contains(said, "did not answer within") {
		t.Errorf("said %q", said)
	}
}

func TestBadSpecNamesTheCause(t *testing.T) {
	dir := bareMachine(t)
	broken := writeScript(t, filepath.Join(dir, "broken"), "echo missing libssl >&2; exit 1")
	for spec, want := range map[string]string{
		"./no/such/file":         "no such file",
		"bin/redis-server":       "no such file",
		"valkey-server":          "not found in $PATH",
		dir:                      "is a folder",
		broken:                   "missing libssl",
		"conda:redis":            "should read like",
		"conda:redis-server=../": "should read like",
		"localhost:6379":         "write redis://localhost:6379",
		"7.4.7":                  "conda:redis-server=7.4.7",
		"Not An Image":           "is not auto, an image",
		"redis:7.4":              "cannot run the image redis:7.4: no container engine is running",
	} {
		wantError(t, openError(t, server.Options{Spec: spec}), want)
	}
}

func TestModulesBesideTheServerAreLoaded(t *testing.T) {
	prefix := t.TempDir()
	program := writeScript(t, filepath.Join(prefix, "bin", "redis-server"), "exec "+servertest.Binary(t, "")+` "$@"`)
	// No real module is at hand, but the server names the one that it cannot load.
	writeScript(t, filepath.Join(prefix, "lib", "redis", "modules", "rejson.so"), "")
	wantError(t, openError(t, server.Options{Spec: program}), "Can't load module", "rejson.so")
}
