// Package ghost shows a session that is signed in and cannot do anything.
package ghost

import (
	"context"
	"time"

	"github.com/rehearse/rehearse/harness/lab"
	"github.com/rehearse/rehearse/labs/lifetime/gateway"
	"github.com/rehearse/rehearse/labs/lifetime/internal/browser"
	"github.com/rehearse/rehearse/labs/lifetime/internal/stage"
)

const hour = time.Hour

// workday is what one busy user saw.
type workday struct {
	calls       browser.Replies
	refreshed   bool
	deadlines   string
	parts       string
	api, status browser.Reply
}

// Run lowers the lifetime from 720 hours to 24, and keeps a user busy for 25.
func Run(ctx context.Context, t *lab.T) error {
	s := stage.Scaled(ctx, t, hour, 250*time.Millisecond)
	config := stage.Config()
	config.Lifetime, config.Policy, config.TokenLifetime = 24*hour, gateway.Policy{}, 6*hour

	work := func(system *stage.System) (saw workday) {
		ada := system.SignIn("ada")
		atLogin, firstToken := ada.Deadlines(), ada.Vault()["access"]
		for _, when := range []time.Duration{6 * hour, 12 * hour, 18 * hour} {
			saw.calls = append(saw.calls, ada.OrdersAt(when, when+3*hour))
		}
		ada.At(18*hour, 24*hour, func() {
			saw.refreshed, saw.deadlines = ada.Vault()["access"] != firstToken, ada.Deadlines().Since(atLogin)
		})
		ada.After(25*hour, 30*hour, func() {
			saw.parts, saw.api, saw.status = ada.Parts(), ada.Orders(), ada.Status()
		})
		return saw
	}
	var broken, fixed workday
	t.Together(func() {
		broken = work(s.Start("broken", config, gateway.VaultKeepsTTL, gateway.HardCodedLifetime, gateway.EmptyVaultIgnored))
	}, func() {
		fixed = work(s.Start("fixed", config))
	})

	s.Heading("Change 720 to 24, and nothing else")
	s.Waited("ghost", "broken: API calls at hours 6, 12 and 18", broken.calls, "200, 200, 200")
	s.Waited("vault", "broken: the tokens have been refreshed", broken.refreshed, "true")
	s.Waited("vault", "broken: deadlines since login", broken.deadlines, "ticket later, registry later, vault unmoved")
	s.Waited("ghost", "broken: in Redis at hour 25", broken.parts, "ticket, registry")
	s.Waited("ghost", "broken: API call at hour 25", broken.api, "401 no_tokens")
	s.Waited("ghost", "broken: am I signed in?", broken.status, "200")

	s.Heading("Renew the vault with the rest")
	s.Waited("ghost", "fixed: API calls at hours 6, 12 and 18", fixed.calls, "200, 200, 200")
	s.Waited("vault", "fixed: deadlines since login", fixed.deadlines, "ticket later, registry later, vault later")
	s.Waited("ghost", "fixed: API call at hour 25", fixed.api, "200")
	s.Waited("ghost", "fixed: am I signed in?", fixed.status, "200")

	s.Heading("Should a vault go missing all the same, say so")
	bob := s.Start("evicted", config).SignIn("bob")
	bob.At(0, 24*hour, func() {
		t.Redis.Del(ctx, bob.Keys.Vault)
		otherTab := bob.Copy()
		s.Seeded("ghost", "fixed: API call without a vault", bob.Orders(), "401 no_tokens")
		s.Seeded("ghost", "fixed: am I signed in without a vault?", otherTab.Status(), "401 no_tokens")
	})
	return nil
}
