package server_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/internal/server/servertest"
)

// theirServer stands for a server that a user runs, with the password "s3cr/t".
func theirServer(t *testing.T) (url string) {
	t.Helper()
	url = acquire(t, servertest.Pool(t)).URL()
	do(t, url, "CONFIG", "SET", "requirepass", "s3cr/t")
	return "redis://:s3cr%2Ft@" + address(url)
}

func TestServerThatHoldsAKeyIsRefusedUntouched(t *testing.T) {
	url := theirServer(t)
	do(t, url+"/11", "SET", "theirs", "v")
	wantError(t, openError(t, server.Options{Spec: url}), "1 in database 11", "untouched")
	if do(t, url+"/11", "GET", "theirs") != "v" || strings.Contains(do(t, url, "INFO", "commandstats"), "flush") {
		t.Error("it was touched")
	}
}

func TestKeyWrittenBetweenLeasesIsKept(t *testing.T) {
	url := theirServer(t)
	pool := servertest.Open(t, url)
	acquire(t, pool).Release()
	do(t, url, "SET", "theirs", "v")
	_, err := pool.Acquire(t.Context())
	wantError(t, err, "holds keys")
	if err := pool.Close(); err != nil || do(t, url, "DBSIZE") != "1" {
		t.Errorf("Close = %v, and left %s keys", err, do(t, url, "DBSIZE"))
	}
}

func TestBorrowedServerIsLeftEmptyAndRunning(t *testing.T) {
	for name, end := range map[string]func(*server.Pool, *server.Server){
		"release":   func(_ *server.Pool, lease *server.Server) { lease.Release() },
		"discard":   func(_ *server.Pool, lease *server.Server) { lease.Discard() },
		"interrupt": func(pool *server.Pool, _ *server.Server) { _ = pool.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			url := theirServer(t)
			bystander := client(t, url).Conn()
			must(bystander.Ping(t.Context()).Result())
			pool := servertest.Open(t, url+"/3")
			lease := acquire(t, pool)
			if ask(t, lease, "SET k v") != "+OK" || do(t, lease.URL(), "GET", "k") != "v" {
				t.Error("Dial and URL do not reach the same database")
			}
			wantError(t, lease.Restart(t.Context()), "cannot be restarted")
			send(t, lease, "BLPOP jobs 0")
			send(t, lease, strings.Repeat("INCR late\r\n", 50_000))
			end(pool, lease)
			if keys := must(bystander.DBSize(t.Context()).Result()); keys != 0 || info(t, url, "blocked_clients") != "0" {
				t.Errorf("%d keys and %s blocked clients are left", keys, info(t, url, "blocked_clients"))
			}
		})
	}
}

func TestBorrowedServerHasOneUserAtATime(t *testing.T) {
	url := theirServer(t)
	pool := servertest.Open(t, url)
	wantError(t, openError(t, server.Options{Spec: url}), "another rehearse")
	first := acquire(t, pool)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := pool.Acquire(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("second Acquire: %v", err)
	}
	first.Release()
	do(t, url, "CLIENT", "KILL", "TYPE", "normal") // as an idle timeout would
	acquire(t, pool)
}

func TestEndlessScriptOnABorrowedServer(t *testing.T) {
	for script, want := range map[string]string{"": "", "redis.call('SET','k','v')": "could not be left empty"} {
		url := theirServer(t)
		do(t, url, "CONFIG", "SET", "lua-time-limit", "10")
		watcher := client(t, url).Conn()
		must(watcher.Ping(t.Context()).Result())
		pool := must(server.Open(t.Context(), server.Options{Spec: url}))
		send(t, acquire(t, pool), `EVAL "`+script+` while true do end" 0`)
		eventually(t, "it is busy", func() bool { return watcher.Ping(t.Context()).Err() != nil })
		if err := pool.Close(); want != "" {
			wantError(t, err, want)
		} else if err != nil || do(t, url, "PING") != "PONG" {
			t.Errorf("Close = %v", err)
		}
	}
}

