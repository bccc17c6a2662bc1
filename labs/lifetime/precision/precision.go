// Package precision shows what two harmless savings do to a short idle timeout.
package precision

import (
	"context"
	"time"

	"github.com/rehearse/rehearse/harness/lab"
	"github.com/rehearse/rehearse/labs/lifetime/gateway"
	"github.com/rehearse/rehearse/labs/lifetime/internal/browser"
	"github.com/rehearse/rehearse/labs/lifetime/internal/stage"
)

const minute = time.Minute

// Run watches the activity stamp and the front door's cache fall behind.
func Run(ctx context.Context, t *lab.T) error {
	s := stage.Scaled(ctx, t, minute, 650*time.Millisecond)
	// Each system stamps every 5 min. Those that study the stamp alone have no cache.
	const cached, uncached = 2 * minute, 0
	start := func(name string, idle, cacheFor time.Duration, bugs ...gateway.Bug) *stage.User {
		config := stage.Config()
		config.Idle, config.CacheFor = idle, cacheFor
		return s.Start(name, config, bugs...).SignIn("ada")
	}

	// countStamps calls every minute or two, and notes which calls were recorded.
	countStamps := func(ada *stage.User) (stampedAt []int) {
		for _, m := range []int{1, 2, 3, 4, 6, 7, 8, 9, 10} {
			before := ada.Registry("active")
			ada.OrdersAt(time.Duration(m)*minute, time.Duration(m+1)*minute)
			if ada.Registry("active") != before {
				stampedAt = append(stampedAt, m)
			}
		}
		return stampedAt
	}
	busy := func(ada *stage.User) (calls browser.Replies) {
		for _, when := range []time.Duration{1 * minute, 2 * minute, 3 * minute, 4 * minute} {
			calls = append(calls, ada.OrdersAt(when, 5*minute))
		}
		return append(calls, ada.OrdersAt(6*minute, 8*minute))
	}
	// unlucky calls just too soon for a stamp, then while that yes is cached.
	unlucky := func(ada *stage.User) browser.Replies {
		return browser.Replies{
			ada.OrdersAt(4*minute+minute/2, 5*minute),
			ada.OrdersAt(6*minute, 6*minute+minute/2),
			ada.OrdersAt(10*minute+minute/2, 14*minute),
		}
	}
	afterLogout := func(ada *stage.User) browser.Replies {
		thief := ada.Thief()
		ada.At(2*minute, 3*minute, func() { ada.Orders(); ada.Logout() })
		return browser.Replies{thief.OrdersAt(3*minute, 4*minute), thief.OrdersAt(5*minute, time.Hour)}
	}

	var stampedAt []int
	var busyBroken, busyFixed, unluckyBroken, unluckyFixed, cacheBroken, cacheFixed browser.Replies
	t.Together(
		func() { stampedAt = countStamps(start("stamps", lab.Day, uncached)) },
		func() { busyBroken = busy(start("idle5", 5*minute, uncached, gateway.UnboundedDelays)) },
		func() { busyFixed = busy(start("idle5-fixed", 5*minute, uncached)) },
		func() { unluckyBroken = unlucky(start("idle10", 10*minute, cached, gateway.UnboundedDelays)) },
		func() { unluckyFixed = unlucky(start("idle10-fixed", 10*minute, cached)) },
		func() { cacheBroken = afterLogout(start("cache", lab.Day, cached, gateway.CacheIgnoresLogout)) },
		func() { cacheFixed = afterLogout(start("cache-fixed", lab.Day, cached)) },
	)

	s.Heading("Nine calls in ten minutes")
	s.Waited("throttle", "minutes at which activity was written", stampedAt, "[6]")

	s.Heading("A call and a logout at minute 2; a copy of the cookie at minutes 3 and 5")
	s.Waited("cache", "broken: the front door keeps its yes", cacheBroken, "200, 401 no_session")
	s.Waited("cache", "fixed: logout clears the cache", cacheFixed, "401 no_session, 401 no_session")

	s.Heading("Idle timeout 5 min; calls at minutes 1, 2, 3, 4 and 6")
	s.Waited("throttle", "broken: a busy user", busyBroken, "200, 200, 200, 200, 401 idle_timeout")
	s.Waited("throttle", "fixed: a busy user", busyFixed, "200, 200, 200, 200, 200")

	s.Heading("Idle timeout 10 min; calls at minutes 4.5, 6 and 10.5")
	s.Waited("precision", "broken: away for 4.5 min", unluckyBroken, "200, 200, 401 idle_timeout")
	s.Waited("precision", "fixed: away for 4.5 min", unluckyFixed, "200, 200, 200")
	return nil
}
