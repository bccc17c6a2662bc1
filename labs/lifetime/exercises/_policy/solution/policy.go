package main

import "time"

// evaluate returns why a session has ended, or "" if it has not.
func evaluate(createdAt, lastActivity, now time.Time, idle, absolute time.Duration) string {
	switch {
	case absolute > 0 && now.Sub(createdAt) > absolute:
		return "absolute_timeout"
	case idle > 0 && now.Sub(lastActivity) > idle:
		return "idle_timeout"
	}
	return ""
}
