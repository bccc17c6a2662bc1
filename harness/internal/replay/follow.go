package replay

import (
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// follow keeps track of what an answered command changed.
func (p *player) follow(c *conn, i int, args []string) {
	step, replies := &p.steps[i], p.seen[i].Replies
	if len(replies) == 0 {
		return
	}
	last := replies[len(replies)-1]
	if step.Command.Scope >= command.LeavesTrace && !IsUnknownCommand(last) {
		p.dirty = true
	}
	if p.Bind != nil && namesValues(step) {
		for name, value := range p.Bind(step, replies) {
			if p.names == nil {
				p.names = map[string]string{}
			}
			p.names[name] = value
		}
	}
	if last.Kind != reply.Error && !last.IsStatus("QUEUED") {
		p.changeState(c, step, args)
	}
	if step.Launch != nil && step.Launch.Once && !c.listening {
		p.drop(c)
	}
}

func (p *player) changeState(c *conn, step *transcript.Step, args []string) {
	switch step.Command.Name {
	case "SELECT":
		c.db, _ = strconv.Atoi(args[1])
	case "HELLO":
		c.resp3 = len(args) > 1 && args[1] == "3" || len(args) == 1 && c.resp3
	case "RESET":
		c.db, c.resp3, c.inMulti, c.queued, c.listening, c.subscribed = 0, false, false, nil, false, false
		if p.server.Borrowed() { // it also logged out, of a password that is not the page's
			p.drop(c)
		}
	case "MONITOR":
		c.listening, c.subscribed = true, true
	case "CLIENT PAUSE":
		p.pausedBy = step.Line
	case "QUIT":
		p.drop(c)
	}
}

// IsUnknownCommand reports whether v says that the server lacks the command.
func IsUnknownCommand(v reply.Value) bool {
	return v.Kind == reply.Error && (strings.HasPrefix(v.Text, "ERR unknown command") ||
		strings.HasPrefix(v.Text, "ERR unknown subcommand") || strings.HasPrefix(v.Text, "ERR Unknown subcommand"))
}
