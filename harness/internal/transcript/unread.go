package transcript

import (
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/result"
)

// noteUnread keeps a line that may be a command or a reply, to be reported once
// the step above it is added. The items of one list are reported together.
func (r *reader) noteUnread(l document.Line, why string) {
	text := strings.TrimSpace(l.Text)
	if last := len(r.unread) - 1; last >= 0 && l.Number == r.lastUnread+1 && (reply.IsItem(text) || r.unread[last].Args != nil && isShaped(text)) {
		r.lastUnread = l.Number
		return
	}
	r.unread, r.lastUnread = append(r.unread, Step{
		Line: l.Number, Text: text, Command: command.Unknown, Action: Unread, End: &l, Extras: &Extras{Unreadable: why},
	}), l.Number
}

// noteUnreadCommand is noteUnread for a line whose keys it leaves in doubt.
func (r *reader) noteUnreadCommand(l document.Line, typed, why string) {
	r.noteUnread(l, why)
	step := &r.unread[len(r.unread)-1]
	step.Args = splitLine(typed, splitRules{remarks: true}).args
	step.Command = command.Lookup(step.Args)
}

// addUnread adds the unread lines of a block as steps.
func (r *reader) addUnread(block *document.Block) error {
	unread := r.unread
	r.unread = nil
	for _, step := range unread {
		step.Block, step.Conn, step.Server, step.Group, step.Section = block, r.connName, ownServer, r.group, r.sectionAt(step.Line)
		if err := r.append(step); err != nil {
			return err
		}
	}
	return nil
}

// leaveAlone records commands that are not replayed, and why.
func (r *reader) leaveAlone(line, commands int, why string) {
	left := r.page.LeftAlone
	if last := len(left) - 1; last >= 0 && left[last].Reason == why && left[last].Line+left[last].Commands == line {
		left[last].Commands += commands
		return
	}
	r.page.LeftAlone = append(left, result.Omission{Line: line, Commands: commands, Reason: why})
}
