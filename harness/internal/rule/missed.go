package rule

import (
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// ChangesServer reports whether a step that did not run could have changed later
// replies, other than through the keys that it names.
func ChangesServer(step *transcript.Step, meant *command.Command) bool {
	switch meant.Name {
	case "SAVE", "BGSAVE", "BGREWRITEAOF", "BACKUP", "CONFIG REWRITE", "ACL SAVE", "AUTH", "EVAL":
		return false
	case "SELECT", "HELLO", "MULTI", "WATCH":
		return true
	}
	return step.Unrunnable.Reason != "" && meant.Writes || // its keys may be any
		meant != command.Unknown && meant.Provider == "" && meant.Scope >= command.LeavesTrace && meant.Group != "cluster"
}

// LeavesKeyAlive reports whether a command changes a hash's fields, and never whether the key exists.
func LeavesKeyAlive(c *command.Command) bool { return c.Fields != nil && c.NeedsKey }

// Reaches reports whether a missed change to the server could show in a later
// step. mistaken is true if the change was a fault of the page, and unwritten if
// the step reads keys that the page has not written.
func Reaches(change, step *transcript.Step, mistaken, unwritten bool) bool {
	missed, c := change.Command, step.Command
	sameTopic := topicOf(missed) == topicOf(c) && missed != command.Unknown
	switch {
	case missed.Group == "scripting" || mistaken:
		return sameTopic
	case missed.Name == "SHUTDOWN", missed.Scope == command.OwnConnection:
		return true
	case c.ReadOnly && unwritten: // it may have brought data
		return change.Unrunnable.Reason != "" || missed.Name != "CONFIG SET" && missed.Outside != nil
	case missed.Scope != command.ServerWide || missed == command.Unknown:
		return false
	}
	describesServer := c.Group == "server" || c.Group == "pubsub" || step.Action == transcript.Listen || topicOf(c) == "OBJECT"
	return sameTopic || describesServer || reply.Contains(step.Want, reply.Error)
}

// topicOf is a command's first word, or that of the one whose work it uses.
func topicOf(c *command.Command) string {
	switch word, _, _ := strings.Cut(c.Name, " "); word {
	case "FCALL", "FCALL_RO":
		return "FUNCTION"
	case "EVALSHA", "EVALSHA_RO":
		return "SCRIPT"
	case "AUTH":
		return "ACL"
	default:
		return word
	}
}

// FeedsIndex reports whether a command can write a document that an index follows.
func FeedsIndex(c *command.Command) bool {
	return c.MayWrite() && (c.Group == "hash" || c.Module == "rejson" || c.RunsScript || c.Name == "FT.ADD")
}
