package match

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// walk is a scan in progress.
type walk struct {
	cursor string
	// owed are the elements that have been there all along and are not yet shown.
	owed map[string]bool
}

type namedWalk struct {
	name string
	walk
}

func walkName(c *call) string {
	name := slices.Clone(c.args[:c.command.Scan.Cursor])
	name[0] = c.command.Name
	for _, filter := range []string{"MATCH", "TYPE"} {
		if at := command.IndexOf(c.args, c.command.Scan.Cursor+1, filter); at > 0 && at+1 < len(c.args) {
			name = append(name, c.args[at+1])
		}
	}
	return strconv.Itoa(c.db) + strings.Join(name, "\x00")
}

func scanSize(c *call) int {
	if c.command.Scan.Pairs && command.IndexOf(c.args, c.command.Scan.Cursor+1, "NOVALUES") < 0 {
		return 2
	}
	return 1
}

// owedBefore returns what this page and the later ones of its walk must show
// between them; nil if the page does not show the walk from its start.
func (j *judge) owedBefore(c *call) map[string]bool {
	cursor, w := c.args[c.command.Scan.Cursor], j.walks[walkName(c)]
	if cursor != "0" && w.cursor != cursor {
		return nil
	}
	owed := map[string]bool{}
	for element := range slices.Chunk(c.Whole.Items, scanSize(c)) {
		if cursor == "0" || w.owed[element[0].Text] {
			owed[element[0].Text] = true
		}
	}
	return owed
}

// endsAtOnce reports whether any server would finish this scan in one call.
func endsAtOnce(c *call) bool {
	count := int64(10) // Redis's default
	if at := command.IndexOf(c.args, c.command.Scan.Cursor+1, "COUNT"); at > 0 && at+1 < len(c.args) {
		count, _ = strconv.ParseInt(c.args[at+1], 10, 64)
	}
	size, _ := c.Size.AsInt()
	return c.args[c.command.Scan.Cursor] == "0" && (c.Compact || size*int64(scanSize(c)) < count)
}

// fitsScan checks one page against the whole collection, and the last page of a
// walk for completeness.
func (j *judge) fitsScan(want *reply.Value, c *call) bool {
	if len(c.got.Items) != 2 || !c.Whole.IsAggregate() || want.Kind == reply.Placeholder {
		return j.fits(want, c.got, nil)
	}
	parts := slices.DeleteFunc(slices.Clone(want.Items), isElision)
	if len(parts) != 2 || parts[1].Kind != reply.Array && parts[1].Kind != reply.Placeholder {
		return false
	}
	cursor, page := parts[0], parts[1]
	if _, err := strconv.ParseUint(cursor.Text, 10, 64); cursor.Kind == reply.Placeholder || page.Kind == reply.Placeholder {
		return j.fits(&cursor, &c.got.Items[0], nil) && (page.Kind == reply.Placeholder || j.isPartOf(page, c))
	} else if err != nil || !cursor.IsText() || len(cursor.Text) > 1 && cursor.Text[0] == '0' {
		return false
	}
	if cursor.Text != "0" && endsAtOnce(c) {
		return j.reject("a collection this small is scanned in one call, which returns the cursor 0")
	}
	if !j.isPartOf(page, c) {
		return false
	}
	owed := j.owedBefore(c)
	for element := range slices.Chunk(page.Items, scanSize(c)) {
		delete(owed, element[0].Text)
	}
	if reply.Contains(want.Items, reply.Elision) || reply.Contains(page.Items, reply.Placeholder) {
		owed = nil
	}
	for element := range slices.Chunk(c.Whole.Items, scanSize(c)) {
		if cursor.Text == "0" && owed[element[0].Text] {
			return j.reject("the walk ends without ever returning " + reply.Quote(element[0].Text))
		}
	}
	j.trialWalks = append(j.trialWalks, namedWalk{walkName(c), walk{cursor.Text, owed}})
	return true
}

func (j *judge) isPartOf(page reply.Value, c *call) bool {
	size := scanSize(c)
	if !slices.ContainsFunc(page.Items, isElision) && len(page.Items)%size != 0 {
		return false
	}
	page.Items = append(slices.Clone(page.Items), reply.Value{Kind: reply.Elision})
	shape := &command.Shape{}
	if c.command.Group == "sorted-set" {
		shape.Item = scores
	}
	return j.unordered(&page, &c.Whole, size, shape) || j.reject("the page holds something that the scan cannot return")
}

// scanFix returns a legal page in place of a wrong one. The real reply will
// not do past the first, since it answers a cursor from another server.
func (j *judge) scanFix(want *reply.Value, c *call) reply.Value {
	if len(c.got.Items) != 2 || endsAtOnce(c) {
		return *c.got
	}
	shown, cursor := map[string]bool{}, "0"
	if want != nil && len(want.Items) == 2 {
		if _, err := strconv.ParseUint(want.Items[0].Text, 10, 64); err == nil {
			cursor = want.Items[0].Text
		}
		for _, item := range want.Items[1].Items {
			shown[item.Text] = true
		}
	}
	owed, page := j.owedBefore(c), reply.List()
	for element := range slices.Chunk(c.Whole.Items, scanSize(c)) {
		if shown[element[0].Text] || cursor == "0" && owed[element[0].Text] {
			page.Items = append(page.Items, element...)
		}
	}
	return reply.List(reply.String(cursor), page)
}
