package gateway

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"
)

// Keys are where one session's parts live in Redis, each with its own TTL.
type Keys struct {
	Ticket   string // hash: what the cookie stands for
	Registry string // hash: who, since when, last active when
	Vault    string // string: the identity provider's tokens
}

// ticket is the server's half of the cookie.
type ticket struct {
	// IssuedForMS is the lifetime that applied at login. It is a record, and
	// no source for later deadlines.
	IssuedForMS int64 `redis:"issued_for_ms"`
}

// entry is a session's line in the registry.
type entry struct {
	User    string    `redis:"user"`
	Created time.Time `redis:"created"`
	Active  time.Time `redis:"active"`
	Ended   string    `redis:"ended,omitempty"` // a Reason, once the session is over
}

// session is whatever is left of the three stored parts. A part that has
// expired is its zero value.
type session struct {
	id string
	ticket
	entry
	tokens tokens
}

// lifetimes gives each part its next TTL. A part given 0 keeps its deadline.
type lifetimes struct{ ticket, registry, vault time.Duration }

var errTooManySessions = errors.New("too many sessions")

// sessionID hashes the cookie, so that reading Redis does not yield cookies.
func sessionID(cookie string) string {
	sum := sha256.Sum256([]byte(cookie))
	return hex.EncodeToString(sum[:12])
}

// store keeps sessions in Redis.
type store struct {
	redis  *redis.Client
	prefix string
}

func (s store) keys(id string) Keys {
	return Keys{Ticket: s.prefix + "ticket:" + id, Registry: s.prefix + "registry:" + id, Vault: s.prefix + "vault:" + id}
}

// index is the set of a user's session ids, which the per-user limit counts.
func (s store) index(user string) string { return s.prefix + "user:" + user }

// create stores a new session, unless its user already has limit live ones.
func (s store) create(ctx context.Context, fresh session, ttl time.Duration, limit int, live func(session) bool) error {
	keys, index := s.keys(fresh.id), s.index(fresh.User)
	attempt := func(tx *redis.Tx) error {
		ids, err := tx.SMembers(ctx, index).Result()
		if err != nil {
			return err
		}
		var dead []string
		for _, id := range ids {
			other, err := s.read(ctx, tx, id)
			if err != nil {
				return err
			}
			if !live(other) {
				dead = append(dead, id)
			}
		}
		if limit > 0 && len(ids)-len(dead) >= limit {
			return errTooManySessions
		}
		_, err = tx.TxPipelined(ctx, func(p redis.Pipeliner) error {
			p.HSet(ctx, keys.Ticket, fresh.ticket)
			p.HSet(ctx, keys.Registry, fresh.entry)
			p.Set(ctx, keys.Vault, fresh.tokens, ttl)
			p.SAdd(ctx, index, fresh.id)
			if len(dead) > 0 {
				p.SRem(ctx, index, dead)
			}
			s.renew(ctx, p, fresh, lifetimes{ticket: ttl, registry: ttl})
			return nil
		})
		return err
	}
	for {
		// WATCH keeps two simultaneous logins from both taking the last place.
		if err := s.redis.Watch(ctx, attempt, index); !errors.Is(err, redis.TxFailedErr) {
			return err
		}
	}
}

func (s store) load(ctx context.Context, id string) (session, error) {
	return s.read(ctx, s.redis, id)
}

func (s store) read(ctx context.Context, from redis.Cmdable, id string) (session, error) {
	keys, p := s.keys(id), from.Pipeline()
	ticket, registry, vault := p.HGetAll(ctx, keys.Ticket), p.HGetAll(ctx, keys.Registry), p.Get(ctx, keys.Vault)
	if _, err := p.Exec(ctx); err != nil && !errors.Is(err, redis.Nil) {
		return session{}, err
	}
	found := session{id: id}
	err := errors.Join(ticket.Scan(&found.ticket), registry.Scan(&found.entry))
	if vault.Err() == nil {
		err = errors.Join(err, json.Unmarshal([]byte(vault.Val()), &found.tokens))
	}
	return found, err
}

// stamp records activity and winds the clocks up again.
func (s store) stamp(ctx context.Context, active session, next lifetimes) error {
	_, err := s.redis.TxPipelined(ctx, func(p redis.Pipeliner) error {
		p.HSet(ctx, s.keys(active.id).Registry, "active", active.Active)
		s.renew(ctx, p, active, next)
		return nil
	})
	return err
}

func (s store) renew(ctx context.Context, p redis.Pipeliner, of session, next lifetimes) {
	keys := s.keys(of.id)
	p.PExpire(ctx, keys.Ticket, next.ticket)
	p.PExpire(ctx, keys.Registry, next.registry)
	if next.vault > 0 {
		p.PExpire(ctx, keys.Vault, next.vault)
	}
	// The index must outlast the user's longest session. GT alone would skip
	// a new set, which has no deadline to be greater than.
	p.Do(ctx, "pexpire", s.index(of.User), next.registry.Milliseconds(), "nx")
	p.Do(ctx, "pexpire", s.index(of.User), next.registry.Milliseconds(), "gt")
}

// saveTokens replaces the vault's content. XX keeps a refresh that raced with
// a logout from bringing the vault back.
func (s store) saveTokens(ctx context.Context, id string, fresh tokens, ttl time.Duration) error {
	return s.redis.SetXX(ctx, s.keys(id).Vault, fresh, ttl).Err()
}

// deactivate destroys what grants access, and leaves the registry to say why.
func (s store) deactivate(ctx context.Context, ended session, ttl time.Duration) error {
	keys := s.keys(ended.id)
	_, err := s.redis.TxPipelined(ctx, func(p redis.Pipeliner) error {
		p.Del(ctx, keys.Ticket, keys.Vault)
		p.HSet(ctx, keys.Registry, "ended", ended.Ended)
		// Had the registry just expired, HSET made a new one with no deadline.
		p.Do(ctx, "pexpire", keys.Registry, ttl.Milliseconds(), "nx")
		return nil
	})
	return err
}

func (s store) erase(ctx context.Context, gone session) error {
	keys := s.keys(gone.id)
	_, err := s.redis.TxPipelined(ctx, func(p redis.Pipeliner) error {
		p.Del(ctx, keys.Ticket, keys.Registry, keys.Vault)
		p.SRem(ctx, s.index(gone.User), gone.id)
		return nil
	})
	return err
}
