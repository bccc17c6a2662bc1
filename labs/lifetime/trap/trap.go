// Package trap sets the lifetime to a number that nothing else uses, and looks
// for it in every deadline.
package trap

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness/lab"
	"github.com/rehearse/rehearse/labs/lifetime/gateway"
	"github.com/rehearse/rehearse/labs/lifetime/internal/stage"
)

const hour = time.Hour

// Run hunts down each place where the lifetime lives outside the configuration.
func Run(ctx context.Context, t *lab.T) error {
	s := stage.Unscaled(ctx, t)
	config := stage.Config()
	config.Lifetime, config.CacheFor = 37*hour, 0

	// refresh leaves the vault with this long to live, or with no TTL at all,
	// and returns the expiry with which the gateway then stores new tokens.
	refresh := func(name string, left time.Duration, bugs ...gateway.Bug) string {
		client, wire := t.NewClient(), new(lastSet)
		client.AddHook(wire)
		ada := s.StartWith(name, gateway.Options{Config: config, Redis: client}, bugs...).SignIn("ada")
		ada.SeedTokenDue()
		if left == 0 {
			t.Redis.Persist(ctx, ada.Keys.Vault)
			ada.Orders()
		} else {
			// TTL rounds to the nearest second, so from here it reads the same for a whole one.
			seeded := t.Timed(func() { t.Redis.PExpire(ctx, ada.Keys.Vault, left+499*time.Millisecond) })
			t.Probe(seeded, 0, 995*time.Millisecond, func() { ada.Orders() })
		}
		return fmt.Sprint(wire.expiry.Load())
	}

	s.Heading("Lifetime 37 h, 30 min left on the vault: what does a refresh write?")
	s.Seeded("trap-37", "broken: SET vault", refresh("vault", 30*time.Minute, gateway.VaultKeepsTTL), "EX 1800")
	s.Seeded("trap-37", "fixed: SET vault", refresh("vault-fixed", 30*time.Minute), "EX 133200")
	s.Seeded("vault", "broken: SET vault, had it no TTL", refresh("no-ttl", 0, gateway.VaultKeepsTTL), "EX 133200")

	// later is a request that comes late enough to be recorded as activity.
	later := func(user *stage.User) string {
		user.SeedIdle(5*time.Minute + time.Second)
		user.Orders()
		return user.HoursLeft()
	}

	s.Heading("A constant in the code")
	bob := s.Start("constant", config, gateway.HardCodedLifetime).SignIn("bob")
	bob.Orders()
	s.Inspected("constant", "broken: a quick test", bob.HoursLeft(), "ticket 37 h, registry 37 h, vault 37 h")
	s.Seeded("constant", "broken: a request five minutes on", later(bob), "ticket 37 h, registry 720 h, vault 37 h")

	s.Heading("A copy in every cookie: signed in at 720 h, then the setting becomes 37 h")
	reconfigured := func(name string, bugs ...gateway.Bug) string {
		before := config
		before.Lifetime = 720 * hour
		system := s.Start(name, before, bugs...)
		cy := system.SignIn("cy")
		system.Reconfigure(config)
		return later(cy)
	}
	s.Seeded("snapshot", "broken: an old cookie, renewed", reconfigured("snapshot", gateway.CookieSnapshot), "ticket 720 h, registry 37 h, vault 37 h")
	s.Seeded("snapshot", "fixed: an old cookie, renewed", reconfigured("snapshot-fixed"), "ticket 37 h, registry 37 h, vault 37 h")

	s.Heading("Remember me, with all the bugs together")
	old := s.Start("all", config, gateway.RememberMeLifetime, gateway.HardCodedLifetime, gateway.CookieSnapshot, gateway.VaultKeepsTTL)
	dee, eve := old.SignIn("dee"), old.SignInUnremembered("eve")
	s.Inspected("remember", "broken: remembered, at login", dee.HoursLeft(), "ticket 720 h, registry 720 h, vault 720 h")
	s.Inspected("remember", "broken: declined, at login", eve.HoursLeft(), "ticket 8 h, registry 8 h, vault 8 h")
	s.Seeded("remember", "broken: remembered, after activity", later(dee), "ticket 720 h, registry 720 h, vault 720 h")
	s.Seeded("remember", "broken: declined, after activity", later(eve), "ticket 8 h, registry 720 h, vault 8 h")

	s.Heading("One source")
	fixed := s.Start("fixed", config)
	dee, eve = fixed.SignIn("dee"), fixed.SignInUnremembered("eve")
	s.Inspected("one-source", "fixed: remembered, at login", dee.HoursLeft(), "ticket 37 h, registry 37 h, vault 37 h")
	s.Inspected("one-source", "fixed: declined, at login", eve.HoursLeft(), "ticket 37 h, registry 37 h, vault 37 h")
	config.Lifetime = 41 * hour
	fixed.Reconfigure(config)
	eve.SeedIdle(5*time.Minute + time.Second)
	_, cookie, _ := strings.Cut(eve.Orders().Header.Get("Set-Cookie"), "; ")
	s.Seeded("one-source", "fixed: set to 41 h, after activity", eve.HoursLeft(), "ticket 41 h, registry 41 h, vault 41 h")
	s.Seeded("one-source", "fixed: and the cookie, in seconds", cookie, "Path=/; Max-Age=147600; HttpOnly; SameSite=Lax")
	return nil
}

// lastSet is a go-redis hook that notes the expiry of the last lone SET.
type lastSet struct{ expiry atomic.Value }

func (l *lastSet) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if args := cmd.Args(); cmd.Name() == "set" { // SET key value EX seconds XX
			l.expiry.Store(strings.ToUpper(fmt.Sprintf("%v %v", args[3], args[4])))
		}
		return next(ctx, cmd)
	}
}

func (*lastSet) DialHook(next redis.DialHook) redis.DialHook { return next }

func (*lastSet) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}
