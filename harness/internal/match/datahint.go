package match

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/state"
	"github.com/rehearse/rehearse/harness/internal/suggest"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// missingKey names a key of which the page shows more than it has created.
func (h *hinter) missingKey(problem *reply.Value) hint {
	j := h.judge
	step := j.step
	if len(j.calls) != 1 || len(step.Want) == 0 || step.Command == command.Unknown ||
		(step.Want[0].Kind == reply.Nil || step.Command.IsNothing(&step.Want[0])) && step.Command.Creates(step.Args) == nil {
		return hint{}
	}
	for _, key := range j.model.Keys(j.at) {
		if _, written := j.model.LastWrite(key); written {
			continue
		}
		_, createdLater := h.vocabulary().CreatedAt(key)
		creates := slices.Contains(step.Command.Creates(step.Args), key.Name)
		switch near, isNear := h.vocabulary().NearMiss(key); {
		case creates && j.Casual && problem == nil && tellsOfOlderData(step, &step.Want[0], j.calls[0].Got):
			return blameOlderData(key)
		case creates || step.Command.Name == "EXEC":
		case isNear && strings.ContainsFunc(near.Name, isInvisible):
			return blame("the key that the page creates holds an invisible character: %+q", near.Name)
		case isNear && near.Name == key.Name:
			return blame("the page creates %q in database %d, and this is database %d", key.Name, near.DB, key.DB)
		case isNear:
			return blame("the page never creates %q, only %q", key.Name, near.Name)
		case createdLater:
			return blame("the page has not created %q yet", key.Name)
		default:
			return blame("the page never creates %q; add the commands that do, or hide them in @setup", key.Name)
		}
	}
	return hint{}
}

func blameOlderData(key state.Key) hint {
	return blame("this is true only if %q exists before the page creates it; if so, add the commands that do, or hide them in @setup", key.Name)
}

// olderDataInTransaction is missingKey for the writes that EXEC runs.
func (h *hinter) olderDataInTransaction(*reply.Value) hint {
	j := h.judge
	if !j.Casual || len(j.calls) != 1 || len(j.step.Want) != 1 || len(j.step.Want[0].Items) != len(j.calls[0].Inner) {
		return hint{}
	}
	for i, c := range j.calls[0].Inner {
		for _, key := range state.KeysIn(c.DB, c.Command.Creates(c.Args)) {
			want := &j.step.Want[0].Items[i]
			if first, _ := h.vocabulary().CreatedAt(key); first == c.Step && want.Text != c.Got.Text && tellsOfOlderData(&j.run.Steps[c.Step], want, c.Got) {
				return blameOlderData(key)
			}
		}
	}
	return hint{}
}

// misspeltArgument names a field or a member that is a slip away from one that the page gave the key.
func (h *hinter) misspeltArgument(*reply.Value) hint {
	j := h.judge
	step := j.step
	if len(j.calls) != 1 || len(step.Args) < 3 || !slices.ContainsFunc(j.calls[0].Got.Listed(), func(v reply.Value) bool { return step.Command.IsNothing(&v) }) {
		return hint{}
	}
	const reach, most, shortest = 50, 20, 3
	var given []string
	for _, above := range j.run.Steps[max(0, j.at-reach):j.at] {
		if slices.Contains(above.Command.Creates(above.Args), step.Args[1]) {
			given = append(given, above.Args[2:min(len(above.Args), most)]...)
		}
	}
	for _, arg := range step.Args[2:min(len(step.Args), most)] {
		near := slices.IndexFunc(given, func(word string) bool {
			return suggest.IsOneSlip(plainSpelling(word), plainSpelling(arg)) && !AreSiblings(state.Key{Name: word}, state.Key{Name: arg})
		})
		if near >= 0 && len(arg) >= shortest && !slices.Contains(given, arg) {
			return blame("the page never gives %q a %q, only %q", step.Args[1], arg, given[near])
		}
	}
	return hint{}
}

// tellsOfOlderData reports whether a write that creates its key shows a reply that
// it would give on one that exists. A wrong count of new members is more likely a slip.
func tellsOfOlderData(step *transcript.Step, want, got *reply.Value) bool {
	c := step.Command
	shown, isNumber := want.AsInt()
	actual, _ := got.AsInt()
	switch {
	case got.Kind == reply.Status, want.Kind == reply.Error:
		return want.Kind == reply.Nil || want.Kind == reply.Error
	case got.Kind == reply.Integer && !isNumber, want.Text == got.Text, c.Varies(step.Args):
		return false
	case isNumber && c.Group == "list": // its length
		return shown > actual
	}
	return !isNumber || c.Repeats == 0 || c.RunsScript || shown == 0
}

// unknownData names a value that no command on the page holds, in a reply that
// is longer than the real one or reads what another section wrote.
func (h *hinter) unknownData(problem *reply.Value) hint {
	j := h.judge
	step := j.step
	if !j.Casual || problem != nil || len(j.calls) != 1 || step.Want == nil || step.Command.Scope != command.KeysOnly && !step.Command.ReadsKeyspace(step.Args) || step.Command.RunsScript {
		return hint{}
	}
	got, want := j.calls[0].Got, reply.List(step.Want...)
	shown, isCount := step.Want[0].AsInt()
	if actual, _ := got.AsInt(); step.Command.ReadsKeyspace(step.Args) && (isCount && !got.IsAggregate() && shown > actual || step.Command.PrintsRaw && strings.Contains(step.Want[0].Text, "keys=")) {
		return blame("the page counts keys that it does not create")
	}
	fromElsewhere := slices.ContainsFunc(j.model.Keys(j.at), func(key state.Key) bool {
		at, written := j.model.LastWrite(key)
		return written && j.run.Steps[at].Section != step.Section
	})
	if !fromElsewhere && size(&want) <= size(got)+1 {
		return hint{}
	}
	for v := range want.Walk() {
		if v.Kind == reply.Bulk && !h.vocabulary().Holds(v.Text) && !h.vocabulary().HoldsInJSON(v.Text) && !strings.Contains(j.check.Got, reply.Quote(v.Text)) {
			return blame("no command on the page holds %.40s; if it is meant, add the one that does, or hide it in @setup", reply.Quote(v.Text))
		}
	}
	return hint{}
}

// findsNothing blames the set-up for a query that shows documents and finds none.
func (h *hinter) findsNothing(*reply.Value) hint {
	j := h.judge
	if !j.Casual || !j.step.Command.ReadsIndex || len(j.calls) != 1 || len(j.step.Want) == 0 {
		return hint{}
	}
	if got := j.calls[0].Got; len(got.Items) == 1 && got.Items[0].Text == "0" && (len(j.step.Want) > 1 || len(j.step.Want[0].Items) > 1) {
		return blame("the query finds nothing: hold it against the index's prefix and schema, and the documents above")
	}
	return hint{}
}

func size(v *reply.Value) (values int) {
	for range v.Walk() {
		values++
	}
	return values
}
