package rule

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/compare"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/state"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// searches is the rule for queries of an index. Rows that tie come in any order,
// and a LIMIT or a cursor may cut through them, so each query is also run whole.
// Its evidence is a list: the query, the whole reply, and then the ranks of a
// search, or the rows of an aggregation without its filters.
type searches struct {
	// open holds the cursors, by the id that the page has for each; latest is the last of them.
	open   map[string]*cursor
	latest *cursor
	// read holds, by cursor, the rows that the page has shown.
	read map[string][]int
}

type cursor struct {
	// documented is "" until the page shows an id for it.
	documented, actual string
	evidence           reply.Value
}

func (*searches) Before(*Turn) error { return nil }

// longestIndexing is far more than the keys of a page can take.
const longestIndexing = time.Minute

var errStillIndexing = errors.New("the index was still being built after a minute")

// After waits until an index holds the keys that were there before it. No person types faster than that.
func (*searches) After(t *Turn) error {
	for _, r := range t.Runs {
		if !r.Command.StartsIndexing || len(r.Args) < 2 {
			continue
		}
		for began := time.Now(); ; time.Sleep(time.Since(began) / 4) {
			info, err := t.Aside([]string{"FT.INFO", r.Args[1]})
			if err != nil {
				return err
			}
			if textOf(&info[0], "indexing") != "1" && textOf(&info[0], "backfill_in_progress") != "1" { // the second is Valkey's
				break
			}
			if time.Since(began) > longestIndexing {
				return errStillIndexing
			}
		}
	}
	return nil
}

func textOf(pairs *reply.Value, name string) string {
	if value := compare.Field(pairs, name); value != nil {
		return value.Text
	}
	return ""
}

func (s *searches) Plan(t *Turn) (Plan, error) {
	if t.Command.Name == "FT.CURSOR" {
		return s.planCursor(t), nil
	}
	q := queryOf(t.Command, t.Args)
	if q == nil || t.Want == nil && !q.has("WITHCURSOR") {
		return Plan{}, nil
	}
	commands := [][]string{t.Args, q.whole()}
	if !q.aggregates() {
		commands = append(commands, q.ranks())
	} else if q.has("FILTER") {
		commands = append(commands, q.unfiltered())
	}
	want := t.Want
	return Plan{Commands: commands, Gather: func(replies []reply.Value) (reply.Value, any) {
		words := reply.List()
		for _, word := range q {
			words.Items = append(words.Items, reply.String(word))
		}
		got, evidence := replies[0], reply.List(slices.Concat([]reply.Value{words}, replies[1:])...)
		if actual := cursorIn(&got); actual != "" && q.has("WITHCURSOR") {
			s.latest = &cursor{actual: actual, evidence: evidence}
			s.name(s.latest, cursorIn(want), &got)
		}
		return got, evidence
	}}, nil
}

// cursorIn returns the id that ends a reply, or "" if there is no more to read.
func cursorIn(v *reply.Value) string {
	if v == nil || len(v.Items) < 2 {
		return ""
	}
	last := v.Items[len(v.Items)-1] // of two, unless it was printed raw
	if id, ok := last.AsInt(); !ok || id <= 0 {
		return ""
	}
	return last.Text
}

// name files a cursor under the page's id for it, and puts that into a real reply.
func (s *searches) name(c *cursor, documented string, got *reply.Value) {
	if s.open == nil {
		s.open = map[string]*cursor{}
	}
	if s.open[c.actual] = c; c.documented == "" && documented != "" {
		c.documented, s.open[documented] = documented, c
	}
	if c.documented != "" && cursorIn(got) == c.actual {
		got.Items[1].Text = c.documented
	}
}

// planCursor sends the real id. One that no reply has shown is taken for the latest cursor, if that has none.
func (s *searches) planCursor(t *Turn) Plan {
	const idAt = 3
	id := t.Args[idAt]
	c := s.open[id]
	if c == nil && s.latest != nil && s.latest.documented == "" && isCount(id) {
		c = s.latest
	}
	if c == nil {
		return Plan{}
	}
	args := slices.Clone(t.Args)
	if args[idAt] = c.actual; id != c.actual {
		t.note().Steered = "the documented cursor stands for the one that the server chose"
	}
	return Plan{Commands: [][]string{args}, Gather: func(replies []reply.Value) (reply.Value, any) {
		got := replies[0]
		if s.name(c, id, &got); got.Kind == reply.Error {
			got.Text = strings.ReplaceAll(got.Text, c.actual, id)
		}
		return got, c.evidence
	}}
}

