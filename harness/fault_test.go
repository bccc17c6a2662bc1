package harness

import (
	"io"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rehearse/rehearse/harness/internal/server/servertest"
)

func TestAFaultEndsWithItsCauseAndSparesTheNextFile(t *testing.T) {
	const flood = `redis.call('SETRANGE', 'k', 200000000, 'x')`
	for name, tc := range map[string]struct {
		page, verdicts, cause string
		limit                 time.Duration
	}{
		"endless script": {"> SET a 1\nOK\n> EVAL \"while true do end\" 0\n(nil)\n> GET a\n\"1\"\n", "puu", "the script did not end", 2 * time.Second},
		"paused clients": {"> CLIENT PAUSE 600000 WRITE\nOK\n> SET a 1\nOK\n> GET a\n(nil)\n", "puu", "the CLIENT PAUSE on line 1", 2 * time.Second},
		"killed itself":  {"> SET a 1\nOK\n> CLIENT KILL TYPE normal SKIPME no\n> GET a\n\"1\"\n> PING\nPONG\n", "pruu", "the connection was lost", 0},
		"full memory":    {"> CONFIG SET maxmemory 5mb\nOK\n> SETRANGE a 9000000 x\n(integer) 9000001\n> SET b 1\nOK\n", "ppu", "ran out of memory", 0},
		"huge reply":     {"> EVAL \"" + flood + "\" 0\n(nil)\n> GET k\n\"x\"\n", "pu", "past the limit of 128 MiB", 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := sessionOn(t, labelledVersion, Config{StepTimeout: &Duration{tc.limit}})
			if got := s.CheckDocument(t.Context(), "a.redis", []byte(tc.page)); verdicts(got) != tc.verdicts || !strings.Contains(describe(got), tc.cause) {
				t.Errorf("%s, want %s and %q%.500s", verdicts(got), tc.verdicts, tc.cause, describe(got))
			}
			if next := s.CheckDocument(t.Context(), "b.redis", []byte("> DBSIZE\n(integer) 0\n> SET a 1\nOK\n")); verdicts(next) != "pp" {
				t.Errorf("the next file:%s", describe(next))
			}
		})
	}
}

func TestAServerIsReusedOnlyWhenAFlushCleansIt(t *testing.T) {
	s := sessionOn(t, labelledVersion, Config{})
	const clean = `> SCRIPT EXISTS e0e1f9fabfc9d4800c877a703b823ac0578ff8db
1) (integer) 0
> CONFIG GET hz
1) "hz"
2) "10"
> FUNCTION LIST
(empty array)
> ACL USERS
1) "default"
> PUBLISH news x
(integer) 0
> RPUSH q a
(integer) 1
> LLEN q
(integer) 1
`
	for _, page := range []string{
		`> EVAL "return 1" 0`, "> CONFIG SET hz 20", "> ACL SETUSER ann", "> SUBSCRIBE news", "redis1> BLPOP q 0\nredis2> PING",
		`> FUNCTION LOAD "#!lua name=l\nredis.register_function('f', function() end)"`, "> MULTI\n> CONFIG SET hz 20\n> EXEC",
	} {
		s.CheckDocument(t.Context(), "a.redis", []byte(page))
		if next := s.CheckDocument(t.Context(), "b.redis", []byte(clean)); verdicts(next) != "ppppppp" {
			t.Errorf("after %s:%s", page, describe(next))
		}
	}
}

// cuttingProxy passes traffic to a real server. It drops the connection on
// which the word passes, once the server has had it, and counts how often it does.
func cuttingProxy(t *testing.T, target, word string) (address string, seen *atomic.Int32) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	seen = &atomic.Int32{}
	serve := func(client net.Conn) {
		defer client.Close()
		server, err := net.Dial("tcp", target)
		if err != nil {
			return
		}
		defer server.Close()
		go func() { _, _ = io.Copy(client, server) }()
		for buffer := make([]byte, 64<<10); ; {
			n, err := client.Read(buffer)
			if count := strings.Count(string(buffer[:n]), word); count > 0 {
				seen.Add(int32(count))
				_ = client.Close()
			}
			if _, failed := server.Write(buffer[:n]); err != nil || failed != nil {
				return
			}
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go serve(client)
		}
	}()
	return listener.Addr().String(), seen
}

func TestADroppedConnectionSendsNothingTwiceAndRecordsNothing(t *testing.T) {
	srv, err := servertest.Pool(t).Acquire(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer srv.Discard()
	upstream, _ := url.Parse(srv.URL())
	address, sent := cuttingProxy(t, upstream.Host, "INCR")
	const page = "> SELECT 0\nWRONG\n> INCR n\n(integer) 1\n> GET n\n\"1\"\n"
	folder := writeAll(t, map[string][]byte{"a.redis": []byte(page), "b.redis": []byte("> DBSIZE\n(integer) 0\n")})
	cases := mustReport(t)(Update(t.Context(), []string{folder}, Options{Servers: []string{"redis://" + address}, Jobs: 1}, nil))
	if verdicts(cases[0]) != "fuu" || !strings.Contains(describe(cases[0]), "the connection was lost") || sent.Load() != 1 || verdicts(cases[1]) != "p" {
		t.Errorf("INCR was sent %d times:%s%s", sent.Load(), describe(cases[0]), describe(cases[1]))
	}
	if got := string(mustRead(t, cases[0].Name)); got != page {
		t.Errorf("a broken run was recorded:\n%s", got)
	}
}

func TestAKilledServerIsNamed(t *testing.T) {
	s := sessionOn(t, labelledVersion, Config{})
	console, err := s.Console(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	_, pid, _ := strings.Cut(console.Type(t.Context(), "INFO server"), "process_id:")
	pid, _, _ = strings.Cut(pid, "\n")
	if err := killProcess(pid); err != nil {
		t.Fatal(err)
	}
	if got := console.Type(t.Context(), "PING"); !strings.Contains(got, "the connection was lost") {
		t.Errorf("after the kill: %s", got)
	}
	if got := console.Type(t.Context(), "PING"); got != "PONG" {
		t.Errorf("on the next server: %s", got)
	}
	console.Close()
}

func killProcess(pid string) error {
	id, err := strconv.Atoi(pid)
	if err != nil {
		return err
	}
	process, err := os.FindProcess(id)
	if err != nil {
		return err
	}
	return process.Kill()
}

func TestABorrowedServerGetsNoServerWideChange(t *testing.T) {
	srv, err := servertest.Pool(t).Acquire(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer srv.Discard()
	s := &Session{pool: servertest.Open(t, srv.URL())}
	page := "> CONFIG SET hz 20\nOK\n> ACL SETUSER ann\nOK\n> FUNCTION FLUSH\nOK\n> CONFIG GET *pass\n> GTE k\n> SET k v\nOK\n> CONFIG GET hz\n1) \"hz\"\n2) \"10\"\n"
	if got := s.CheckDocument(t.Context(), "a.redis", []byte(page)); verdicts(got) != "uuuufpp" {
		t.Errorf("%s%s", verdicts(got), describe(got))
	}
}
