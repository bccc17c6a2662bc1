package server_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moby/moby/api/types/container"

	"github.com/rehearse/rehearse/harness/internal/server"
)

// desktop puts the real engine behind a socket of its own, and publishes ports as
// late as an engine in a virtual machine does.
type desktop struct {
	t        *testing.T
	inspects atomic.Int32
	// forwarded holds our port for each of the engine's.
	forwarded sync.Map
}

func startDesktop(t *testing.T) (*desktop, string) {
	t.Helper()
	d, socket := &desktop{t: t}, filepath.Join(t.TempDir(), "sock")
	network, address, _ := strings.Cut(docker(t, "context", "inspect", "--format", "{{.Endpoints.docker.Host}}"), "://")
	front := &http.Server{ReadHeaderTimeout: time.Minute, Handler: &httputil.ReverseProxy{
		Rewrite:        func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", "engine" },
		Transport:      &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return net.Dial(network, address) }},
		ModifyResponse: d.delayPorts,
	}}
	listener := must(net.Listen("unix", socket))
	go func() { _ = front.Serve(listener) }()
	t.Cleanup(func() { _ = front.Close() })
	return d, "unix://" + socket
}

func (d *desktop) delayPorts(r *http.Response) error {
	if path := r.Request.URL.Path; !strings.Contains(path, "/containers/") || !strings.HasSuffix(path, "/json") || r.StatusCode != http.StatusOK {
		return nil
	}
	var state container.InspectResponse
	if err := json.NewDecoder(r.Body).Decode(&state); err != nil {
		return err
	}
	if state.State.Running && d.inspects.Add(1) < 4 {
		state.NetworkSettings.Ports = nil
	}
	for _, bindings := range state.NetworkSettings.Ports {
		for i := range bindings {
			bindings[i].HostPort = d.forward(bindings[i].HostPort)
		}
	}
	body := must(json.Marshal(state))
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), -1
	r.Header.Del("Content-Length")
	return nil
}

// forward returns a port that at first refuses connections, then drops two, and then works.
func (d *desktop) forward(port string) string {
	reserved := must(net.Listen("tcp", "127.0.0.1:0"))
	_ = reserved.Close()
	_, ours, _ := net.SplitHostPort(reserved.Addr().String())
	if known, is := d.forwarded.LoadOrStore(port, ours); is {
		return known.(string)
	}
	time.AfterFunc(500*time.Millisecond, func() {
		listener := must(net.Listen("tcp", reserved.Addr().String()))
		context.AfterFunc(d.t.Context(), func() { _ = listener.Close() })
		for accepted := 0; ; accepted++ {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			if accepted < 2 {
				_ = conn.Close()
			} else {
				go pass(conn, "127.0.0.1:"+port)
			}
		}
	})
	return ours
}

func pass(client net.Conn, to string) {
	defer client.Close()
	inner, err := net.Dial("tcp", to)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(inner, client)
		_ = inner.Close()
	}()
	_, _ = io.Copy(client, inner)
}

func TestContainerWhosePortsOpenLate(t *testing.T) {
	_ = openPin(t).Close()
	_, host := startDesktop(t)
	_, url := startHolder(t, server.DefaultImage, "DOCKER_HOST="+host)
	if !strings.HasPrefix(url, "redis://") {
		t.Fatal(url)
	}
	if got := do(t, url, "PING"); got != "PONG" {
		t.Errorf("PING = %s", got)
	}
}

func TestContainerFollowsTheDockerContext(t *testing.T) {
	_ = openPin(t).Close()
	d, host := startDesktop(t)
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	t.Setenv("DOCKER_HOST", "")
	docker(t, "context", "create", "running", "--docker", "host="+host)
	docker(t, "context", "create", "stopped", "--docker", "host=unix://"+filepath.Join(os.Getenv("DOCKER_CONFIG"), "none"))
	docker(t, "context", "use", "running")
	if _, url := startHolder(t, server.DefaultImage); !strings.HasPrefix(url, "redis://") || d.inspects.Load() == 0 {
		t.Errorf("the current context's engine was asked %d times, and the harness said %q", d.inspects.Load(), url)
	}
	for env, want := range map[string]string{
		"DOCKER_CONTEXT=stopped":        `no container engine is running at the Docker context "stopped"`,
		"DOCKER_CONTEXT=unknown":        `read the Docker context "unknown"`,
		"DOCKER_HOST=" + host + "-gone": "no container engine is running at DOCKER_HOST",
	} {
		if _, said := startHolder(t, server.DefaultImage, env); !strings.Contains(said, want) {
			t.Errorf("with %s: %q, want %q", env, said, want)
		}
	}
}
