package match

import (
	"fmt"
	"slices"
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
