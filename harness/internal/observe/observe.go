// Package observe is the record of what a server did at each step of a page. It
// is data, and does no I/O.
package observe

import (
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

// Run is a page's steps, each with what was seen there.
type Run struct {
	Steps []transcript.Step
	Seen  []Observation
	// Strict means that no time passes between steps except where the page says so.
	Strict bool
	Server result.Server
}

// NewRun returns a run in which nothing has been seen yet.
func NewRun(page *transcript.Page, server result.Server) *Run {
	run := &Run{Steps: page.Steps, Seen: make([]Observation, len(page.Steps)), Strict: page.Strict, Server: server}
	for i := range run.Seen {
		run.Seen[i].Details = noDetails
	}
	return run
}

// Add appends a step, and returns its index.
func (r *Run) Add(step transcript.Step) int {
	r.Steps, r.Seen = append(r.Steps, step), append(r.Seen, Observation{Details: noDetails})
	return len(r.Steps) - 1
}

// Args returns a step's arguments as they were sent.
func (r *Run) Args(step int) []string {
	if sent := r.Seen[step].Args; sent != nil {
		return sent
	}
	return r.Steps[step].Args
}

// Observation is what happened at one step.
type Observation struct {
	Replies []reply.Value
	// Sent and Received are times since the page began. The server ran the
	// command between them.
	Sent, Received time.Duration
	// DB and InMulti are the connection's state before the step.
	DB      int32
	InMulti bool
	*Details
}

// Details holds what few steps have. Steps that have none of it share one value.
type Details struct {
	// Outcome is set when the step got no ordinary reply, and Why explains it.
	Outcome Outcome
	Why     result.Excuse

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

	// Waited is how long the replay slept before the step, and Moved how far it
	// brought every deadline forward.
	Waited, Moved time.Duration
	// Before are the lifetimes that steering left ahead of the step. After are
	// those looked up once it had run, where its reply does not tell them.
	Before, After []Lifetime
}

// Outcome is how a step ended, other than with replies.
type Outcome uint8

// The outcomes.
const (
	Replied   Outcome = iota
	Skipped           // the author said so
	Refused           // not sent: unsafe, or not a whole command
	Withheld          // not sent, since the page shows another kind of server refusing it
	Forever           // it would block for ever
	Broken            // the server or the connection failed
	Abandoned         // not tried, because an earlier step broke
)

// Call is one run of a command that a rule steered, or that joined a transaction.
type Call struct {
	// Step is the index of the command's own step.
	Step   int
	Queued bool
	// Guessed is true when the page does not show the server's choice, so we made one.
	Guessed bool
	// Evidence is what the command's rule asked of the server, to judge by.
	Evidence any
}

// Lifetime is what a key or field has left on the server.
type Lifetime struct {
	DB     int
	Target command.Target
	// LeftMS is as PTTL gives it: Lasting, Missing, or milliseconds.
	LeftMS int64
	// Ended is true when the target was made to expire.
	Ended bool
}

// The special values of LeftMS.
const (
	Lasting = -1
	Missing = -2
)

var noDetails = &Details{}

// Note returns the observation's own Details, for writing.
func (o *Observation) Note() *Details {
	if o.Details == noDetails {
		o.Details = &Details{}
	}
	return o.Details
}

// End records that the step got no ordinary reply.
func (o *Observation) End(outcome Outcome, why result.Excuse) {
	o.Note().Outcome, o.Note().Why = outcome, why
}
