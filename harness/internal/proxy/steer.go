package proxy

import (
	"slices"

	"github.com/rehearse/rehearse/harness/internal/reply"
)

// DB is the connection's database before the step.
func (s *Step) DB() int { return s.session.db }

// RESP3 reports whether the connection speaks that protocol.
func (s *Step) RESP3() bool { return s.session.resp3 }

// Ask runs commands on the step's connection, and keeps their replies from the
// program. The first use drops the step's transaction, if it is one.
func (s *Step) Ask(commands ...[]string) ([]reply.Value, error) {
	defer s.session.unsent.Truncate(s.session.unsent.Len())
	sent := commands
	if len(s.Commands) > 1 && !s.dropped {
		sent, s.dropped = slices.Concat([][]string{{"DISCARD"}}, commands), true
	}
	replies, err := s.session.upstream.Pipeline(sent)
	if err != nil {
		return make([]reply.Value, len(commands)), err
	}
	return replies[len(sent)-len(commands):], nil
}

// Answer gives the program this reply, in place of Run.
func (s *Step) Answer(v reply.Value) { s.session.unsent.Write(reply.AppendValue(nil, v, s.RESP3())) }
