package gateway

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
)

// Bug names one way to break the system.
type Bug string

// The bugs and gaps of the system that the course's story is about.
const (
	VaultKeepsTTL      Bug = "vault-keeps-ttl"      // nothing ever winds the vault's clock up
	EmptyVaultIgnored  Bug = "empty-vault-ignored"  // a session without tokens stays open
	HardCodedLifetime  Bug = "hard-coded-lifetime"  // activity renews the registry from a constant
	CookieSnapshot     Bug = "cookie-snapshot"      // a cookie renews by the setting of its login day
	RememberMeLifetime Bug = "remember-me-lifetime" // login picks one of two lifetimes of its own
	SilentStart        Bug = "silent-start"         // no warning that the idle timeout is off
	UnboundedDelays    Bug = "unbounded-delays"     // stamp and cache lag, however short the idle limit
	CacheIgnoresLogout Bug = "cache-ignores-logout" // a cached yes outlives the logout
	FailOpen           Bug = "fail-open"            // a refused request is forwarded without a token
	UnguardedBackend   Bug = "unguarded-backend"    // the backend trusts whatever reaches it
	SocketCheckedOnce  Bug = "socket-checked-once"  // pushes go on after the session has ended
	SocketNotActivity  Bug = "socket-not-activity"  // messages from the browser leave no stamp
	LimitUnread        Bug = "limit-unread"         // MaxSessions has no effect
)

// Mistakes that it did not make. They show that the labs would notice.
const (
	StampBeforeCheck Bug = "stamp-before-check"
	CookieOnlyLogout Bug = "cookie-only-logout"
	TokenInResponse  Bug = "token-in-response"
	CookieForwarded  Bug = "cookie-forwarded"
	AnyPassword      Bug = "any-password"
	PromptIgnored    Bug = "prompt-ignored"
	RefusalIgnored   Bug = "refusal-ignored"
)

// Faults is what to break. The zero value breaks nothing.
type Faults struct {
	Bugs []Bug
	// Constant is the lifetime that HardCodedLifetime and RememberMeLifetime
	// use in place of the configured one: 720 hours in the story.
	Constant time.Duration
	// Unremembered is what RememberMeLifetime gives those who decline: 8 hours.
	Unremembered time.Duration
}

func (f Faults) apply(s *System) error {
	patches := f.patches()
	for _, bug := range f.Bugs {
		patch, ok := patches[bug]
		if !ok {
			return fmt.Errorf("gateway: no bug is named %q", bug)
		}
		if (bug == HardCodedLifetime || bug == RememberMeLifetime) && min(f.Constant, f.Unremembered) <= 0 {
			return fmt.Errorf("gateway: %s needs Faults.Constant and Faults.Unremembered", bug)
		}
		patch(s)
	}
	return nil
}

// Bugs lists every switch, in order of name.
func Bugs() []Bug { return slices.Sorted(maps.Keys(Faults{}.patches())) }

// patches gives, for each bug, the step that it replaces.
func (f Faults) patches() map[Bug]func(*System) {
	return map[Bug]func(*System){
		VaultKeepsTTL: func(s *System) {
			alterRenewal(s, func(_ session, next *lifetimes) { next.vault = 0 })
			s.sessions.saveTokens = s.sessions.saveTokensForTimeLeft
		},
		HardCodedLifetime: func(s *System) {
			alterRenewal(s, func(_ session, next *lifetimes) { next.registry = f.Constant })
		},
		CookieSnapshot: func(s *System) {
			alterRenewal(s, func(of session, next *lifetimes) { next.ticket = time.Duration(of.IssuedForMS) * time.Millisecond })
		},
		RememberMeLifetime: func(s *System) {
			s.sessions.atLogin = func(remember bool) time.Duration {
				if remember {
					return f.Constant
				}
				return f.Unremembered
			}
		},
		EmptyVaultIgnored: func(s *System) { leaveOpen(s, NoTokens) },
		RefusalIgnored:    func(s *System) { leaveOpen(s, Revoked) },
		SilentStart:       func(s *System) { s.log = slog.New(slog.DiscardHandler) },
		UnboundedDelays: func(s *System) {
			s.sessions.delay = func(configured time.Duration) time.Duration { return configured }
		},
		LimitUnread:      func(s *System) { s.sessions.limit = func() int { return 0 } },
		StampBeforeCheck: func(s *System) { s.sessions.load = s.sessions.loadAndStamp },
		CookieOnlyLogout: func(s *System) { s.sessions.erase = func(context.Context, session) error { return nil } },

		CacheIgnoresLogout: func(s *System) { s.door.afterLogout = func(string) {} },
		FailOpen: func(s *System) {
			s.door.refuse = func(w http.ResponseWriter, r *http.Request, _ verdict) { s.door.toBackend(w, r, "") }
		},
		TokenInResponse: func(s *System) {
			s.door.forward = func(w http.ResponseWriter, r *http.Request, token string) {
				w.Header().Set("Debug-Token", token)
				s.door.toBackend(w, r, token)
			}
		},
		CookieForwarded: func(s *System) {
			s.door.forward = func(w http.ResponseWriter, r *http.Request, token string) {
				r.Header.Set("Authorization", "Bearer "+token)
				s.door.proxy(s.door.backend).ServeHTTP(w, r)
			}
		},
		SocketCheckedOnce: func(s *System) {
			s.door.beforePush = func(context.Context, string) (verdict, error) { return verdict{}, nil }
		},
		SocketNotActivity: func(s *System) {
			s.door.onMessage = func(ctx context.Context, cookie string) (verdict, error) { return s.door.beforePush(ctx, cookie) }
		},

		UnguardedBackend: func(s *System) {
			s.Backend.identify = func(*http.Request) (string, bool) { return "anyone", true }
		},
		AnyPassword:   func(s *System) { s.Provider.accepts = func(*http.Request) bool { return true } },
		PromptIgnored: func(s *System) { s.Provider.mustAskAnew = func(*http.Request) bool { return false } },
	}
}

func alterRenewal(s *System, alter func(session, *lifetimes)) {
	right := s.sessions.onActivity
	s.sessions.onActivity = func(of session) lifetimes {
		next := right(of)
		alter(of, &next)
		return next
	}
}

// leaveOpen refuses the request, but lets the session go on.
func leaveOpen(s *System, ignored Reason) {
	right := s.sessions.end
	s.sessions.end = func(ctx context.Context, over session, reason Reason) (verdict, error) {
		if reason == ignored {
			return verdict{Refused: reason}, nil
		}
		return right(ctx, over, reason)
	}
}

// saveTokensForTimeLeft asks how long the vault has, and gives the new tokens
// no more than that.
func (s *sessions) saveTokensForTimeLeft(ctx context.Context, id string, fresh tokens) error {
	left, err := s.store.redis.TTL(ctx, s.store.keys(id).Vault).Result()
	switch {
	case err != nil:
		return err
	case left < 0:
		left = s.config().Lifetime
	case left < time.Minute:
		left = redis.KeepTTL // the same thing, without TTL's rounding to seconds
	}
	return s.store.saveTokens(ctx, id, fresh, left)
}

func (s *sessions) loadAndStamp(ctx context.Context, id string) (session, error) {
	found, err := s.store.load(ctx, id)
	if err != nil || found.User == "" {
		return found, err
	}
	found.Active = time.Now()
	return found, s.store.stamp(ctx, found, s.onActivity(found))
}
