// Package exercises holds the judges of the lifetime course. Each exercise's
// task, starter and solution are in the folder of its name, which starts with _
// so that the go command leaves it to the student's module.
package exercises

import "github.com/rehearse/rehearse/harness/judge"

// Why a session is refused.
const (
	allowed         = ""
	idleTimeout     = "idle_timeout"
	absoluteTimeout = "absolute_timeout"
	noSession       = "no_session"
)

// Judges returns the judges by the name of their exercise.
func Judges() map[string]judge.Judge {
	return map[string]judge.Judge{"vault": vault(), "policy": policy(), "order": order(), "cap": absoluteCap()}
}
