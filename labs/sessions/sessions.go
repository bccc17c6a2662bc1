// Package sessions is the course on keeping web sessions in Redis.
package sessions

import (
	"embed"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/labs/sessions/idle"
)

// Files holds the course's folder.
//
//go:embed *
var Files embed.FS

// Labs returns the course's compiled labs.
func Labs() course.Compiled {
	return course.Compiled{
		"sessions/idle": idle.Run,
	}
}
