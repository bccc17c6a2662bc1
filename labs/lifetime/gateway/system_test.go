package gateway_test

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness/harnesstest"
	"github.com/rehearse/rehearse/labs/lifetime/gateway"
	"github.com/rehearse/rehearse/labs/lifetime/internal/browser"
)

// The labs tell the gateway's stories. These tests cover what no story reaches.

type site struct {
	*gateway.System
	t     *testing.T
	redis *redis.Client
}

func start(t *testing.T, config gateway.Config) site {
	t.Helper()
	options, err := redis.ParseURL(harnesstest.URL(t))
	if err != nil {
		t.Fatal(err)
	}
	options.MaxRetries = -1
	client := redis.NewClient(options)
	t.Cleanup(func() { _ = client.Close() })
	system, err := gateway.Start(t.Context(), gateway.Options{Config: config, Redis: client})
	if err != nil {
		t.Fatal(err)
	}
	return site{system, t, client}
}

func (s site) browser() *browser.Browser {
	return browser.New(s.t.Context(), s.URL, func(err error) {
		if err != nil {
			s.t.Error(err)
		}
	})
}

func (s site) signIn(user string) *browser.Browser {
	s.t.Helper()
	b := s.browser()
	s.want("login", b.Login("/login", browser.Password(user, gateway.Password)), "200")
	return b
}

func (s site) want(what string, got browser.Reply, want string) {
	s.t.Helper()
	if got.String() != want {
		s.t.Errorf("%s: got %s, want %s", what, got, want)
	}
}

func (s site) wantEveryKeyToExpire() {
	s.t.Helper()
	for _, key := range s.redis.Keys(s.t.Context(), "*").Val() {
		if s.redis.TTL(s.t.Context(), key).Val() == -1 {
			s.t.Errorf("%s has no TTL", key)
		}
	}
}

func TestSimultaneousLoginsFillTheLimitExactly(t *testing.T) {
	s := start(t, gateway.Defaults())
	var admitted, refused atomic.Int32
	var logins sync.WaitGroup
	for range 25 {
		logins.Go(func() {
			switch s.browser().Login("/login", browser.Password("ada", gateway.Password)).String() {
			case "200":
				admitted.Add(1)
			case "403 too_many_sessions":
				refused.Add(1)
			}
		})
	}
	logins.Wait()
	if admitted.Load() != 10 || refused.Load() != 15 {
		t.Errorf("%d admitted and %d refused, want 10 and 15", admitted.Load(), refused.Load())
	}
	s.signIn("bob")
	s.wantEveryKeyToExpire()
}

func TestLogoutFreesAPlace(t *testing.T) {
	config := gateway.Defaults()
	config.MaxSessions = 1
	s := start(t, config)
	s.want("logout", s.signIn("ada").Logout(), "204")
	s.signIn("ada")
}

func TestRequestsRacingWithLogoutBringNothingBack(t *testing.T) {
	config := gateway.Defaults()
	config.StampEvery, config.TokenLifetime = 0, time.Millisecond // every request writes all it can
	s := start(t, config)
	for range 20 {
		ada := s.signIn("ada")
		keys, thief := s.Keys(ada.Cookie()), ada.Copy()
		var requests sync.WaitGroup
		for range 4 {
			tab := ada.Copy()
			requests.Go(func() { tab.Orders(); tab.Orders() })
		}
		ada.Logout()
		requests.Wait()
		if reply := thief.Orders(); !strings.Contains(reply.Body, "session_expired") {
			t.Fatalf("after logout: %s", reply)
		}
		if n := s.redis.Exists(t.Context(), keys.Ticket, keys.Vault).Val(); n != 0 {
			t.Fatalf("%d of ticket and vault came back", n)
		}
	}
	s.wantEveryKeyToExpire()
}

func TestStrangersAreRefusedAndLeaveNoKeys(t *testing.T) {
	s := start(t, gateway.Defaults())
	b := s.browser()
	s.want("the API", b.Orders(), "401 no_session")
	s.want("the status", b.Status(), "401 no_session")
	s.want("the feed", b.Connect().Handshake, "401 no_session")
	s.want("a logout", b.Logout(), "204")
	s.want("the service's own endpoint", b.Post("/verify"), "404")
	s.want("a callback out of the blue", b.Get("/callback?code=x&state="), "400 login_not_started")
	s.want("no user name", b.Login("/login", browser.Password("", gateway.Password)), "401 wrong_credentials")
	if keys := s.redis.Keys(t.Context(), "*").Val(); len(keys) > 0 {
		t.Errorf("they left %q", keys)
	}
}

