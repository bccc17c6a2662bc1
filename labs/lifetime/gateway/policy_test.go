package gateway

import (
	"testing"
	"time"
)

func TestPolicyExpired(t *testing.T) {
	const hour = time.Hour
	both := Policy{Idle: hour, Cap: 8 * hour}
	for name, test := range map[string]struct {
		policy       Policy
		age, silence time.Duration
		want         Reason
	}{
		"both off":            {Policy{}, 9999 * hour, 9999 * hour, ""},
		"cap off":             {Policy{Idle: hour}, 9999 * hour, hour, ""},
		"idle off":            {Policy{Cap: 8 * hour}, 8 * hour, 8 * hour, ""},
		"on both limits":      {both, 8 * hour, hour, ""},
		"past the idle limit": {both, 2 * hour, hour + 1, IdleTimeout},
		"past the cap":        {both, 8*hour + 1, 0, AbsoluteTimeout},
		"past both":           {both, 9 * hour, 9 * hour, AbsoluteTimeout},
		"a clock set back":    {both, -hour, -2 * hour, ""},
	} {
		now := time.Now()
		if got := test.policy.Expired(now.Add(-test.age), now.Add(-test.silence), now); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestCachedYesOutlivesNeitherTokenNorCap(t *testing.T) {
	now, config := time.Now(), Defaults()
	s := newSessions(func() Config { return config }, store{}, replica{}, providerClient{})
	for name, test := range map[string]struct{ age, tokenLeft, want time.Duration }{
		"as configured": {0, time.Hour, config.CacheFor},
		"token due":     {0, time.Second, time.Second},
		"near the cap":  {config.Cap - time.Minute, time.Hour, time.Minute},
	} {
		found := session{Created: now.Add(-test.age), tokens: tokens{RenewAt: now.Add(test.tokenLeft)}}
		if got := s.reuseUntil(found, now).Sub(now); got != test.want {
			t.Errorf("%s: reused for %s, want %s", name, got, test.want)
		}
	}
}

func TestYesThatRacedWithALogoutIsNotCached(t *testing.T) {
	var cache verdictCache
	_, _ = cache.get("cookie", func() (verdict, error) {
		cache.forget("cookie")
		return verdict{ReuseUntil: time.Now().Add(time.Hour)}, nil
	})
	if got, _ := cache.get("cookie", func() (verdict, error) { return verdict{Refused: NoSession}, nil }); got.Refused != NoSession {
		t.Errorf("after the logout the cache answered %+v", got)
	}
}

func TestWarnings(t *testing.T) {
	config := Defaults()
	if got := config.warning(); got != "" {
		t.Errorf("the defaults warn: %s", got)
	}
	if config.Lifetime = config.Idle; config.warning() == "" {
		t.Error("no warning for storage that ends with the idle limit")
	}
}
