package rule

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// clients is the rule for the commands that list or end connections. A person
// typing the page would not have ours beside theirs.
type clients struct{ plain }

// nobody is an id that no connection has.
const nobody = "9007199254740991"

func (clients) Plan(t *Turn) (Plan, error) {
	kills := t.Command.Name == "CLIENT KILL"
	if kills && len(t.Args)%2 == 1 { // the old form, which names an address
		return Plan{}, nil
	}
	ours, err := t.OwnClients()
	switch {
	case err != nil:
		return Plan{}, err
	case kills:
		return killOthers(t, ours)
	}
	return Plan{Commands: [][]string{t.Args}, Gather: func(replies []reply.Value) (reply.Value, any) {
		list := replies[0]
		list.Text = strings.Join(slices.DeleteFunc(strings.SplitAfter(list.Text, "\n"), func(line string) bool { return slices.Contains(ours, clientID(line)) }), "")
		return list, nil
	}}, nil
}

func clientID(line string) string {
	first, _, _ := strings.Cut(line, " ")
	return strings.TrimPrefix(first, "id=")
}

// killOthers puts the page's filters to one connection at a time, since no filter leaves one out.
func killOthers(t *Turn, ours []string) (Plan, error) {
	if at := command.IndexOf(t.Args, 2, "ID"); at > 0 {
		args := slices.Clone(t.Args)
		for i := at + 1; i < len(args) && isCount(args[i]); i++ {
			if slices.Contains(ours, args[i]) {
				args[i] = nobody
			}
		}
		return Plan{Commands: [][]string{args}}, nil
	}
	list, err := t.Aside([]string{"CLIENT", "LIST"})
	if err != nil || list[0].Kind == reply.Error {
		return Plan{}, err
	}
	var plan Plan
	for line := range strings.Lines(list[0].Text) {
		if id := clientID(line); !slices.Contains(ours, id) {
			plan.Commands = append(plan.Commands, slices.Concat(t.Args, []string{"ID", id}))
		}
	}
	if !t.InMulti { // its own connection comes last, since that may end
		itself, err := t.Ask([]string{"CLIENT", "ID"})
		if err != nil {
			return Plan{}, err
		}
		last := slices.Concat(t.Args, []string{"ID", itself[0].Text})
		plan.Commands = append(slices.DeleteFunc(plan.Commands, func(args []string) bool { return slices.Equal(args, last) }), last)
	}
	plan.Gather = func(replies []reply.Value) (reply.Value, any) {
		var killed int64
		for _, v := range replies {
			n, ok := v.AsInt()
			if killed += n; !ok {
				return v, nil
			}
		}
		return reply.Int(killed), nil
	}
	return plan, nil
}
