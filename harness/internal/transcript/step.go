// Package transcript reads redis-cli sessions out of a document's blocks:
// prompts, arguments, documented replies and directives.
package transcript

import (
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/require"
	"github.com/rehearse/rehearse/harness/result"
)

// The limits on a page, far above any real one.
const (
	MaxCommandLength = 16 << 20
	MaxRepeat        = 100_000
	// MaxCommands counts repeats and included files too.
	MaxCommands = 2_000_000
	MaxWait     = 10 * time.Minute
)

// Page is every step of one document, in order.
type Page struct {
	Steps []Step
	// Strict means that no time passes between steps except where the page says so.
	Strict bool
	// Prompt is the first plain prompt on the page, with its space.
	Prompt string
	// Setups are not among the steps, unless WithSetups adds them.
	Setups []Setup
	// LeftAlone lists the commands that are no example to replay.
	LeftAlone []result.Omission
}

// Action is what a step asks for.
type Action uint8

// The actions.
const (
	Send   Action = iota
	Listen        // no command: the step shows what arrived on its connection
	Quit          // redis-cli exits
	Local         // redis-cli answers by itself, as for "clear"
	Unread        // the line may be a command or a reply, and cannot be read as one
)

// Certainty is how surely the text taken for a step's reply is one.
type Certainty uint8

// The certainties, from most to least.
const (
	Sure Certainty = iota
	// Stated text is the reply if the command answers with such text, and else a remark.
	Stated
	// Possible text is the reply if it is true. If not, nobody can tell.
	Possible
)

// Server is what a prompt says of the server behind it.
type Server struct {
	// Node is the address or name of a server other than the page's own.
	Node string
	// Product is "valkey", "dragonfly" or the like; empty for Redis.
	Product string
}

// Step is one command with the reply that the page shows for it.
type Step struct {
	Line int
	// Text is the command as written, without prompt or remark.
	Text    string
	Args    []string
	Command *command.Command
	// Want is the documented reply, or replies; nil if none is shown.
	Want   []reply.Value
	Action Action
	Style  reply.Style
	// Group counts the blocks of the page, from 0, and Section its headings.
	Group, Section int32
	// Conn names the connection.
	Conn   string
	Server *Server

	// Block holds the reply, whose lines are Shown. A new reply would follow
	// End. A hidden step has no Block.
	Block  *document.Block
	End    *document.Line
	Shown  []document.Line
	Indent string

	*Extras
}

// Extras holds what few steps have. Steps that have none of it share one value.
type Extras struct {
	// Repeat is how often the command is sent, if more than once.
	Repeat int
	// Unreadable is why the documented reply, or an Unread line, cannot be read.
	Unreadable string
	Certainty  Certainty
	// Inline means that the reply shares its lines with a command, a label or a comment mark.
	Inline bool
	// Invalid means that redis-cli rejects the line's quoting.
	Invalid bool
	// Unrunnable is why the command cannot be sent as written.
	Unrunnable result.Excuse
	// Filtered is why the output shown is not the command's own.
	Filtered result.Excuse
	// Redirected means that the shell takes the reply, so none belongs on the page.
	Redirected bool
	// ShowsBlocked means that a note under the command says that it blocks.
	ShowsBlocked bool
	// Promptless marks a bare command, and Optional one of a Setup.
	Promptless, Optional bool

	// Launch is set when a new redis-cli starts with this step.
	Launch *Launch
	// DB is the database that the prompt shows, if it shows one.
	DB *int
	// Subscribed is true when the prompt says so.
	Subscribed bool

	// Before the step: Wait passes on the real clock, Pause is stated by a
	// comment, and MayPause is hinted at.
	Wait, Pause, MayPause time.Duration
	Fresh                 bool
	// AfterProgram means that the page runs a program of its own before the step,
	// and Continues that the words above its block say that it goes on from the last.
	AfterProgram, Continues bool
	// AfterDots is a line above, in the same block, whose dots may stand for commands.
	AfterDots int
	Skip      string
	Requires  []require.Requirement
	Claim     string
}

// Launch is how redis-cli was started.
type Launch struct {
	DB       int
	RESP3    bool
	User     string
	Password string
	// Once is true for a one-liner, whose connection ends with it.
	Once bool
}

var noExtras = &Extras{}

// Hidden reports whether the step is set-up that the reader does not see.
func (s *Step) Hidden() bool { return s.Block == nil }

// extras returns the step's own Extras, for writing.
func (s *Step) extras() *Extras {
	if s.Extras == noExtras {
		s.Extras = &Extras{}
	}
	return s.Extras
}

// Plain reports whether the step is nothing but a command and its reply.
func (s *Step) Plain() bool { return s.Extras == noExtras && s.Action == Send }

// Times is how often the command is sent.
func (s *Step) Times() int { return max(1, s.Repeat) }

// Lines returns the documented reply without the block's indentation.
func (s *Step) Lines() []string { return s.appendLines(make([]string, 0, len(s.Shown))) }

func (s *Step) appendLines(lines []string) []string {
	for _, l := range s.Shown {
		lines = append(lines, strings.TrimPrefix(l.Text, s.Indent))
	}
	return lines
}

// Documented returns the documented reply as the page spells it.
func (s *Step) Documented() string {
	if len(s.Shown) == 1 {
		return strings.TrimPrefix(s.Shown[0].Text, s.Indent)
	}
	var text strings.Builder
	size := 0
	for i := range s.Shown {
		size += len(s.Shown[i].Text) + 1
	}
	text.Grow(size)
	for i := range s.Shown {
		if i > 0 {
			text.WriteByte('\n')
		}
		text.WriteString(strings.TrimPrefix(s.Shown[i].Text, s.Indent))
	}
	return text.String()
}

// PrintStyle is how redis-cli prints this step's replies.
func (s *Step) PrintStyle() reply.Style {
	if s.Command.PrintsRaw && s.Style == reply.Terminal {
		return reply.Raw
	}
	return s.Style
}
