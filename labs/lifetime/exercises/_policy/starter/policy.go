package main

import "time"

// evaluate returns why a session has ended, or "" if it has not.
func evaluate(createdAt, lastActivity, now time.Time, idle, absolute time.Duration) string {
	// TODO: return "absolute_timeout" or "idle_timeout" when a limit is passed.
	return ""
}
