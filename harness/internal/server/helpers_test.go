package server_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness/internal/server"
)

// holdVariable makes the test binary a harness that holds one lease until its input ends.
const holdVariable = "REHEARSE_TEST_HOLD"

func TestMain(m *testing.M) {
	spec := os.Getenv(holdVariable)
	if spec == "" {
		os.Exit(m.Run())
	}
	pool, err := server.Open(context.Background(), server.Options{Spec: spec})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer pool.Close()
	lease, err := pool.Acquire(context.Background())
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(lease.URL())
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// startHolder returns a harness in another process, and the first line that it prints.
func startHolder(t *testing.T, spec string, env ...string) (*os.Process, string) {
	t.Helper()
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(append(os.Environ(), env...), holdVariable+"="+spec, "GORACE=atexit_sleep_ms=0")
	input := must(cmd.StdinPipe())
	output := must(cmd.StdoutPipe())
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = input.Close()
		_ = cmd.Wait()
	})
	return cmd.Process, strings.TrimSpace(must(bufio.NewReader(output).ReadString('\n')))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func acquire(t *testing.T, pool *server.Pool) *server.Server {
	t.Helper()
	lease, err := pool.Acquire(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(lease.Discard)
	return lease
}

func client(t *testing.T, url string) *redis.Client {
	t.Helper()
	opts := must(redis.ParseURL(url))
	opts.MaxRetries, opts.Protocol = -1, 2
	c := redis.NewClient(opts)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

// do runs a command that must succeed, on a new connection.
func do(t *testing.T, url string, args ...any) string {
	t.Helper()
	c := client(t, url)
	defer c.Close()
	value, err := c.Do(t.Context(), args...).Result()
	if err != nil {
		t.Fatalf("%v: %v", args, err)
	}
	return fmt.Sprint(value)
}

func info(t *testing.T, url, field string) string {
	t.Helper()
	_, rest, _ := strings.Cut(do(t, url, "INFO"), "\n"+field+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}

// send writes an inline command on a connection from Dial, without reading the reply.
func send(t *testing.T, lease *server.Server, line string) net.Conn {
	t.Helper()
	conn := must(lease.Dial(t.Context()))
	t.Cleanup(func() { _ = conn.Close() })
	must(io.WriteString(conn, line+"\r\n"))
	return conn
}

func ask(t *testing.T, lease *server.Server, line string) string {
	t.Helper()
	return strings.TrimSpace(must(bufio.NewReader(send(t, lease, line)).ReadString('\n')))
}

func address(url string) string { return must(redis.ParseURL(url)).Addr }

func listening(address string) bool {
	conn, err := net.DialTimeout("tcp", address, 5*time.Second)
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}

// eventually waits for something that another process is about to do.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for began := time.Now(); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Since(began) > 30*time.Second {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("error = %v, want it to say %q", err, part)
		}
	}
}

func openError(t *testing.T, opts server.Options) error {
	t.Helper()
	pool, err := server.Open(t.Context(), opts)
	if err == nil {
		_ = pool.Close()
	}
	return err
}

func writeScript(t *testing.T, path, body string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte("#!/bin/sh\nPATH=/usr/bin:/bin\n"+body+"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

// bareMachine hides the engine, the cache and every program. It returns the one folder on PATH.
func bareMachine(t *testing.T) (bin string) {
	t.Helper()
	bin = t.TempDir()
	t.Setenv("PATH", bin)
	t.Setenv("DOCKER_HOST", "unix://"+filepath.Join(bin, "no-engine"))
	t.Setenv(server.CacheVariable, t.TempDir())
	return bin
}
