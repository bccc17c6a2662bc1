// Package keepalive beats the idle timeout with one request a day, and then stops
// that with a cap.
package keepalive

import (
	"context"
	"runtime"
	"time"

	"github.com/rehearse/rehearse/harness/lab"
	"github.com/rehearse/rehearse/labs/lifetime/internal/browser"
	"github.com/rehearse/rehearse/labs/lifetime/internal/stage"
)

const hour = time.Hour

// Run replays a stolen cookie every 23 hours, without and with a cap.
func Run(ctx context.Context, t *lab.T) error {
	s := stage.Scaled(ctx, t, hour, 40*time.Millisecond)
	config := stage.Config() // idle 24 h, lifetime 48 h
	config.Cap = 0
	withCap := config
	if !t.Broken("no-cap") {
		withCap.Cap = 168 * hour
	}

	// keepAlive makes eight requests, at hours 23, 46, ... 184.
	keepAlive := func(thief *stage.User) (replies browser.Replies) {
		last := thief.Created
		for when := 23 * hour; when <= 184*hour; when += 23 * hour {
			reply := thief.OrdersAt(when, when+7*hour)
			// One hour of slack is 40 ms here. To spend none of it on the way
			// back, the gap is measured between the gateway's own clock readings.
			if gap := reply.JudgedAt.Sub(last); gap > s.Real(24*hour) {
				_, file, line, _ := runtime.Caller(0)
				t.Must(&lab.MissedWindow{File: file, Line: line, Until: s.Real(24 * hour), Took: gap})
			}
			replies, last = append(replies, reply), reply.JudgedAt
		}
		return replies
	}
	var open, capped browser.Replies
	t.Together(func() {
		open = keepAlive(s.Start("uncapped", config).SignIn("ada").Thief())
	}, func() {
		system := s.Start("capped", config)
		thief := system.SignIn("ada").Thief()
		system.Reconfigure(withCap) // the session exists already, and no code changes
		capped = keepAlive(thief)
	})

	s.Heading("Idle timeout 24 h; a thief sends one request every 23 h")
	s.Waited("keepalive", "no cap: hours 23 to 184", open, "200, 200, 200, 200, 200, 200, 200, 200")

	s.Heading("One more line of configuration: cap 168 h")
	s.Waited("cap", "capped: hours 23 to 161", capped[:7], "200, 200, 200, 200, 200, 200, 200")
	s.Waited("cap", "capped: hour 184", capped[7], "401 absolute_timeout")
	s.Waited("response", "the body", capped[7].Body, `{"error":"session_expired","reason":"absolute_timeout","message":"Please sign in again."}`)
	return nil
}
