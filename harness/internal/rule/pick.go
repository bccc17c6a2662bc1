package rule

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/compare"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/state"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// picks is the rule for random members. It looks up each one that the page shows
// picked; the command's own reply then tells only how many there should be.
type picks struct{ plain }

// lookups holds the server's answer about each member that the page shows.
type lookups map[string]reply.Value

func (l lookups) has(member string) bool {
	found := l[member]
	return found.Kind != reply.Nil && (found.Kind != reply.Integer || found.Text != "0")
}

const steeredPop = "the documented members were removed"

func (picks) Plan(t *Turn) (Plan, error) {
	pick, members, args := t.Command.Pick, shownTexts(t.Want), t.Args
	key := args[1:min(2, len(args))]
	removes := pick.Remove != "" && (len(args) == 2 || len(args) == 3 && isCount(args[2]))
	if t.Want == nil && t.At == len(t.Run.Steps)-1 { // nothing depends on the choice, as at a console
		removes = false
	}
	plan := Plan{Commands: [][]string{args}, Guessed: removes && len(members) == 0}
	peeks := removes && (!t.InMulti || len(members) > 0)
	if peeks {
		plan.Commands[0] = append([]string{pick.Peek}, args[1:]...)
	}
	for _, member := range members {
		plan.Commands = append(plan.Commands, slices.Concat([]string{pick.Lookup}, key, []string{member}))
	}
	asSet := peeks && t.RESP3
	plan.Gather = func(replies []reply.Value) (reply.Value, any) {
		got, found := replies[0], make(lookups, len(members))
		for n, member := range members {
			found[member] = replies[1+n]
		}
		if asSet && got.Kind == reply.Array { // as the pop's own reply is
			got.Kind = reply.Set
		}
		return got, found
	}
	if peeks && !t.InMulti {
		return pop(t, plan)
	}
	if peeks {
		plan.Commands = append(plan.Commands, slices.Concat([]string{pick.Remove}, key, members))
		t.note().Steered = steeredPop
	}
	return plan, nil
}

func isCount(text string) bool {
	n, err := strconv.Atoi(text)
	return err == nil && n >= 0 && strconv.Itoa(n) == text
}

// pop removes the documented members if they are there, and makes up the count
// with members that the rest of the page does not mention.
func pop(t *Turn, peek Plan) (Plan, error) {
	replies, err := t.Ask(peek.Commands...)
	if err != nil {
		return Plan{}, err
	}
	popped, evidence := peek.Gather(replies)
	found, count := evidence.(lookups), len(popped.Listed())
	if popped.Kind == reply.Error || popped.Kind == reply.Nil || count == 0 {
		return Plan{}, nil
	}
	chosen := slices.DeleteFunc(shownTexts(t.Want), func(member string) bool { return !found.has(member) })
	chosen = chosen[:min(len(chosen), count)]
	guessed := len(chosen) < count
	if !guessed {
		t.note().Steered = steeredPop
	} else if chosen, err = makeUp(t, chosen, count); err != nil {
		return Plan{}, err
	}
	if popped.Kind == reply.Bulk {
		popped.Text = chosen[0]
	}
	for n := range popped.Items {
		popped.Items[n].Text = chosen[n]
	}
	remove := slices.Concat([]string{t.Command.Pick.Remove, t.Args[1]}, chosen)
	return Plan{Commands: [][]string{remove}, Guessed: guessed, Gather: func(removed []reply.Value) (reply.Value, any) {
		if removed[0].Kind == reply.Error {
			return removed[0], nil
		}
		return popped, found
	}}, nil
}

// fate is what later steps show of a member.
type fate int

const (
	unmentioned fate = iota
	shownKept
	shownGone
)

// GuidesPop reports whether a later step of this kind is taken into account
// when a pop that shows no reply is steered.
func GuidesPop(c *command.Command) bool {
	return slices.Contains([]string{"SCARD", "SMEMBERS", "SPOP", "SRANDMEMBER", "SISMEMBER", "SADD", "SREM"}, c.Name)
}

