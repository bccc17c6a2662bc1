package server_test

import (
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/harness/internal/engine"
	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/internal/server/servertest"
)

// These tests need an engine that has the pinned image, or can pull it.
// .ci/engine provides one with a stand-in; .ci/run finds them by their names.

func openPin(t *testing.T) *server.Pool {
	t.Helper()
	pool, err := server.Open(t.Context(), server.Options{Spec: server.DefaultImage})
	if errors.Is(err, engine.ErrNone) {
		servertest.Missing(t, err.Error())
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = pool.Close() })
	return pool
}

func docker(t *testing.T, args ...string) string {
	t.Helper()
	return strings.TrimSpace(string(must(exec.Command(servertest.Tool(t, "docker"), args...).Output())))
}

// containerOf finds the container that publishes url.
func containerOf(t *testing.T, url string) (id string) {
	t.Helper()
	_, port, _ := net.SplitHostPort(address(url))
	for id := range strings.FieldsSeq(docker(t, "ps", "--quiet", "--filter", "label="+engine.Label)) {
		if strings.Contains(docker(t, "port", id)+"\n", ":"+port+"\n") {
			return id
		}
	}
	t.Fatalf("no container publishes %s", url)
	return ""
}

func exists(t *testing.T, id string) bool {
	t.Helper()
	return slices.Contains(strings.Fields(docker(t, "ps", "--all", "--quiet")), id)
}

func TestContainerPool(t *testing.T) { testPool(t, openPin(t)) }

func TestContainerIsStartedOnceOnLoopbackAndRemoved(t *testing.T) {
	pool := openPin(t)
	if got := pool.Info(); got.Kind != "container" || !got.Pinned {
		t.Errorf("Info = %+v", got)
	}
	first := acquire(t, pool)
	id := containerOf(t, first.URL())
	for line := range strings.Lines(docker(t, "port", id)) {
		if !strings.Contains(line, "-> 127.0.0.1:") {
			t.Errorf("published beyond loopback: %s", line)
		}
	}
	if !slices.Contains(pool.Info().Modules, "ReJSON") && !strings.Contains(do(t, first.URL(), "CONFIG", "GET", "syslog-ident"), "stand-in") {
		t.Error("the image's entrypoint did not start the server")
	}
	for range 40 {
		acquire(t, pool).Discard()
	}
	if containerOf(t, acquire(t, pool).URL()) != id {
		t.Error("replacing servers took a second container")
	}
	if err := pool.Close(); err != nil || exists(t, id) {
		t.Errorf("Close = %v, and the container exists: %t", err, exists(t, id))
	}
}

func TestContainerDiesWithAKilledHarness(t *testing.T) {
	_ = openPin(t).Close()
	holder, url := startHolder(t, "auto")
	id := containerOf(t, url)
	if err := holder.Kill(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the container is gone", func() bool { return !exists(t, id) })
}

func TestContainerThatWasKilledIsReplaced(t *testing.T) {
	pool := openPin(t)
	first := acquire(t, pool)
	docker(t, "kill", containerOf(t, first.URL()))
	first.Release()
	if got := ask(t, acquire(t, pool), "PING"); got != "+PONG" {
		t.Errorf("PING = %s", got)
	}
	if err := pool.Close(); err != nil {
		t.Error(err)
	}
}

func TestContainerPullThatFails(t *testing.T) {
	_ = openPin(t).Close()
	registry := httptest.NewServer(http.NotFoundHandler())
	defer registry.Close()
	image := registry.Listener.Addr().String() + "/redis:8.8.0"
	wantError(t, openError(t, server.Options{Spec: image}), "pull "+image)

	t.Setenv("PATH", filepath.Dir(servertest.Binary(t, "")))
	var news string
	pool := must(server.Open(t.Context(), server.Options{Image: image, Log: func(message string) { news += message }}))
	defer pool.Close()
	if got := pool.Info(); got.Kind != "binary" || got.Pinned || !strings.Contains(news, "going on without the pinned image: pull") {
		t.Errorf("auto took %+v and said %q", got, news)
	}
}
