// Package refusal follows a no from where it is decided to where it takes effect.
package refusal

import (
	"context"
	"fmt"
	"time"

	"github.com/rehearse/rehearse/harness/lab"
	"github.com/rehearse/rehearse/labs/lifetime/gateway"
	"github.com/rehearse/rehearse/labs/lifetime/internal/browser"
	"github.com/rehearse/rehearse/labs/lifetime/internal/stage"
)

// Run tries four ways in which something goes on after it should have stopped.
func Run(ctx context.Context, t *lab.T) error {
	s := stage.Scaled(ctx, t, time.Minute, 3*time.Second)
	config := stage.Config()
	config.CacheFor = 0

	s.Heading("An expired session tries to approve an order")
	approve := func(name string, bugs ...gateway.Bug) string {
		system := s.Start(name, config, bugs...)
		ada := system.SignIn("ada")
		ada.SeedIdle(25 * time.Hour)
		reply := ada.Post("/api/approve")
		return fmt.Sprintf("%s; %d approved", reply, system.Backend.Approved())
	}
	s.Seeded("fail-open", "broken: the door forwards, the backend trusts", approve("open", gateway.FailOpen, gateway.UnguardedBackend), "200; 1 approved")
	s.Seeded("fail-open", "half fixed: the backend wants a token", approve("guarded", gateway.FailOpen), "401 invalid_token; 0 approved")
	s.Seeded("fail-open", "fixed: the door refuses too", approve("closed"), "401 idle_timeout; 0 approved")

	s.Heading("The limit is 10 sessions a user")
	eleventh := func(system *stage.System) (first *stage.User, reply browser.Reply) {
		first = system.SignIn("bob")
		for range 9 {
			system.SignIn("bob")
		}
		return first, system.Browser().Login("/login", browser.Password("bob", gateway.Password))
	}
	_, reply := eleventh(s.Start("unlimited", config, gateway.LimitUnread))
	s.Inspected("limit", "broken: the eleventh login", reply, "200")
	limited := s.Start("limited", config)
	first, reply := eleventh(limited)
	s.Inspected("limit", "fixed: the eleventh login", reply, "403 too_many_sessions")
	first.SeedIdle(25 * time.Hour)
	s.Seeded("limit", "fixed: once one of the ten has gone idle", limited.Browser().Login("/login", browser.Password("bob", gateway.Password)), "200")

	s.Heading("The identity provider will not refresh a token")
	system := s.Start("provider", config)
	cy := system.SignIn("cy")
	cy.SeedTokenDue()
	system.Provider.SetDown(true)
	s.Seeded("revoke", "because it is down", cy.Orders(), "503 try_again")
	system.Provider.SetDown(false)
	s.Seeded("revoke", "once it is back", cy.Orders(), "200")
	system.Provider.Revoke("cy")
	s.Inspected("revoke", "Cy is revoked, and no refresh is due", cy.Orders(), "200")
	cy.SeedTokenDue()
	s.Seeded("revoke", "at the next refresh", cy.Orders(), "401 revoked")
	s.Seeded("revoke", "left of Cy's session", cy.Parts(), "registry")

	s.Heading("Dee logs out, but a service has kept her access token, good for 1 min")
	if !t.Broken("long-token") {
		config.TokenLifetime = time.Minute
	}
	system = s.Start("token", config)
	var dee *stage.User
	issued := t.Timed(func() { dee = system.SignIn("dee") })
	token := dee.Vault()["access"]
	dee.Logout()
	callBackend := func() browser.Reply { return system.Browser().Bearer(system.Backend.URL+"/api/orders", token) }
	t.Probe(issued, 0, s.Real(time.Minute), func() {
		s.Inspected("issued", "the backend, after logout", callBackend(), "200")
	})
	t.Probe(issued, s.Real(time.Minute), lab.Forever, func() {
		s.Waited("issued", "the backend, after a minute", callBackend(), "401 invalid_token")
	})
	return nil
}
