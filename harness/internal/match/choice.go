package match

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

var scores = &command.Shape{Rule: command.Scores}

// fitsPick checks a random pick against the collection. The real reply gives
// the kind and the number of members.
func (j *judge) fitsPick(want *reply.Value, c *call) bool {
	if c.got.Kind == reply.Error || c.got.Kind == reply.Nil || want.Kind == reply.Placeholder || c.Found == nil {
		return j.fits(want, c.got, nil)
	}
	groups := [][]reply.Value{{*want}}
	if c.got.IsAggregate() {
		size, ok := 1, sameAggregate(want, c.got)
		nested := len(c.got.Items) > 0 && c.got.Items[0].IsAggregate() // RESP3 wraps each pair
		if len(c.args) > 3 && !nested {
			size = 2
		}
		if !ok {
			return false
		}
		if groups, ok = groupsOf(want, size, len(c.got.Items)); !ok {
			return j.reject(fmt.Sprintf("the reply has %d items, whichever are picked", len(c.got.Items)))
		}
		for i := 0; nested && i < len(groups); i++ {
			if groups[i] = groups[i][0].Items; len(groups[i]) != 2 {
				return false
			}
		}
	}
	mayRepeat, picked := len(c.args) > 2 && strings.HasPrefix(c.args[2], "-"), map[string]bool{}
	for _, group := range groups {
		member, found := group[0], c.Found[group[0].Text]
		switch {
		case member.Kind == reply.Placeholder:
		case !member.IsText():
			return false
		case found.Kind == reply.Nil || found.Kind == reply.Integer && found.Text == "0":
			return j.reject(reply.Quote(member.Text) + " is not there to be picked")
		case picked[member.Text] && !mayRepeat:
			return j.reject(reply.Quote(member.Text) + " is picked twice, which only a negative count allows")
		case len(group) == 2 && !j.fits(&group[1], &found, scores):
			return j.reject(fmt.Sprintf("%s has the value %s", reply.Quote(member.Text), reply.Format(reply.Terminal, found)))
		}
		picked[member.Text] = true
	}
	return true
}

// fitsRanking compares a ranking in order, but each run of equal scores in any.
func (j *judge) fitsRanking(want *reply.Value, c *call) bool {
	scored, got := c.Whole.Items, c.got.Items
	if len(scored) == 0 || len(got) == 0 || len(got)%(len(scored)/2) != 0 || len(want.Items) != len(got) || !sameAggregate(want, c.got) || slices.ContainsFunc(want.Items, isElision) {
		return j.fits(want, c.got, scores)
	}
	size := len(got) / (len(scored) / 2)
	grouped := func(items []reply.Value) *reply.Value {
		list := reply.List()
		for group := range slices.Chunk(items, size) {
			list.Items = append(list.Items, reply.List(group...))
		}
		return &list
	}
	for from, to := 0, 1; 2*from < len(scored); to++ {
		if 2*to < len(scored) && scored[2*to+1].Text == scored[2*from+1].Text {
			continue
		}
		if !j.unordered(grouped(want.Items[from*size:to*size]), grouped(got[from*size:to*size]), 1, &command.Shape{Item: scores}) {
			return false
		}
		from = to
	}
	return true
}

// walk is a scan in progress.
type walk struct {
	cursor string
	// owed are the elements that have been there all along and are not yet shown.
	owed map[string]bool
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

type namedWalk struct {
	name string
	walk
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
