package gateway

import (
	"context"
	"errors"
	"slices"
	"time"
)

// verdict is the session service's answer about one cookie.
type verdict struct {
	At time.Time // the moment that the policy was applied to

	Refused Reason // empty for a yes
	SignOut bool   // the browser should drop its cookie

	Token      string
	ReuseUntil time.Time     // how long the yes may be cached
	Renewed    time.Duration // the cookie's new lifetime, if activity was recorded
}

// sessions is the life of a session, from login to its end.
type sessions struct {
	config   func() Config
	store    store
	replica  replica
	provider providerClient

	// The steps that a bug can replace. newSessions gives the right ones.
	atLogin    func(remember bool) time.Duration
	onActivity func(session) lifetimes
	delay      func(configured time.Duration) time.Duration
	limit      func() int
	load       func(ctx context.Context, id string) (session, error)
	saveTokens func(ctx context.Context, id string, fresh tokens) error
	end        func(context.Context, session, Reason) (verdict, error)
	erase      func(context.Context, session) error
}

func newSessions(config func() Config, store store, replica replica, provider providerClient) *sessions {
	s := &sessions{config: config, store: store, replica: replica, provider: provider}
	// Every deadline comes from Lifetime, read at the moment of writing.
	s.atLogin = func(bool) time.Duration { return config().Lifetime }
	s.onActivity = func(session) lifetimes {
		lifetime := config().Lifetime
		return lifetimes{ticket: lifetime, registry: lifetime, vault: lifetime}
	}
	s.saveTokens = func(ctx context.Context, id string, fresh tokens) error {
		return store.saveTokens(ctx, id, fresh, config().Lifetime)
	}
	s.delay = func(configured time.Duration) time.Duration { return config().bounded(configured) }
	s.limit = func() int { return config().MaxSessions }
	s.load, s.end, s.erase = store.load, s.deactivate, store.erase
	return s
}

// open stores a session for someone whom the provider has vouched for.
func (s *sessions) open(ctx context.Context, id string, granted tokens, lifetime time.Duration, now time.Time) error {
	fresh := session{
		id:          id,
		IssuedForMS: lifetime.Milliseconds(),
		User:        granted.User, Created: now, Active: now,
		tokens: granted,
	}
	live := func(other session) bool { return s.judge(other, now) == "" }
	if err := s.store.create(ctx, fresh, lifetime, s.limit(), live); err != nil {
		return err
	}
	s.replica.insert(ctx, fresh)
	return nil
}

// judge returns why a session cannot be used, or "".
func (s *sessions) judge(found session, now time.Time) Reason {
	if found.ticket == (ticket{}) && found.Ended == "" {
		return NoSession
	}
	return s.judgeEntry(found.entry, now)
}

func (s *sessions) judgeEntry(e entry, now time.Time) Reason {
	switch {
	case e.Ended != "":
		return Reason(e.Ended)
	case e.User == "":
		return NoSession
	}
	return s.config().Expired(e.Created, e.Active, now)
}

// verify decides one request. The policy comes before the stamp: the other way
// round, every request would find a session that was active a moment ago.
func (s *sessions) verify(ctx context.Context, id string, isActivity bool, now time.Time) (verdict, error) {
	found, err := s.load(ctx, id)
	if err != nil {
		return verdict{}, err
	}
	if reason := s.judge(found, now); reason != "" {
		return s.end(ctx, found, reason)
	}

	if found.tokens.Refresh == "" {
		return s.end(ctx, found, NoTokens)
	}
	if now.After(found.tokens.RenewAt) {
		found.tokens, err = s.provider.refresh(ctx, found.tokens)
		if errors.Is(err, errGrantRefused) {
			return s.end(ctx, found, Revoked)
		}
		if err != nil {
			return verdict{}, err // an outage says nothing about the user
		}
		if err := s.saveTokens(ctx, id, found.tokens); err != nil {
			return verdict{}, err
		}
	}

	yes := verdict{Token: found.tokens.Access, ReuseUntil: s.reuseUntil(found, now)}
	if isActivity && now.Sub(found.Active) > s.delay(s.config().StampEvery) {
		found.Active = now
		next := s.onActivity(found)
		if err := s.store.stamp(ctx, found, next); err != nil {
			return verdict{}, err
		}
		s.replica.update(ctx, found)
		yes.Renewed = next.ticket
	}
	return yes, nil
}

// reuseUntil keeps a cached yes from outliving its token or the cap.
func (s *sessions) reuseUntil(found session, now time.Time) time.Time {
	config := s.config()
	limits := []time.Time{now.Add(s.delay(config.CacheFor)), found.tokens.RenewAt}
	if config.Cap > 0 {
		limits = append(limits, found.Created.Add(config.Cap))
	}
	return slices.MinFunc(limits, time.Time.Compare)
}

func (s *sessions) deactivate(ctx context.Context, over session, reason Reason) (verdict, error) {
	if reason != NoSession && over.Ended == "" {
		over.Ended = string(reason)
		if err := s.store.deactivate(ctx, over, s.config().Lifetime); err != nil {
			return verdict{}, err
		}
		s.replica.update(ctx, over)
	}
	return verdict{Refused: reason, SignOut: true}, nil
}

// whoIs tells a page whose name to show. Asking is not activity.
func (s *sessions) whoIs(ctx context.Context, id string, now time.Time) (user string, refused Reason, err error) {
	found, redisErr := s.store.load(ctx, id)
	if redisErr == nil {
		return found.User, s.judge(found, now), nil
	}
	copied, err := s.replica.load(ctx, id)
	if err != nil {
		return "", "", errors.Join(redisErr, err)
	}
	if now.Sub(copied.Active) > s.config().Lifetime {
		return "", NoSession, nil // rows have no TTL to do this for them
	}
	return copied.User, s.judgeEntry(copied, now), nil
}

func (s *sessions) logout(ctx context.Context, id string) error {
	found, err := s.store.load(ctx, id)
	if err != nil {
		return err
	}
	s.replica.erase(ctx, found)
	return s.erase(ctx, found)
}
