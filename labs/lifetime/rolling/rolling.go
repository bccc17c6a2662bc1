// Package rolling shows that a lifetime which renews itself is no limit at all.
package rolling

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/lab"
	"github.com/rehearse/rehearse/labs/lifetime/gateway"
	"github.com/rehearse/rehearse/labs/lifetime/internal/browser"
	"github.com/rehearse/rehearse/labs/lifetime/internal/stage"
)

const day = lab.Day

// Run lets a stolen cookie live for 75 days on a 30-day lifetime.
func Run(ctx context.Context, t *lab.T) error {
	s := stage.Scaled(ctx, t, day, 80*time.Millisecond)
	off := stage.Config()
	off.Lifetime, off.Policy = 30*day, gateway.Policy{}
	on := off
	on.Idle = day
	if t.Broken("idle-on") {
		off = on
	}
	old, fixed := s.Start("off", off), s.Start("on", on)

	var visits browser.Replies
	var untouched, loggedOut, revoked, turnedAway browser.Reply
	t.Together(func() {
		thief := old.SignIn("ada").Thief()
		for _, when := range []time.Duration{25 * day, 50 * day, 75 * day} {
			visits = append(visits, thief.OrdersAt(when, when+5*day))
		}
	}, func() {
		thief := old.SignIn("bob").Thief()
		thief.After(31*day, 365*day, func() { untouched = thief.Orders() })
	}, func() {
		cy := old.SignIn("cy")
		thief := cy.Thief()
		cy.Logout()
		loggedOut = thief.Orders()
	}, func() {
		dee := old.SignIn("dee")
		old.Provider.Revoke("dee")
		dee.SeedTokenDue()
		revoked = dee.OrdersAt(0, 30*day)
	}, func() {
		turnedAway = fixed.SignIn("ada").Thief().OrdersAt(25*day, 30*day)
	})

	s.Heading("Lifetime 30 days, idle timeout 0, cap 0: which endings work?")
	s.Inspected("off", "logout", loggedOut, "401 no_session")
	s.Seeded("off", "revocation by the provider", revoked, "401 revoked")
	s.Waited("off", "25 days of silence", visits[0], "200")

	s.Heading("Someone else has the cookie")
	s.Waited("rolling", "first used on day 31", untouched, "401 no_session")
	s.Waited("rolling", "used on days 25, 50 and 75", visits, "200, 200, 200")
	s.Waited("rolling", "fixed, idle timeout 24 h: used on day 25", turnedAway, "401 idle_timeout")

	s.Heading("Warnings at start-up")
	boot := func(environment string, config gateway.Config, bugs ...gateway.Bug) string {
		var log strings.Builder
		config.Environment = environment
		s.StartWith(environment, gateway.Options{Config: config, Log: slog.New(slog.NewTextHandler(&log, nil))}, bugs...).Close()
		if _, line, warned := strings.Cut(log.String(), "level=WARN "); warned {
			return strings.TrimSpace(line)
		}
		return "none"
	}
	s.Inspected("warning", "broken: staging forgot the setting", boot("staging", off, gateway.SilentStart), "none")
	s.Inspected("warning", "fixed: staging forgot the setting", boot("staging", off), `msg="the idle timeout is off" environment=staging`)
	s.Inspected("warning", "fixed: production has it", boot("production", on), "none")
	s.Inspected("warning", "fixed: a laptop does without", boot("local", off), "none")
	return nil
}