func (s *searches) Fits(t *Trial, want *reply.Value, c *state.Call) bool {
	got, shape := s.arrange(t, want, c, false)
	if t.Fits(want, &got, shape) {
		return true
	}
	if t.Suppose(func() bool { return want.IsAggregate() && t.Unordered(want, c.Got, 1, &command.Shape{}) }) {
		return t.Reject("only rows of equal score or sort key may change places")
	}
	near := t.Nearest(want, &got, shape)
	t.Why() // it is about one row's fields
	if reply.Format(reply.Raw, got) != reply.Format(reply.Raw, *c.Got) {
		if shown, actual := firstDifference(want, &near); shown != nil {
			return t.Reject(fmt.Sprintf("ties may come in any order, but in the page's, %.60s stands where %.60s belongs", reply.Format(reply.Terminal, *shown), reply.Format(reply.Terminal, *actual)))
		}
	}
	return false
}

// firstDifference returns the first two scalars that differ at one place, or nil.
func firstDifference(a, b *reply.Value) (inA, inB *reply.Value) {
	if !a.IsAggregate() && !b.IsAggregate() && a.Kind != reply.Elision && a.Text != b.Text {
		return a, b
	}
	for i := 0; i < min(len(a.Items), len(b.Items)) && inA == nil && a.Items[i].Kind != reply.Elision; i++ {
		inA, inB = firstDifference(&a.Items[i], &b.Items[i])
	}
	return inA, inB
}

func (s *searches) Truth(t *Trial, want *reply.Value, c *state.Call) reply.Value {
	if want == nil {
		return *c.Got
	}
	got, shape := s.arrange(t, want, c, true)
	return t.Nearest(want, &got, shape)
}

// arrange returns the legal reply that is nearest to want, and how to compare the
// two. With whole, all its rows count as read, and not only those that the page shows.
func (s *searches) arrange(t *Trial, want *reply.Value, c *state.Call, whole bool) (reply.Value, *command.Shape) {
	got := reply.Clone([]reply.Value{*c.Got})[0]
	evidence, _ := c.Evidence.(reply.Value)
	all, known := readRanking(evidence)
	body, shown, shape := &got, want, (*command.Shape)(nil)
	profiled, paged := c.Command.Name == "FT.PROFILE", known && all.query.has("WITHCURSOR")
	bodyAt := slices.IndexFunc(got.Items, reply.Value.IsAggregate)
	if profiled {
		shape = timings(&got)
	} else if paged {
		shape = &command.Shape{Tuple: make([]*command.Shape, len(got.Items))}
	}
	if shape != nil {
		if bodyAt < 0 || bodyAt >= len(want.Items) {
			return got, shape
		}
		body, shown = &got.Items[bodyAt], &want.Items[bodyAt]
	}
	if !known {
		return got, shape
	}
	id, read := cursorIn(&got), []int(nil)
	if c.Command.Name == "FT.CURSOR" {
		id, read = c.Args[3], s.read[c.Args[3]]
		all.exclude(read)
	}
	if rows := all.arrange(t, shown, body, whole); paged {
		if s.read == nil {
			s.read = map[string][]int{}
		}
		before := s.read[id]
		s.read[id] = slices.Concat(read, rows)
		t.OnUndo(func() { s.read[id] = before })
	}
	if shape == nil {
		return got, all.shapeOf(body)
	}
	shape.Tuple[bodyAt] = all.shapeOf(body)
	return got, shape
}

// turnsOnIndexing reports whether a query could give another reply in the next run. An
// index takes the keys that were there before it in the order of the server's hash table.
func turnsOnIndexing(calls []state.Call, before []transcript.Step) bool {
	return slices.ContainsFunc(calls, func(c state.Call) bool {
		if !c.Command.ReadsIndex || c.Queued {
			return false
		}
		if q := queryOf(c.Command, c.Args); c.Command.Name != "FT.HYBRID" && (q == nil || !q.followsIndexOrder()) {
			return false
		}
		fed := slices.IndexFunc(before, func(step transcript.Step) bool { return FeedsIndex(step.Command) })
		return fed >= 0 && slices.ContainsFunc(before[fed:], func(step transcript.Step) bool { return step.Command.StartsIndexing })
	})
}

// timings returns the shape of a profile: exact, but for what it says of time and of the server.
func timings(v *reply.Value) *command.Shape {
	shape := &command.Shape{}
	for i := range v.Items {
		item := timings(&v.Items[i])
		if name := strings.ToLower(v.Items[max(0, i-1)].Text); i > 0 && !v.Items[i].IsAggregate() && (strings.Contains(name, "time") || name == "shard id") {
			item = command.Statistics
		}
		shape.Tuple = append(shape.Tuple, item)
	}
	return shape
}
