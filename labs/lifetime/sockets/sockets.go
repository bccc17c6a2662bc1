// Package sockets holds a WebSocket open for longer than the idle timeout.
package sockets

import (
	"context"
	"time"

	"github.com/rehearse/rehearse/harness/lab"
	"github.com/rehearse/rehearse/labs/lifetime/gateway"
	"github.com/rehearse/rehearse/labs/lifetime/internal/browser"
	"github.com/rehearse/rehearse/labs/lifetime/internal/stage"
)

const hour = time.Hour

// Run leaves one tab open with nobody there, and another with somebody watching.
func Run(ctx context.Context, t *lab.T) error {
	s := stage.Scaled(ctx, t, hour, 200*time.Millisecond)
	config := stage.Config() // idle 24 h, lifetime 48 h

	// Connecting is activity, so it has to be over by hour 5 for hour 30 to be idle.
	connect := func(user *stage.User) (feed *browser.Socket) {
		user.At(0, 5*hour, func() { feed = user.Connect() })
		return feed
	}
	type tab struct {
		early, late string
		reconnect   browser.Reply
	}
	abandon := func(system *stage.System) (saw tab) {
		ada := system.SignIn("ada")
		feed := connect(ada)
		push := func(message string) string {
			system.Backend.Publish(ctx, message)
			return feed.Next()
		}
		ada.At(15*hour, 24*hour, func() { saw.early = push("lunch menu") })
		ada.At(30*hour, 48*hour, func() { saw.late, saw.reconnect = push("salary list"), ada.Connect().Handshake })
		return saw
	}
	watch := func(system *stage.System) browser.Reply {
		bob := system.SignIn("bob")
		feed := connect(bob)
		for _, when := range []time.Duration{9 * hour, 18 * hour} {
			bob.At(when, 24*hour, func() { feed.Say("still watching") })
		}
		return bob.OrdersAt(30*hour, 42*hour)
	}

	var tabBroken, tabFixed tab
	var watcherBroken, watcherFixed browser.Reply
	t.Together(
		func() { tabBroken = abandon(s.Start("tab", config, gateway.SocketCheckedOnce)) },
		func() { tabFixed = abandon(s.Start("tab-fixed", config)) },
		func() { watcherBroken = watch(s.Start("watcher", config, gateway.SocketNotActivity)) },
		func() { watcherFixed = watch(s.Start("watcher-fixed", config)) },
	)

	s.Heading("Ada leaves a tab open and goes home; idle timeout 24 h")
	s.Waited("socket-open", "broken: a push at hour 15", tabBroken.early, "lunch menu")
	s.Waited("socket-open", "broken: a push at hour 30", tabBroken.late, "salary list")
	s.Waited("socket-open", "broken: a new connection at hour 30", tabBroken.reconnect, "401 idle_timeout")
	s.Waited("socket-open", "fixed: a push at hour 15", tabFixed.early, "lunch menu")
	s.Waited("socket-open", "fixed: a push at hour 30", tabFixed.late, "closed: idle_timeout")

	s.Heading("Bob's page says \"still watching\" at hours 9 and 18")
	s.Waited("socket-idle", "broken: his first click, at hour 30", watcherBroken, "401 idle_timeout")
	s.Waited("socket-idle", "fixed: his first click, at hour 30", watcherFixed, "200")
	return nil
}
