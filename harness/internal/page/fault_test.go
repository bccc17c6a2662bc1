package page

import (
	"strings"
	"testing"
	"time"

	"github.com/rehearse/rehearse/harness/internal/config"
	"github.com/rehearse/rehearse/harness/internal/page/pagetest"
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
			s := checkerOn(t, pagetest.Version, config.Config{StepTimeout: &config.Duration{Duration: tc.limit}})
			if got := s.CheckDocument(t.Context(), "a.redis", []byte(tc.page)); pagetest.Verdicts(got) != tc.verdicts || !strings.Contains(pagetest.Describe(got), tc.cause) {
				t.Errorf("%s, want %s and %q%.500s", pagetest.Verdicts(got), tc.verdicts, tc.cause, pagetest.Describe(got))
			}
			if next := s.CheckDocument(t.Context(), "b.redis", []byte("> DBSIZE\n(integer) 0\n> SET a 1\nOK\n")); pagetest.Verdicts(next) != "pp" {
				t.Errorf("the next file:%s", pagetest.Describe(next))
			}
		})
	}
}

func TestAServerIsReusedOnlyWhenAFlushCleansIt(t *testing.T) {
	s := checkerOn(t, pagetest.Version, config.Config{})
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
		if next := s.CheckDocument(t.Context(), "b.redis", []byte(clean)); pagetest.Verdicts(next) != "ppppppp" {
			t.Errorf("after %s:%s", page, pagetest.Describe(next))
		}
	}
}

func TestABorrowedServerGetsNoServerWideChange(t *testing.T) {
	srv, err := servertest.Pool(t).Acquire(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer srv.Discard()
	s := Checker{Pool: servertest.Open(t, srv.URL())}
	page := "> CONFIG SET hz 20\nOK\n> ACL SETUSER ann\nOK\n> FUNCTION FLUSH\nOK\n> CONFIG GET *pass\n> GTE k\n> SET k v\nOK\n> CONFIG GET hz\n1) \"hz\"\n2) \"10\"\n"
	if got := s.CheckDocument(t.Context(), "a.redis", []byte(page)); pagetest.Verdicts(got) != "uuuufpp" {
		t.Errorf("%s%s", pagetest.Verdicts(got), pagetest.Describe(got))
	}
	// The page's connection, and that of the pool which stands in for the server's owner.
	if list := s.CheckDocument(t.Context(), "b.redis", []byte("> CLIENT LIST\n")).Checks[0].Got; strings.Count(list, " addr=") != 2 {
		t.Errorf("CLIENT LIST gave\n%s", list)
	}
}

func TestClientListShowsOnlyThePagesConnections(t *testing.T) {
	got := checkerOn(t, pagetest.Version, config.Config{}).CheckDocument(t.Context(), "a.redis", []byte("redis1> CLIENT SETNAME ann\nredis2> CLIENT LIST\n"))
	if list := got.Checks[1].Got; strings.Count(list, " addr=") != 2 || !strings.Contains(list, "name=ann") {
		t.Errorf("CLIENT LIST gave\n%s", list)
	}
}
