// Package lifetime is the course on how long a session lives, and what ends it.
package lifetime

import (
	"embed"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/labs/lifetime/anatomy"
	"github.com/rehearse/rehearse/labs/lifetime/ghost"
	"github.com/rehearse/rehearse/labs/lifetime/idle"
	"github.com/rehearse/rehearse/labs/lifetime/keepalive"
	"github.com/rehearse/rehearse/labs/lifetime/precision"
	"github.com/rehearse/rehearse/labs/lifetime/refusal"
	"github.com/rehearse/rehearse/labs/lifetime/replica"
	"github.com/rehearse/rehearse/labs/lifetime/rolling"
	"github.com/rehearse/rehearse/labs/lifetime/sockets"
	"github.com/rehearse/rehearse/labs/lifetime/trap"
)

// Files holds the course's folder.
//
//go:embed * exercises/_*
var Files embed.FS

// Labs returns the course's compiled labs.
func Labs() course.Compiled {
	return course.Compiled{
		"lifetime/anatomy":   anatomy.Run,
		"lifetime/replica":   replica.Run,
		"lifetime/rolling":   rolling.Run,
		"lifetime/ghost":     ghost.Run,
		"lifetime/trap":      trap.Run,
		"lifetime/idle":      idle.Run,
		"lifetime/keepalive": keepalive.Run,
		"lifetime/precision": precision.Run,
		"lifetime/sockets":   sockets.Run,
		"lifetime/refusal":   refusal.Run,
	}
}
