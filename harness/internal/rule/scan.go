package rule

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/compare"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/state"
)

// scans is the rule for SCAN and its kin. Cursors and pages differ from server to
// server, so each page is held against the whole collection.
type scans struct {
	walks map[string]walk
}

// collection is a scan's every match.
type collection struct {
	elements reply.Value
	size     int64
	// compact collections are always scanned in one go.
	compact bool
}

// walk is a scan in progress.
type walk struct {
	cursor string
	// owed are the elements that have been there all along and are not yet shown.
	owed map[string]bool
}

// wholeScan is a COUNT under which one call walks everything.
const wholeScan = "1000000000"

func (*scans) Plan(t *Turn) (Plan, error) {
	scan, args := t.Command.Scan, t.Args
	key := args[1:scan.Cursor]
	whole := slices.Concat(args[:scan.Cursor], []string{"0"}, args[scan.Cursor+1:], []string{"COUNT", wholeScan})
	commands := [][]string{args, whole, append([]string{scan.Size}, key...)}
	if len(key) > 0 {
		commands = append(commands, []string{"OBJECT", "ENCODING", key[0]})
	}
	return Plan{Commands: commands, Gather: func(replies []reply.Value) (reply.Value, any) {
		if len(replies[0].Items) != 2 || len(replies[1].Items) != 2 {
			return replies[0], nil
		}
		size, _ := replies[2].AsInt()
		return replies[0], collection{replies[1].Items[1], size, len(key) > 0 && replies[3].Text != "hashtable" && replies[3].Text != "skiplist"}
	}}, nil
}

// scanOption returns the value of MATCH, TYPE or COUNT.
func scanOption(c *state.Call, name string) (string, bool) {
	if at := command.IndexOf(c.Args, c.Command.Scan.Cursor+1, name); at > 0 && at+1 < len(c.Args) {
		return c.Args[at+1], true
	}
	return "", false
}

func walkName(c *state.Call) string {
	match, _ := scanOption(c, "MATCH")
	kind, _ := scanOption(c, "TYPE")
	return strings.Join(slices.Concat([]string{strconv.Itoa(c.DB), c.Command.Name, match, kind}, c.Args[1:c.Command.Scan.Cursor]), "\x00")
}

// elementSize is how many items each element of a page has.
func elementSize(c *state.Call) int {
	if c.Command.Scan.Pairs && command.IndexOf(c.Args, c.Command.Scan.Cursor+1, "NOVALUES") < 0 {
		return 2
	}
	return 1
}

// owedBefore returns what this page and the later ones of its walk must show
// between them; nil if the page does not show the walk from its start.
func (s *scans) owedBefore(c *state.Call, whole collection) map[string]bool {
	cursor, w := c.Args[c.Command.Scan.Cursor], s.walks[walkName(c)]
	if cursor != "0" && w.cursor != cursor {
		return nil
	}
	owed := map[string]bool{}
	for element := range slices.Chunk(whole.elements.Items, elementSize(c)) {
		if cursor == "0" || w.owed[element[0].Text] {
			owed[element[0].Text] = true
		}
	}
	return owed
}

// endsAtOnce reports whether any server would finish this scan in one call.
func endsAtOnce(c *state.Call, whole collection) bool {
	count := int64(10) // Redis's default
	if text, given := scanOption(c, "COUNT"); given {
		count, _ = strconv.ParseInt(text, 10, 64)
	}
	return c.Args[c.Command.Scan.Cursor] == "0" && (whole.compact || whole.size*int64(elementSize(c)) < count)
}

func (s *scans) Fits(t *Trial, want *reply.Value, c *state.Call) bool {
	whole, walked := c.Evidence.(collection)
	if !walked || want.Kind == reply.Placeholder {
		return t.Fits(want, c.Got, nil)
	}
	parts := slices.DeleteFunc(slices.Clone(want.Items), compare.IsElision)
	if len(parts) != 2 || parts[1].Kind != reply.Array && parts[1].Kind != reply.Placeholder {
		return false
	}
	cursor, page := parts[0], parts[1]
	switch {
	case cursor.Kind == reply.Placeholder || page.Kind == reply.Placeholder:
		return t.Fits(&cursor, &c.Got.Items[0], nil) && (page.Kind == reply.Placeholder || isPartOf(t, page, c, whole))
	case !isCursor(cursor):
		return false
	case cursor.Text != "0" && endsAtOnce(c, whole):
		return t.Reject("a collection this small is scanned in one call, which returns the cursor 0")
	case !isPartOf(t, page, c, whole):
		return false
	}
	owed := s.owedBefore(c, whole)
	for element := range slices.Chunk(page.Items, elementSize(c)) {
		delete(owed, element[0].Text)
	}
	if reply.Contains(want.Items, reply.Elision) || reply.Contains(page.Items, reply.Placeholder) {
		owed = nil
	}
	for element := range slices.Chunk(whole.elements.Items, elementSize(c)) {
		if cursor.Text == "0" && owed[element[0].Text] {
			return t.Reject("the walk ends without ever returning " + reply.Quote(element[0].Text))
		}
	}
	if s.walks == nil {
		s.walks = map[string]walk{}
	}
	name := walkName(c)
	before := s.walks[name]
	s.walks[name] = walk{cursor.Text, owed}
	t.OnUndo(func() { s.walks[name] = before })
	return true
}

func isCursor(v reply.Value) bool {
	n, err := strconv.ParseUint(v.Text, 10, 64)
	return err == nil && v.IsText() && strconv.FormatUint(n, 10) == v.Text
}

func isPartOf(t *Trial, page reply.Value, c *state.Call, whole collection) bool {
	size := elementSize(c)
	if !slices.ContainsFunc(page.Items, compare.IsElision) && len(page.Items)%size != 0 {
		return false
	}
	page.Items = append(slices.Clone(page.Items), reply.Value{Kind: reply.Elision})
	shape := &command.Shape{}
	if c.Command.Group == "sorted-set" {
		shape.Item = scores
	}
	return t.Unordered(&page, &whole.elements, size, shape) || t.Reject("the page holds something that the scan cannot return")
}

// Truth is a legal page. The real reply will not do past the first, since it
// answers a cursor from another server.
func (s *scans) Truth(_ *Trial, want *reply.Value, c *state.Call) reply.Value {
	whole, walked := c.Evidence.(collection)
	if !walked || want == nil || endsAtOnce(c, whole) {
		return *c.Got
	}
	shown, cursor := map[string]bool{}, "0"
	if len(want.Items) == 2 {
		if isCursor(want.Items[0]) {
			cursor = want.Items[0].Text
		}
		for _, item := range want.Items[1].Items {
			shown[item.Text] = true
		}
	}
	owed, page := s.owedBefore(c, whole), reply.List()
	for element := range slices.Chunk(whole.elements.Items, elementSize(c)) {
		if shown[element[0].Text] || cursor == "0" && owed[element[0].Text] {
			page.Items = append(page.Items, element...)
		}
	}
	return reply.List(reply.String(cursor), page)
}
