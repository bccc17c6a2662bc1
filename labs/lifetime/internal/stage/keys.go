package stage

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness/lab"
)

// Deadlines are when a session's keys expire, by Redis's clock: PEXPIRETIME.
type Deadlines struct{ Ticket, Registry, Vault time.Duration }

// Deadlines reads them. Two equal readings prove that nothing touched a TTL.
func (u *User) Deadlines() Deadlines {
	of := func(key string) time.Duration { return u.stage.t.Redis.PExpireTime(lab.Quiet(u.stage.ctx), key).Val() }
	return Deadlines{of(u.Keys.Ticket), of(u.Keys.Registry), of(u.Keys.Vault)}
}

// Moved says in a word what became of a deadline.
func Moved(before, after time.Duration) string {
	if after < 0 {
		return "gone"
	}
	return [...]string{"earlier", "unmoved", "later"}[1+cmp.Compare(after, before)]
}

// Since says what became of each deadline.
func (d Deadlines) Since(before Deadlines) string {
	return fmt.Sprintf("ticket %s, registry %s, vault %s",
		Moved(before.Ticket, d.Ticket), Moved(before.Registry, d.Registry), Moved(before.Vault, d.Vault))
}

// Parts names the session's keys that exist.
func (u *User) Parts() string {
	return u.list(func(name string, _ time.Duration) string { return name })
}

// HoursLeft gives each key's TTL to the nearest real hour.
func (u *User) HoursLeft() string {
	return u.list(func(name string, ttl time.Duration) string { return name + " " + lab.Spell(ttl.Round(time.Hour)) })
}

func (u *User) list(describe func(name string, ttl time.Duration) string) string {
	const missing = -2
	var words []string
	for _, part := range [][2]string{{"ticket", u.Keys.Ticket}, {"registry", u.Keys.Registry}, {"vault", u.Keys.Vault}} {
		if ttl := u.stage.t.Redis.PTTL(lab.Quiet(u.stage.ctx), part[1]).Val(); ttl != missing {
			words = append(words, describe(part[0], ttl))
		}
	}
	return cmp.Or(strings.Join(words, ", "), "nothing")
}

// Registry reads one field of the session's entry.
func (u *User) Registry(field string) string {
	return u.stage.t.Redis.HGet(lab.Quiet(u.stage.ctx), u.Keys.Registry, field).Val()
}

// Vault reads the session's tokens, as only the server side can.
func (u *User) Vault() (tokens map[string]string) {
	stored := u.stage.t.Redis.Get(lab.Quiet(u.stage.ctx), u.Keys.Vault).Val()
	u.stage.t.Must(json.Unmarshal([]byte(cmp.Or(stored, "{}")), &tokens))
	return tokens
}

// SeedIdle rewrites the registry as if the user had signed in this long ago,
// and done nothing since.
func (u *User) SeedIdle(d time.Duration) {
	then := u.Created.Add(-u.stage.Real(d))
	u.stage.t.Redis.HSet(u.stage.ctx, u.Keys.Registry, "created", then, "active", then)
}

// SeedTokenDue rewrites the vault so that the next request must refresh it.
func (u *User) SeedTokenDue() {
	tokens := u.Vault()
	delete(tokens, "renew_at")
	stored, err := json.Marshal(tokens)
	u.stage.t.Must(err)
	u.stage.t.Redis.SetXX(u.stage.ctx, u.Keys.Vault, stored, redis.KeepTTL)
}
