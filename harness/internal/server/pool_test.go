package server_test

import (
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/internal/server/servertest"
)

func TestLocalPool(t *testing.T) { testPool(t, servertest.Open(t, servertest.Binary(t, ""))) }

// testPool holds for every kind of server that the pool starts itself. It closes pool.
func testPool(t *testing.T, pool *server.Pool) {
	t.Run("release leaves no key and no blocked client", func(t *testing.T) {
		first := acquire(t, pool)
		process := info(t, first.URL(), "run_id")
		do(t, first.URL()+"/9", "SET", "k", "v")
		send(t, first, "BLPOP jobs 0")
		eventually(t, "the client blocks", func() bool { return info(t, first.URL(), "blocked_clients") == "1" })
		first.Release()

		second := acquire(t, pool)
		if info(t, second.URL(), "run_id") != process {
			t.Error("a released server was not reused")
		}
		do(t, second.URL(), "RPUSH", "jobs", "a")
		if jobs, keys := ask(t, second, "LLEN jobs"), do(t, second.URL()+"/9", "DBSIZE"); jobs != ":1" || keys != "0" {
			t.Errorf("LLEN = %s and DBSIZE = %s, want :1 and 0", jobs, keys)
		}
	})

	t.Run("discard leaves no setting and nothing saved", func(t *testing.T) {
		first := acquire(t, pool)
		do(t, first.URL(), "SET", "k", "v")
		do(t, first.URL(), "SAVE")
		do(t, first.URL(), "CONFIG", "SET", "requirepass", "x")
		first.Discard()
		first.Release() // too late to matter
		if got := ask(t, acquire(t, pool), "DBSIZE"); got != ":0" {
			t.Errorf("DBSIZE = %s", got)
		}
	})

	t.Run("a server that died is replaced", func(t *testing.T) {
		first := acquire(t, pool)
		_, _ = io.ReadAll(send(t, first, "SHUTDOWN NOSAVE"))
		first.Release()
		if got := ask(t, acquire(t, pool), "PING"); got != "+PONG" {
			t.Errorf("PING = %s", got)
		}
	})

	t.Run("restart is a new empty process at the same URL", func(t *testing.T) {
		lease := acquire(t, pool)
		url, process := lease.URL(), info(t, lease.URL(), "run_id")
		do(t, url, "SET", "k", "v")
		send(t, lease, `EVAL "while true do end" 0`)
		if err := lease.Restart(t.Context()); err != nil {
			t.Fatal(err)
		}
		if lease.URL() != url || info(t, url, "run_id") == process || ask(t, lease, "DBSIZE") != ":0" {
			t.Errorf("after a restart %s is at %s, with %s keys", url, lease.URL(), ask(t, lease, "DBSIZE"))
		}
	})

	t.Run("one server can replicate another", func(t *testing.T) {
		primary, replica := acquire(t, pool), acquire(t, pool)
		do(t, primary.URL(), "CONFIG", "SET", "repl-diskless-sync-delay", "0")
		do(t, primary.URL(), "SET", "k", "v")
		host, port, _ := net.SplitHostPort(primary.PeerAddress())
		do(t, replica.URL(), "REPLICAOF", host, port)
		eventually(t, "the key arrives", func() bool { return ask(t, replica, "EXISTS k") == ":1" })
	})

	t.Run("memory is bounded and scripts cannot reach out", func(t *testing.T) {
		lease := acquire(t, pool)
		if got := info(t, lease.URL(), "maxmemory"); got != strconv.Itoa(1<<30) {
			t.Errorf("maxmemory = %s", got)
		}
		wantError(t, client(t, lease.URL()).Eval(t.Context(), "return redis.call('MIG'..'RATE')", nil).Err(), "Unknown")
	})

	t.Run("leases side by side are apart, and close ends them all", func(t *testing.T) {
		leases := make([]*server.Server, 36) // more than one container holds
		var acquiring sync.WaitGroup
		for i := range leases {
			acquiring.Go(func() { leases[i] = must(pool.Acquire(t.Context())) })
		}
		acquiring.Wait()
		for _, lease := range leases {
			if got := ask(t, lease, "INCR n"); got != ":1" {
				t.Errorf("INCR = %s", got)
			}
		}
		open := send(t, leases[0], "BLPOP never 0")
		if err := pool.Close(); err != nil {
			t.Fatal(err)
		}
		_, _ = io.ReadAll(open) // returns only if the server is gone
		leases[0].Release()
		if _, err := pool.Acquire(t.Context()); !errors.Is(err, server.ErrClosed) {
			t.Errorf("Acquire after Close: %v", err)
		}
	})
}

func TestIdleServerThatWasKilledIsNotHandedOut(t *testing.T) {
	pool := servertest.Open(t, servertest.Binary(t, ""))
	first := acquire(t, pool)
	process := must(os.FindProcess(must(strconv.Atoi(info(t, first.URL(), "process_id")))))
	first.Release()
	if err := process.Kill(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "it is dead", func() bool { return !listening(address(first.URL())) })
	if got := ask(t, acquire(t, pool), "PING"); got != "+PONG" {
		t.Errorf("PING = %s", got)
	}
}

func TestListensOnLoopbackOnlyAndLeavesNoFolder(t *testing.T) {
	pool := servertest.Open(t, servertest.Binary(t, ""))
	url := acquire(t, pool).URL()
	config := must(client(t, url).ConfigGet(t.Context(), "*").Result())
	if config["bind"] != "127.0.0.1" {
		t.Errorf("bind = %q", config["bind"])
	}
	do(t, url, "SAVE")
	if err := pool.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Dir(config["dir"])); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("%s is still there: %v", config["dir"], err)
	}
}

func TestNothingOutlivesAKilledHarness(t *testing.T) {
	real := servertest.Binary(t, "")
	wrapper := writeScript(t, filepath.Join(t.TempDir(), "redis-server"), real+` "$@"; exit`)
	for name, program := range map[string]string{"child": real, "grandchild": wrapper} {
		t.Run(name, func(t *testing.T) {
			temp := t.TempDir()
			holder, url := startHolder(t, program, "TMPDIR="+temp)
			do(t, url, "SAVE")
			if err := holder.Kill(); err != nil {
				t.Fatal(err)
			}
			eventually(t, "the server is gone", func() bool { return !listening(address(url)) })
			eventually(t, "its folder is gone", func() bool { return len(must(os.ReadDir(temp))) == 0 })
		})
	}
}

func TestTakenPortIsNotMistakenForTheServer(t *testing.T) {
	real := servertest.Binary(t, "")
	other := acquire(t, servertest.Open(t, real))
	do(t, other.URL(), "SET", "theirs", "v")
	_, taken, _ := net.SplitHostPort(address(other.URL()))
	dir := t.TempDir()
	unlucky := writeScript(t, filepath.Join(dir, "redis-server"),
		"mkdir "+dir+`/tried && set -- "$@" --port `+taken+"\nexec "+real+` "$@"`)

	lease := acquire(t, servertest.Open(t, unlucky))
	if got := do(t, lease.URL(), "DBSIZE"); got != "0" {
		t.Errorf("DBSIZE = %s", got)
	}
}

func BenchmarkLease(b *testing.B) {
	pool := servertest.Pool(b)
	for b.Loop() {
		must(pool.Acquire(b.Context())).Release()
	}
}