func TestLoginCodeWorksOnce(t *testing.T) {
	s := start(t, gateway.Defaults())
	ada := s.signIn("ada")
	code := ada.Redirects[len(ada.Redirects)-1].Query().Get("code")
	other := s.browser()
	other.Get("/login")
	s.want("a used code", other.Get("/callback?code="+code+"&state="+other.Redirects[0].Query().Get("state")), "401 login_refused")
}

func TestOnlyTheCookieOpensTheDoorAndOnlyATrueTokenTheBackend(t *testing.T) {
	s := start(t, gateway.Defaults())
	ada := s.signIn("ada")
	vault := s.redis.Get(t.Context(), s.Keys(ada.Cookie()).Vault).Val()
	_, token, _ := strings.Cut(vault, `"access":"`)
	token, _, _ = strings.Cut(token, `"`)

	b, orders := s.browser(), s.Backend.URL+"/api/orders"
	s.want("the token at the backend", b.Bearer(orders, token), "200")
	s.want("the token with another name", b.Bearer(orders, strings.TrimSuffix(token, "ada")+"bob"), "401 invalid_token")
	s.want("the token at the door", b.Bearer(s.URL+"/api/orders", token), "401 no_session")
	if dump := strings.Join(s.redis.Keys(t.Context(), "*").Val(), " ") + vault; strings.Contains(dump, ada.Cookie()) {
		t.Error("the cookie can be read from Redis")
	}
}

func TestAskingForTheStatusIsNotActivity(t *testing.T) {
	config := gateway.Defaults()
	config.StampEvery = 0
	s := start(t, config)
	ada := s.signIn("ada")
	active := func() string { return s.redis.HGet(t.Context(), s.Keys(ada.Cookie()).Registry, "active").Val() }
	atLogin := active()
	if ada.Status(); active() != atLogin {
		t.Error("the status call left a stamp")
	}
	if ada.Orders(); active() == atLogin {
		t.Error("the API call left none")
	}
}

func TestLogoutClosesASocketInBothDirections(t *testing.T) {
	s := start(t, gateway.Defaults())
	ada := s.signIn("ada")
	talker, listener := ada.Connect(), ada.Connect()
	if got := talker.Say("hello"); got != "ack" {
		t.Fatalf("before logout: %q", got)
	}
	ada.Logout()
	if got := talker.Say("hello"); got != "closed: no_session" {
		t.Errorf("a message got %q", got)
	}
	s.Backend.Publish(t.Context(), "secret")
	if got := listener.Next(); got != "closed: no_session" {
		t.Errorf("a push gave %q", got)
	}
}

func TestWithoutRedisNothingPassesAndNobodyIsSignedOut(t *testing.T) {
	config := gateway.Defaults()
	config.CacheFor = 0
	s := start(t, config)
	ada := s.signIn("ada")
	feed := ada.Connect()
	_ = s.redis.Close()

	s.want("an approval", ada.Post("/api/approve"), "503 try_again")
	s.want("a logout", ada.Logout(), "503 try_again")
	s.Backend.Publish(t.Context(), "secret")
	if got := feed.Next(); got != "closed: " || s.Backend.Approved() != 0 || ada.Cookie() == "" {
		t.Errorf("push %q, %d approved, cookie %q", got, s.Backend.Approved(), ada.Cookie())
	}
}

func TestStartRefusesBadOptions(t *testing.T) {
	negative := gateway.Defaults()
	negative.Idle = -1
	with := func(bug gateway.Bug) gateway.Options {
		return gateway.Options{Config: gateway.Defaults(), Faults: gateway.Faults{Bugs: []gateway.Bug{bug}}}
	}
	for want, opts := range map[string]gateway.Options{
		"Lifetime":              {},
		"negative":              {Config: negative},
		`no bug is named "x"`:   with("x"),
		"needs Faults.Constant": with(gateway.HardCodedLifetime),
	} {
		if _, err := gateway.Start(t.Context(), opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