// fates goes by the first mention of each member.
func fates(later []transcript.Step, key string) map[string]fate {
	known := map[string]fate{}
	for _, step := range slices.Backward(later) {
		if !GuidesPop(step.Command) || len(step.Args) < 2 || step.Args[1] != key || len(step.Want) == 0 {
			continue
		}
		members, shown := shownTexts(new(reply.List(step.Want...))), shownKept
		if name := step.Command.Name; name == "SISMEMBER" || name == "SADD" || name == "SREM" {
			if members = step.Args[2:]; (step.Want[0].Text == "0") != (name == "SADD") {
				shown = shownGone
			}
		}
		for _, member := range members {
			known[member] = shown
		}
	}
	return known
}

var errSetChanged = errors.New("the set changed while SPOP was being steered")

func makeUp(t *Turn, chosen []string, count int) ([]string, error) {
	const reach, spare = 50, 64
	key, later := t.Args[1], t.Run.Steps[t.At+1:]
	mentioned := fates(later[:min(reach, len(later))], key)
	sample, err := t.Ask([]string{t.Command.Pick.Peek, key, strconv.Itoa(count + len(mentioned) + spare)})
	if err != nil {
		return nil, err
	}
	candidates := shownTexts(&sample[0])
	slices.Sort(candidates) // so that every run makes the same choice
	taken := map[string]bool{}
	for _, member := range chosen {
		taken[member] = true
	}
	for _, wanted := range []fate{shownGone, unmentioned, shownKept} {
		for _, member := range candidates {
			if len(chosen) < count && !taken[member] && mentioned[member] == wanted {
				chosen = append(chosen, member)
			}
		}
	}
	if len(chosen) < count {
		return nil, errSetChanged
	}
	return chosen, nil
}

func (picks) Fits(t *Trial, want *reply.Value, c *state.Call) bool {
	found, looked := c.Evidence.(lookups)
	if c.Got.Kind == reply.Error || c.Got.Kind == reply.Nil || want.Kind == reply.Placeholder || !looked {
		return t.Fits(want, c.Got, nil)
	}
	groups, ok := pickedGroups(t, want, c)
	if !ok {
		return false
	}
	mayRepeat, picked := len(c.Args) > 2 && strings.HasPrefix(c.Args[2], "-"), map[string]bool{}
	for _, group := range groups {
		member, value := group[0], found[group[0].Text]
		switch {
		case member.Kind == reply.Placeholder:
		case !member.IsText():
			return false
		case !found.has(member.Text):
			return t.Reject(reply.Quote(member.Text) + " is not there to be picked")
		case picked[member.Text] && !mayRepeat:
			return t.Reject(reply.Quote(member.Text) + " is picked twice, which only a negative count allows")
		case len(group) == 2 && !t.Fits(&group[1], &value, scores):
			return t.Reject(fmt.Sprintf("%s has the value %s", reply.Quote(member.Text), reply.Format(reply.Terminal, value)))
		}
		picked[member.Text] = true
	}
	return true
}

// pickedGroups returns each documented member with any value of its, if there are as many as were picked.
func pickedGroups(t *Trial, want *reply.Value, c *state.Call) ([][]reply.Value, bool) {
	if !c.Got.IsAggregate() {
		return [][]reply.Value{{*want}}, true
	}
	if !compare.SameAggregate(want, c.Got) {
		return nil, false
	}
	size, nested := 1, len(c.Got.Items) > 0 && c.Got.Items[0].IsAggregate() // RESP3 wraps each pair
	if len(c.Args) > 3 && !nested {
		size = 2
	}
	groups, ok := compare.GroupsOf(want, size, len(c.Got.Items))
	if !ok {
		return nil, t.Reject(fmt.Sprintf("the reply has %d items, whichever are picked", len(c.Got.Items)))
	}
	for i := 0; nested && i < len(groups); i++ {
		if groups[i] = groups[i][0].Items; len(groups[i]) != 2 {
			return nil, false
		}
	}
	return groups, true
}
