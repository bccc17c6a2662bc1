// Package sessions is the course on keeping web sessions in Redis.
package sessions

import (
	"embed"

	"github.com/rehearse/rehearse/harness/course"
	absolutecap "github.com/rehearse/rehearse/labs/sessions/absolute-cap"
	atomiccreate "github.com/rehearse/rehearse/labs/sessions/atomic-create"
	fieldexpiry "github.com/rehearse/rehearse/labs/sessions/field-expiry"
	fieldtraps "github.com/rehearse/rehearse/labs/sessions/field-traps"
	"github.com/rehearse/rehearse/labs/sessions/idle"
	"github.com/rehearse/rehearse/labs/sessions/logout"
	lostupdate "github.com/rehearse/rehearse/labs/sessions/lost-update"
	"github.com/rehearse/rehearse/labs/sessions/persistence"
	"github.com/rehearse/rehearse/labs/sessions/rotation"
	"github.com/rehearse/rehearse/labs/sessions/sliding"
	ttlrounding "github.com/rehearse/rehearse/labs/sessions/ttl-rounding"
	"github.com/rehearse/rehearse/labs/sessions/walkthrough"
)

// Files holds the course's folder.
//
//go:embed * exercises/_*
var Files embed.FS

// Labs returns the course's compiled labs.
func Labs() course.Compiled {
	return course.Compiled{
		"sessions/idle":          idle.Run,
		"sessions/sliding":       sliding.Run,
		"sessions/atomic-create": atomiccreate.Run,
		"sessions/rotation":      rotation.Run,
		"sessions/logout":        logout.Run,
		"sessions/field-expiry":  fieldexpiry.Run,
		"sessions/field-traps":   fieldtraps.Run,
		"sessions/lost-update":   lostupdate.Run,
		"sessions/absolute-cap":  absolutecap.Run,
		"sessions/persistence":   persistence.Run,
		"sessions/ttl-rounding":  ttlrounding.Run,
		"sessions/walkthrough":   walkthrough.Run,
	}
}
