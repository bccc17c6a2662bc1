package server_test

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/internal/server/servertest"
)

// borrow leases a server by URL. The test must close the pool.
func borrow(t *testing.T, url string) (*server.Pool, *server.Server) {
	t.Helper()
	pool := must(server.Open(t.Context(), server.Options{Spec: url}))
	t.Cleanup(func() { _ = pool.Close() })
	return pool, acquire(t, pool)
}

func TestAKeyThatSomeoneElseWritesDuringALeaseIsKept(t *testing.T) {
	for name, tc := range map[string]struct {
		db     string
		theirs []any
		key    string
		// then is what the lease tries next.
		then string
	}{
		"just before the clean-up": {"/0", []any{"SET", "theirs", "v"}, "theirs", ""},
		"in another database":      {"/11", []any{"SET", "theirs", "v"}, "theirs", ""},
		"over a key of ours":       {"/0", []any{"SET", "shared", "v"}, "shared", ""},
		"by a script":              {"/0", []any{"EVAL", "return redis.call('SET', 'sha' .. 'red', 'v')", 0}, "shared", ""},
		"with an awkward name":     {"/0", []any{"SET", "a\"] \"\\\n\xff", "v"}, "a\"] \"\\\n\xff", ""},
		"before our FLUSHALL":      {"/5", []any{"SET", "theirs", "v"}, "theirs", "FLUSHALL"},
		"before our DEL":           {"/0", []any{"SET", "theirs", "v"}, "theirs", "DEL theirs"},
		"before our script":        {"/0", []any{"SET", "theirs", "v"}, "theirs", `EVAL "return redis.call('DEL', unpack(redis.call('KEYS', '*')))" 0`},
	} {
		t.Run(name, func(t *testing.T) {
			url := theirServer(t)
			pool, lease := borrow(t, url)
			ask(t, lease, "MSET ours 1 shared 1")
			do(t, url+tc.db, tc.theirs...) // it connects, writes and leaves
			if tc.then != "" {
				if answer, _ := io.ReadAll(send(t, lease, tc.then)); len(answer) > 0 {
					t.Errorf("%s was answered: %s", tc.then, answer)
				}
			}
			lease.Release()
			_, err := pool.Acquire(t.Context())
			wantError(t, err, "another client", "wrote to it during the run")
			wantError(t, pool.Close(), "another client")
			if do(t, url+tc.db, "GET", tc.key) != "v" || do(t, url, "EXISTS", "ours") != "0" {
				t.Errorf("left: %s", do(t, url, "INFO", "keyspace"))
			}
		})
	}
}

func TestNoWriteSlipsBetweenALookAndAFlush(t *testing.T) {
	url := theirServer(t)
	other := client(t, url+"/2")
	for round := range 30 {
		pool, lease := borrow(t, url)
		flushes := send(t, lease, strings.Repeat("SET ours 1\r\nFLUSHALL\r\n", 20)+"PING")
		for range round {
			other.Ping(t.Context())
		}
		must(other.Set(t.Context(), "theirs", round, 0).Result())
		for replies := bufio.NewScanner(flushes); replies.Scan() && replies.Text() != "+PONG"; {
		}
		wantError(t, pool.Close(), "another client")
		if got := other.GetDel(t.Context(), "theirs").Val(); got != strconv.Itoa(round) {
			t.Fatalf("round %d: their key holds %q", round, got)
		}
		eventually(t, "the run is gone", func() bool { return !strings.Contains(do(t, url, "CLIENT", "LIST"), "name=rehearse") })
	}
}

func TestAllThatALeaseWritesIsItsOwn(t *testing.T) {
	for _, version := range []string{"", "7.2.11", "valkey-9.1.0"} {
		t.Run(version, func(t *testing.T) {
			url := acquire(t, servertest.Open(t, servertest.Binary(t, version))).URL()
			pool, lease := borrow(t, url)
			write := func() {
				do(t, lease.URL()+"/4", "EVAL", "for i = 1, 3000 do redis.call('SET', 'made:' .. i, i) end return 1", 0)
				for _, line := range []string{"RPUSH l 2 1", "SORT l STORE sorted", "MOVE l 7", "XGROUP CREATE s g $ MKSTREAM", "SET brief v PX 1"} {
					ask(t, lease, line)
				}
				do(t, lease.URL(), "SET", "a\"] \"\\\n\xff", "v")
				do(t, url, "EVAL", "return redis.call('DBSIZE')", 0) // a reader disturbs nothing
			}
			write()
			if got := fmt.Sprint(ask(t, lease, "FLUSHALL NOW"), ask(t, lease, "flushdb"), do(t, url+"/7", "DBSIZE"), ask(t, lease, "FLUSHALL ASYNC"), do(t, url+"/7", "DBSIZE")); !strings.HasPrefix(got, "-ERR syntax error") || !strings.HasSuffix(got, "+OK1+OK0") {
				t.Errorf("the flushes gave %s", got)
			}
			write()
			if err := pool.Close(); err != nil || strings.Contains(do(t, url, "INFO", "keyspace"), "keys=") {
				t.Errorf("Close = %v, and left %s", err, do(t, url, "INFO", "keyspace"))
			}
		})
	}
}

func TestAScriptThatFlushesIsNotSent(t *testing.T) {
	url := theirServer(t)
	_, lease := borrow(t, url)
	_ = client(t, lease.URL()).Eval(t.Context(), `return redis.call("flushall")`, nil).Err()
	if stats := do(t, url, "INFO", "commandstats"); !strings.Contains(stats, "cmdstat_flushall:calls=1,") { // the one that vets it
		t.Error(stats)
	}
}

func TestNothingIsDeletedWithoutAWitness(t *testing.T) {
	url := theirServer(t)
	pool, lease := borrow(t, url)
	ask(t, lease, "SET k ours")
	for line := range strings.Lines(do(t, url, "CLIENT", "LIST")) {
		if strings.Contains(line, " flags=O ") {
			do(t, url, "CLIENT", "KILL", "ID", strings.TrimPrefix(strings.Fields(line)[0], "id="))
		}
	}
	do(t, url, "SET", "k", "theirs")
	wantError(t, pool.Close(), "MONITOR feed was lost")
	if got := do(t, url, "GET", "k"); got != "theirs" {
		t.Errorf("k holds %s", got)
	}

	do(t, url, "DEL", "k")
	do(t, url, "ACL", "SETUSER", "blind", "on", ">pw", "+@all", "-monitor", "~*")
	wantError(t, openError(t, server.Options{Spec: "redis://blind:pw@" + address(url)}), "needs MONITOR")
}

func TestTheRelayWantsThePasswordToo(t *testing.T) {
	_, lease := borrow(t, theirServer(t))
	wantError(t, client(t, "redis://"+address(lease.URL())).Ping(t.Context()).Err(), "NOAUTH")
}
