package match

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

// settleDoubtfulReply decides on text that may be a reply or a remark, and that
// is not the true reply. It is false if the text is a reply, and so a false one.
func (j *judge) settleDoubtfulReply() bool {
	step, check := j.step, j.check
	switch likeness := likenessOf(step, j.seen.Replies); {
	case likeness == unlike:
		check.Status, check.Want = result.Ran, ""
	case likeness == alike && step.Certainty == transcript.Stated && !j.mayShowNewValue():
		return false
	default:
		check.Excuse(result.Excuse{Category: result.Unread, Reason: "this may be a remark; if it is meant as the reply, it is false"})
		check.Hint = "put a reply on the line under its command, as redis-cli prints it, and a remark after a #"
	}
	return true
}

// mayShowNewValue reports whether a remark on a write shows data where the reply is a count or OK.
func (c *current) mayShowNewValue() bool {
	if !c.step.Inline || !c.step.Command.Writes || len(c.calls) != 1 || c.calls[0].Got.Kind != reply.Integer && !c.calls[0].Got.IsStatus("OK") {
		return false
	}
	shown := c.step.Want[0]
	return shown.Kind == reply.Bulk || shown.IsAggregate() || strings.IndexAny(shown.Text, "[{") == 0
}

// likeness is how much some text looks like an attempt at a real reply.
type likeness uint8

const (
	unlike likeness = iota
	near
	alike
)

func likenessOf(step *transcript.Step, replies []reply.Value) likeness {
	shown := step.Want[0]
	if shown.Kind != reply.Status || len(step.Want) > 1 || len(replies) != 1 || reply.Recognize(shown.Text) > reply.Unshaped {
		return alike
	}
	got, words := replies[0], strings.FieldsFunc(shown.Text, func(r rune) bool { return strings.ContainsRune(" ,[]{}\"'，、", r) })
	if len(words) == 0 || shown.Text[0] == '[' {
		return alike
	}
	_, notNumber := strconv.ParseFloat(words[0], 64)
	switch {
	case got.IsStatus("OK") && (notNumber != nil || step.Certainty == transcript.Possible): // a number may count the steps
		return unlike
	case got.IsAggregate() && notNumber == nil && step.Certainty == transcript.Possible && len(got.Items) > 1: // it may count the items
		return unlike
	case got.IsAggregate() && notNumber != nil:
		if slices.ContainsFunc(got.Items, func(item reply.Value) bool { return slices.Contains(words, item.Text) }) || len(words) == 1 || strings.Contains(shown.Text, ", ") && shown.Text[0] >= 'a' {
			return near
		}
		return unlike
	case got.Kind == reply.Integer && notNumber != nil:
		if slices.Contains([]string{"true", "false", "nil", "null", "none"}, strings.ToLower(shown.Text)) {
			return near
		}
		return unlike
	}
	return alike
}