func TestPasswordAppearsNowhere(t *testing.T) {
	url := theirServer(t)
	host := address(url)
	do(t, url, "ACL", "SETUSER", "noflush", "on", ">s3cr", "+@all", "-flushall", "~*")
	do(t, url, "ACL", "SETUSER", "noinfo", "on", ">s3cr", "+@all", "-info", "~*")
	web := httptest.NewServer(http.NotFoundHandler())
	defer web.Close()
	for spec, want := range map[string]string{
		"redis://" + host:                               "wants a password",
		"redis://:s3cr-wrong@" + host:                   "login was refused",
		"redis://s3cr-wrong@" + host:                    "login was refused",
		"redis://noflush:s3cr@" + host:                  "refuses FLUSHALL",
		"redis://noinfo:s3cr@" + host:                   "cannot tell whether it is empty",
		"redis://:s3cr/t@" + host:                       "percent-encoded",
		"redis://s3cr:1#t@" + host:                      "percent-encoded",
		"redis://:s3cr%zz@" + host:                      "percent-encoded",
		"redis://" + host + "?password=s3cr":            "should read",
		"redis:/:s3cr@" + host:                          "should read",
		"user:s3cr@" + host:                             "should read",
		"http://user:s3cr@" + host:                      "should read",
		"redis://:s3cr@" + web.Listener.Addr().String(): "does not speak the Redis protocol",
	} {
		err := openError(t, server.Options{Spec: spec})
		wantError(t, err, want)
		if strings.Contains(err.Error(), "s3cr") {
			t.Errorf("%s: %v", spec, err)
		}
	}
	pool := servertest.Open(t, url)
	if shown := fmt.Sprint(pool.Info(), pool.Redact(url+" s3cr/t")); strings.Contains(shown, "s3cr") || pool.Info().Source != "redis://"+host {
		t.Errorf("shown: %s", shown)
	}
}

func TestTLS(t *testing.T) {
	backend := address(theirServer(t))
	certified := httptest.NewTLSServer(nil)
	defer certified.Close()
	listener := must(tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: certified.TLS.Certificates}))
	defer listener.Close()
	go func() {
		for {
			front, err := listener.Accept()
			if err != nil {
				return
			}
			back := must(net.Dial("tcp", backend))
			go func() { _, _ = io.Copy(front, back); _ = front.Close() }()
			go func() { _, _ = io.Copy(back, front); _ = back.Close() }()
		}
	}()

	url := "rediss://:s3cr%2Ft@" + listener.Addr().String()
	wantError(t, openError(t, server.Options{Spec: url}), "certificate")
	pool := servertest.Open(t, url+"?skip_verify=true")
	if got := ask(t, acquire(t, pool), "PING"); got != "+PONG" {
		t.Errorf("PING = %s", got)
	}
	if err := pool.Close(); err != nil {
		t.Error(err)
	}
}

// Without the Search module, the same steps must leave a server that can still be borrowed.
func TestModuleIndexesOnABorrowedServer(t *testing.T) {
	owner := servertest.ModulePool(t)
	url, searches := acquire(t, owner).URL(), slices.Contains(owner.Info().Modules, "search")
	pool := servertest.Open(t, url)
	lease := acquire(t, pool)
	for _, line := range []string{"FT.CREATE ours SCHEMA t TEXT", "HSET doc t text", "FT.DROPINDEX ours DD", "FT.CREATE left SCHEMA t TEXT"} {
		ask(t, lease, line)
	}
	lease.Release()
	acquire(t, pool).Release()
	if err := pool.Close(); err != nil {
		t.Fatal(err)
	}
	if !searches {
		return
	}
	do(t, url, "FT.CREATE", "theirs", "SCHEMA", "t", "TEXT")
	wantError(t, openError(t, server.Options{Spec: url}), `a search index ("theirs")`, "untouched")
	if left := do(t, url, "FT._LIST"); left != "[theirs]" {
		t.Errorf("its indexes are now %s", left)
	}
}
