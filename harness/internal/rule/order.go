package rule

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/compare"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/state"
)

// rankings is the rule for replies in order of score, whose ties come in any order.
type rankings struct{ plain }

// Plan's evidence is the ranking with its scores, and nothing else.
func (rankings) Plan(t *Turn) (Plan, error) {
	if t.Command.ScoresWith == "" {
		return Plan{}, nil
	}
	fixed := -t.Command.Arity
	options := slices.DeleteFunc(slices.Clone(t.Args[fixed:]), func(arg string) bool {
		return slices.Contains([]string{"WITHATTRIBS", "WITHPAYLOADS", t.Command.ScoresWith}, strings.ToUpper(arg))
	})
	withScores := slices.Concat(t.Args[:fixed], options, []string{t.Command.ScoresWith})
	return Plan{Commands: [][]string{t.Args, withScores}, Gather: func(replies []reply.Value) (reply.Value, any) {
		return replies[0], replies[1]
	}}, nil
}

func (rankings) Fits(t *Trial, want *reply.Value, c *state.Call) bool {
	scored, _ := c.Evidence.(reply.Value)
	ranking, shape := scored.Items, cmp.Or(c.Command.Shape(c.Args), scores)
	got, ranks := c.Got.Items, len(ranking)/2
	if ranks == 0 || len(got) == 0 || len(got)%ranks != 0 || len(want.Items) != len(got) || !compare.SameAggregate(want, c.Got) ||
		slices.ContainsFunc(want.Items, compare.IsElision) {
		return t.Fits(want, c.Got, shape)
	}
	size := len(got) / ranks
	for from, to := 0, 1; from < ranks; to++ {
		if to < ranks && ranking[2*to+1].Text == ranking[2*from+1].Text {
			continue
		}
		if !t.Unordered(grouped(want.Items[from*size:to*size], size), grouped(got[from*size:to*size], size), 1, &command.Shape{Item: shape}) {
			return false
		}
		from = to
	}
	return true
}

func grouped(items []reply.Value, size int) *reply.Value {
	list := reply.List()
	for group := range slices.Chunk(items, size) {
		list.Items = append(list.Items, reply.List(group...))
	}
	return &list
}

// sorts is the rule for SORT, which leaves a set in any order if told not to sort.
type sorts struct{ plain }

// unsorted is all that SORT could return of a set.
type unsorted []reply.Value

func (sorts) Plan(t *Turn) (Plan, error) {
	args, by := t.Args, command.IndexOf(t.Args, 2, "BY")
	if by < 0 || by+1 == len(args) || strings.Contains(args[by+1], "*") || command.IndexOf(args, 2, "STORE") > 0 {
		return Plan{}, nil
	}
	whole := args
	if limit := command.IndexOf(args, 2, "LIMIT"); limit > 0 && limit+2 < len(args) {
		whole = slices.Concat(args[:limit], args[limit+3:])
	}
	return Plan{Commands: [][]string{args, whole, {"TYPE", args[1]}}, Gather: func(replies []reply.Value) (reply.Value, any) {
		if replies[2].Text != "set" {
			return replies[0], nil
		}
		return replies[0], unsorted(replies[1].Items)
	}}, nil
}

func (sorts) Fits(t *Trial, want *reply.Value, c *state.Call) bool {
	all, isSet := c.Evidence.(unsorted)
	if !isSet || !compare.SameAggregate(want, c.Got) || !c.Got.IsAggregate() {
		return t.Fits(want, c.Got, nil)
	}
	size := 0 // each GET gives an item for each member
	for at := command.IndexOf(c.Args, 2, "GET"); at > 0; at = command.IndexOf(c.Args, at+2, "GET") {
		size++
	}
	size = max(1, size)
	groups, ok := compare.GroupsOf(want, size, len(c.Got.Items))
	shown := grouped(slices.Concat(groups...), size)
	if len(all) > len(c.Got.Items) || len(groups)*size < len(all) {
		shown.Items = append(shown.Items, reply.Value{Kind: reply.Elision})
	}
	return ok && t.Unordered(shown, grouped(all, size), 1, &command.Shape{})
}

// catalogue is the rule for lists of commands, from which our own servers lack MIGRATE.
type catalogue struct{ plain }

func (r catalogue) Fits(t *Trial, want *reply.Value, c *state.Call) bool {
	isMigrate := func(v reply.Value) bool { return v.Text == "migrate" }
	if shown := *want; !slices.ContainsFunc(c.Got.Items, isMigrate) {
		shown.Items = slices.DeleteFunc(slices.Clone(want.Items), isMigrate)
		want = &shown
	}
	return r.plain.Fits(t, want, c)
}
