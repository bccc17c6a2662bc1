package replay

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// wholeScan is a COUNT under which one call walks everything.
const wholeScan = "1000000000"

// planScan also walks the whole collection, since cursors and pages differ
// from server to server.
func planScan(c *conn, i int, sent *command.Command, args []string) plan {
	key := args[1:sent.Scan.Cursor]
	c.queue(args...)
	c.queue(slices.Concat(args[:sent.Scan.Cursor], []string{"0"}, args[sent.Scan.Cursor+1:], []string{"COUNT", wholeScan})...)
	c.queue(append([]string{sent.Scan.Size}, key...)...)
	if len(key) > 0 {
		c.queue("OBJECT", "ENCODING", key[0])
	}
	return plan{call: Call{Step: i}, count: 3 + len(key), gather: func(replies []reply.Value, call *Call) reply.Value {
		if len(replies[1].Items) == 2 {
			call.Whole, call.Size = replies[1].Items[1], replies[2]
		}
		call.Compact = len(key) > 0 && replies[3].Text != "hashtable" && replies[3].Text != "skiplist"
		return replies[0]
	}}
}

// planRanked also asks for the scores, which tell the ties.
func planRanked(c *conn, i int, args []string) plan {
	c.queue(args...)
	c.queue(append(slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.EqualFold(arg, "WITHATTRIBS") }), "WITHSCORES")...)
	return plan{call: Call{Step: i}, count: 2, gather: func(replies []reply.Value, call *Call) reply.Value {
		call.Whole = replies[1]
		return replies[0]
	}}
}
