// Package exercises holds the judges of the sessions course. Each exercise's
// task, starter and solution are in the folder of its name, which starts with _
// so that the go command leaves it to the student's module.
package exercises

import (
	"time"

	"github.com/rehearse/rehearse/harness/judge"
	"github.com/rehearse/rehearse/labs/internal/scenario"
)

// Judges returns the judges by the name of their exercise.
func Judges() map[string]judge.Judge {
	return map[string]judge.Judge{
		"create": create(), "ids": ids(), "touch": touch(), "keepalive": keepalive(),
		"resurrection": resurrection(), "rotation": rotation(), "logout": logout(), "sudo": sudo(),
	}
}

// drawIdle draws an idle timeout.
func drawIdle(d *judge.Draw) judge.Countdown {
	return judge.Countdown{Length: scenario.Duration(d, 20*time.Minute, 50*time.Minute), Setting: "idle"}
}

// stored draws a session and puts it in Redis, with most of idle run out.
func stored(d *judge.Draw, idle time.Duration) scenario.Session {
	s := scenario.Name(d)
	fields := s.Fields(map[string]string{"lastSeen": "1700000000000"})
	if d.Has(scenario.Bare) {
		delete(fields, "lastSeen")
	}
	s.Store(fields, idle)
	return s
}

// sessionAxes are the ways in which any stored session varies, and more.
func sessionAxes(more ...judge.Axis) []judge.Axis {
	return append([]judge.Axis{scenario.Names, scenario.Contents, scenario.TimeLeft, {scenario.Neighbours}}, more...)
}

var (
	missing = judge.Case{scenario.Missing}
	heavy   = []judge.Trait{scenario.Large, scenario.Crowded}
)
