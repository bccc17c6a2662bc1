// Package idle ends sessions by a rule, and leaves their TTLs alone.
package idle

import (
	"cmp"
	"context"
	"time"

	"github.com/rehearse/rehearse/harness/lab"
	"github.com/rehearse/rehearse/labs/lifetime/gateway"
	"github.com/rehearse/rehearse/labs/lifetime/internal/browser"
	"github.com/rehearse/rehearse/labs/lifetime/internal/stage"
)

const hour = time.Hour

// Run tries the policy on paper, and then on sessions that are left alone.
func Run(ctx context.Context, t *lab.T) error {
	s := stage.Scaled(ctx, t, hour, 280*time.Millisecond)

	s.Heading("The policy on paper: idle 30 min, cap 12 h")
	policy, now := gateway.Policy{Idle: 30 * time.Minute, Cap: 12 * hour}, time.Now()
	if t.Broken("inclusive-limits") {
		policy.Idle, policy.Cap = policy.Idle-1, policy.Cap-1
	}
	judge := func(age, silence time.Duration) gateway.Reason {
		return cmp.Or(policy.Expired(now.Add(-age), now.Add(-silence), now), "alive")
	}
	s.Inspected("policy", "silent for exactly 30 min", judge(hour, 30*time.Minute), "alive")
	s.Inspected("policy", "silent for a nanosecond more", judge(hour, 30*time.Minute+1), "idle_timeout")
	s.Inspected("policy", "busy, and exactly 12 h old", judge(12*hour, 0), "alive")
	s.Inspected("policy", "busy, and a nanosecond older", judge(12*hour+1, 0), "absolute_timeout")
	s.Inspected("policy", "past both limits", judge(13*hour, hour), "absolute_timeout")

	s.Heading("The idle timeout is switched on; Ada has been away for three days")
	on := stage.Config() // idle 24 h, lifetime 48 h
	switchOn := func(name string, bugs ...gateway.Bug) browser.Reply {
		off := on
		off.Lifetime, off.Policy = 720*hour, gateway.Policy{}
		system := s.Start(name, off, bugs...)
		ada := system.SignIn("ada")
		ada.SeedIdle(3 * lab.Day)
		system.Reconfigure(on)
		return ada.OrdersAt(0, 48*hour)
	}
	s.Seeded("order", "broken: stamp, then check", switchOn("swapped", gateway.StampBeforeCheck), "200")
	s.Seeded("order", "fixed: check, then stamp", switchOn("ordered"), "401 idle_timeout")

	// Asking is activity, so each question needs a session of its own.
	fixed, old := s.Start("fixed", on), s.Start("old", on, gateway.RememberMeLifetime)
	var early, late, oldShared, shared9, shared25 browser.Reply
	var busy browser.Replies
	var untouched, ended, recorded string
	var cookies int
	t.Together(func() {
		early = fixed.SignIn("bob").OrdersAt(23*hour, 24*hour)
	}, func() {
		cy := fixed.SignIn("cy")
		atLogin := cy.Deadlines()
		cy.At(25*hour, 48*hour, func() {
			untouched = cy.Deadlines().Since(atLogin)
			late = cy.Orders()
			ended, recorded, cookies = cy.Deadlines().Since(atLogin), cy.Registry("ended"), len(cy.Cookies())
		})
	}, func() {
		dee := fixed.SignIn("dee")
		busy = browser.Replies{dee.OrdersAt(12*hour, 24*hour), dee.OrdersAt(25*hour, 36*hour)}
	}, func() {
		eve := old.SignInUnremembered("eve")
		eve.After(9*hour, 48*hour, func() { oldShared = eve.Orders() })
	}, func() {
		shared9 = fixed.SignInUnremembered("eve").OrdersAt(9*hour, 24*hour)
	}, func() {
		shared25 = fixed.SignInUnremembered("fay").OrdersAt(25*hour, 48*hour)
	})

	s.Heading("Three sessions, idle timeout 24 h")
	s.Waited("idle", "Bob returns at hour 23", early, "200")
	s.Waited("idle", "Cy's deadlines at hour 25", untouched, "ticket unmoved, registry unmoved, vault unmoved")
	s.Waited("idle", "Cy returns at hour 25", late, "401 idle_timeout")
	s.Waited("idle", "Dee returns at hours 12 and 25", busy, "200, 200")

	s.Heading("What Cy's 401 did")
	s.Waited("response", "the body", late.Body, `{"error":"session_expired","reason":"idle_timeout","message":"Please sign in again."}`)
	s.Waited("response", "cookies left in the browser", cookies, "0")
	s.Waited("response", "the keys", ended, "ticket gone, registry unmoved, vault gone")
	s.Waited("response", "the registry says", recorded, "idle_timeout")

	s.Heading("The price: a shared computer, remember me declined")
	s.Waited("shared", "with its own 8 h lifetime: hour 9", oldShared, "401 no_session")
	s.Waited("shared", "with one lifetime for all: hour 9", shared9, "200")
	s.Waited("shared", "with one lifetime for all: hour 25", shared25, "401 idle_timeout")
	return nil
}
