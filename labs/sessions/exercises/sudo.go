package exercises

import (
	"context"
	"time"

	"github.com/rehearse/rehearse/harness/judge"
)

func sudo() judge.Judge {
	return judge.Judge{
		{Title: "sets a flag that ends before the session", Claim: "field-expiry", Run: func(ctx context.Context, t *judge.T) error {
			s := newSession(t)
			return grantSudo(ctx, t, s, s.stored())
		}},
		{Title: "starts the window again", Claim: "field-timer-cleared", Run: func(ctx context.Context, t *judge.T) error {
			s := newSession(t).with("sudo", "1")
			return grantSudo(ctx, t, s, s.stored(judge.Command{"HEXPIRE", s.key, 41, "FIELDS", 1, "sudo"}))
		}},
	}
}

func grantSudo(ctx context.Context, t *judge.T, s session, given []judge.Command) error {
	window := judge.Unusual(2*time.Minute, 4*time.Minute)
	timed := func(c *judge.Call) error {
		before, after := c.Before.Keys[s.key].FieldDeadlines["sudo"], c.After.Keys[s.key].FieldDeadlines["sudo"]
		switch {
		case after.IsZero() && c.Sent("HEXPIRE", "HPEXPIRE", "HEXPIREAT", "HPEXPIREAT") != "":
			return judge.Mistakef("sudo has no timer, although you set one: a timer needs an existing field, and a later HSET clears it")
		case after.IsZero():
			return judge.Mistakef("sudo has no timer, so it lasts as long as the session")
		case c.Restarted(after, window):
			return nil
		case c.Kept(before, after):
			return judge.Mistakef("sudo kept its old timer, %d s; a new grant should start again from window, %d s", c.After.Left(after), window/time.Second)
		}
		return c.WrongDuration("the timer of sudo", after, window, "window")
	}
	untimed := func(state judge.State) bool {
		key := state.Keys[s.key]
		return key.Fields["sudo"] != "" && key.FieldDeadlines["sudo"].IsZero()
	}
	request := judge.Request{Op: "grant_sudo", Args: judge.Args{"id": s.id, "window_ms": window.Milliseconds()}, Given: given}
	return t.Try(ctx, request, judge.TouchesOnly(s.key), judge.Holds(s.key, s.with("sudo", "1").fields),
		judge.KeepsDeadline(s.key, s.key, "That is the whole session's timer; only the field should end early"),
		timed, judge.KeepsFieldTimers(s.key, s.key, "sudo"),
		judge.Never(untimed, "after your %s sudo is set with no timer; a crash before the next command would make it permanent"))
}
