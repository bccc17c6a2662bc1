// Package replay types a page's commands into a real server and returns what
// happened. It owns connections and time. Where Redis has a choice, it steers
// the server to the documented one, but it never judges.
package replay

import (
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// Observation is what happened at one step.
type Observation struct {
	Replies []reply.Value
	// Sent and Received are times since the page began. The server ran the
	// command between them.
	Sent, Received time.Duration
	DB             int
	*Details
}

// Details holds what few steps have. Steps that have none of it share one value.
type Details struct {
	// Outcome is set when the step got no ordinary reply, and Why explains it.
	Outcome Outcome
	Why     string
	// Needs is what the server lacks for an unmet @require.
	Needs string

	// Fresh is true when the step ran on a new, empty server.
	Fresh bool
	// Args are the arguments as sent, where captured values changed them.
	Args []string
	// Calls has one entry for each reply, or for EXEC each item of it, unless
	// there is nothing to say of any.
	Calls []Call
	// Late counts the last Replies that arrived while other steps ran.
	Late int
	// Steered says how the server was made to follow the page.
	Steered string

	// Moved is how far deadlines were brought forward before the step, and
	// TimedOut how far after it, to end a blocking command's wait.
	Moved, TimedOut time.Duration
	// Expired are the targets made to expire before the step, as the page shows.
	Expired []command.Target
}

// Outcome is how a step ended, other than with replies.
type Outcome uint8

// The outcomes.
const (
	Replied   Outcome = iota
	Skipped           // the author said so
	Refused           // not sent: unsafe, or not a whole command
	Forever           // it would block for ever
	Broken            // the server or the connection failed
	Abandoned         // not tried, because an earlier step broke
)

// Call is the evidence for one run of a command whose reply Redis chooses.
type Call struct {
	// Step is the index of the command's own step.
	Step int
	// Queued is true when the command only joined a transaction.
	Queued bool

	// Found holds the answer to looking up each member that the page shows picked.
	Found map[string]reply.Value
	// Guessed is true when the page does not show the choice, so we made one.
	Guessed bool

	// Whole is a scan's every match, or a ranking with its scores. Size is the collection's.
	Whole, Size reply.Value
	// Compact collections are always scanned in one go.
	Compact bool

	// Unsteerable is why Redis could not have generated the documented id.
	Unsteerable string
}

var noDetails = &Details{}

// details returns the observation's own Details, for writing.
func (o *Observation) details() *Details {
	if o.Details == noDetails {
		o.Details = &Details{}
	}
	return o.Details
}

func (o *Observation) end(outcome Outcome, why string) {
	o.details().Outcome, o.details().Why = outcome, why
}
