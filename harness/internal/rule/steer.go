package rule

import (
	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/state"
)

// Wire is a rule's way to the server. Each method first waits for every earlier step.
type Wire interface {
	// Ask sends commands on the step's own connection.
	Ask(commands ...[]string) ([]reply.Value, error)
	// Aside sends them on one that the page does not see, in the step's database.
	Aside(commands ...[]string) ([]reply.Value, error)
	// Limit cuts each target's lifetime to what limit returns for it, and reports
	// what is left. Zero ends it.
	Limit(targets []command.Target, limit func(target int) (ms int64)) ([]observe.Lifetime, error)
	// OwnClients returns the ids of the connections that are ours, and not the page's.
	OwnClients() ([]string, error)
	// State is the model as it is just before the step.
	State() (*state.Model, error)
}

// Request is a command, with the reply that the page shows for it or nil.
type Request struct {
	Command *command.Command
	Args    []string
	Want    *reply.Value
}

// Turn is a step that is about to be sent.
type Turn struct {
	Wire
	Request
	// Runs is what will run now: the request, none if it is only queued, or a whole transaction.
	Runs           []Request
	Run            *observe.Run
	At, DB         int
	InMulti, RESP3 bool
}

func (t *Turn) note() *observe.Details { return t.Run.Seen[t.At].Note() }

// Plan is how one run of a command goes over the wire. To learn whether a
// documented choice was legal, it may take several commands. The zero value
// sends the command as written.
type Plan struct {
	Commands [][]string
	// Gather turns their replies into the step's, and the evidence to judge it by.
	Gather func(replies []reply.Value) (got reply.Value, evidence any)
	// Guessed is true when the page does not show the choice, so we made one.
	Guessed bool
}

// Before brings the server to where the page is, ahead of a step.
func (s *Set) Before(t *Turn) error {
	for _, w := range s.watchers {
		if err := w.Before(t); err != nil {
			return err
		}
	}
	return nil
}

// Plan says how one run of the step's command goes over the wire.
func (s *Set) Plan(t *Turn) (Plan, error) {
	if !t.Command.Accepts(len(t.Args)) {
		return Plan{}, nil
	}
	return s.byFamily[t.Command.Family].Plan(t)
}

// After looks up what a step that has been sent did, where its reply does not tell.
func (s *Set) After(t *Turn) error {
	for _, w := range s.watchers {
		if err := w.After(t); err != nil {
			return err
		}
	}
	return nil
}
