package match

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/lifetime"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// history is what the page's commands say of it, gathered at the first failure.
type history struct {
	// firstWrite is the first step that may create each key.
	firstWrite map[string]int
	// lookalikes holds each written key under a spelling without case or invisible characters.
	lookalikes map[string]string
	// pastDates holds, by key, the first step that gives it a deadline already gone by.
	pastDates         map[string]pastDate
	firstSetup        int
	loadsChancyScript bool
}

type pastDate struct {
	step int
	ms   int64
}

func (j *judge) pastOf() *history {
	h := &j.history
	if h.firstWrite != nil {
		return h
	}
	h.firstWrite, h.lookalikes, h.pastDates, h.firstSetup = map[string]int{}, map[string]string{}, map[string]pastDate{}, len(j.steps)
	for i, step := range slices.Backward(j.steps) {
		c := step.Command
		if c.Script != nil && isChancy(c.Script(step.Args)) {
			h.loadsChancyScript = true
		}
		if (c.Name == "CONFIG SET" || c.Name == "ACL SETUSER") && len(j.seen[i].Replies) > 0 {
			h.firstSetup = i
		}
		if !c.Writes && c.Group != "scripting" || c.IfMissing == "0" {
			continue
		}
		for _, key := range c.Keys(step.Args) {
			h.firstWrite[key], h.lookalikes[plainSpelling(key)] = i, key
		}
	}
	for i, step := range slices.Backward(j.steps) {
		for _, effect := range step.Command.AppendEffects(nil, step.Args, nil) {
			if effect.Absolute && effect.MS < j.nowMS && effect.MS > firstRedisMS {
				h.pastDates[effect.Key] = pastDate{i, effect.MS}
			}
		}
	}
	return h
}

func (h *history) wroteBefore(step int) func(key string) bool {
	return func(key string) bool {
		first, ok := h.firstWrite[key]
		return ok && first < step
	}
}

// setsUpServer reports whether the page has configured the server itself.
func (j *judge) setsUpServer() bool { return j.pastOf().firstSetup < j.at }

func isInvisible(r rune) bool {
	return unicode.Is(unicode.Cf, r) || r > unicode.MaxASCII && unicode.IsSpace(r)
}

func plainSpelling(text string) string {
	return strings.ToLower(strings.Map(func(r rune) rune {
		if isInvisible(r) {
			return -1
		}
		return r
	}, text))
}

// hint returns the likely cause of a failure, where one can be known.
func (j *judge) hint(problem *reply.Value) string {
	for _, guess := range []func(*reply.Value) string{j.hintInvisible, j.hintRemark, j.hintPastDate, j.hintOldWording, j.hintMissingKey, j.hintForm} {
		if hint := guess(problem); hint != "" {
			return hint
		}
	}
	return ""
}

func (j *judge) hintInvisible(*reply.Value) string {
	step := &j.steps[j.at]
	where := []struct{ name, text string }{
		{"the command", strings.Join(step.Args, " ")},
		{"the documented reply", reply.Format(reply.Raw, step.Want...)},
		{"the actual reply", reply.Format(reply.Raw, j.seen[j.at].Replies...)},
	}
	for i, place := range where {
		at := strings.IndexFunc(place.text, isInvisible)
		if at < 0 {
			continue
		}
		if r := []rune(place.text[at:min(at+4, len(place.text))])[0]; i == 0 || strings.ContainsRune(where[1].text, r) != strings.ContainsRune(where[2].text, r) {
			return fmt.Sprintf("%s holds an invisible character, %U", place.name, r)
		}
	}
	return ""
}

// hintRemark names a word that could be a value or a remark, and was taken for a value.
func (j *judge) hintRemark(*reply.Value) string {
	step := &j.steps[j.at]
	for _, arg := range step.Args[min(len(step.Args), max(step.Command.Arity, -step.Command.Arity)):] {
		if len(arg) > 1 && arg[0] == '#' && unicode.IsLetter(rune(arg[1])) && strings.Contains(step.Text, " "+arg) {
			return fmt.Sprintf("%s was sent as a value; if it starts a remark, put a space after the #", arg)
		}
	}
	return ""
}

func (j *judge) hintPastDate(*reply.Value) string {
	for _, key := range j.keysOfStep() {
		if date, ok := j.pastOf().pastDates[key]; ok && date.step <= j.at {
			return fmt.Sprintf("the date on line %d, %s, is now in the past, so what it is set on expires at once",
				j.steps[date.step].Line, time.UnixMilli(date.ms).UTC().Format(time.DateOnly))
		}
	}
	return ""
}

func (j *judge) hintOldWording(problem *reply.Value) string {
	const hint = "this looks like an older server's wording"
	want := j.steps[j.at].Want
	if len(want) != 1 {
		return ""
	}
	if want[0].Text == "ziplist" || want[0].Text == "linkedlist" || want[0].Text == "zipmap" {
		return hint
	}
	if problem == nil || want[0].Kind != reply.Error && !j.showsBareError() {
		return ""
	}
	words := func(text string) []string {
		return strings.FieldsFunc(strings.ToLower(strings.TrimPrefix(text, "ERR ")), func(r rune) bool { return !unicode.IsLetter(r) })
	}
	shown, actual := words(want[0].Text), words(problem.Text)
	shared := len(slices.DeleteFunc(slices.Clone(shown), func(word string) bool { return !slices.Contains(actual, word) }))
	if shared >= 2 && 3*shared >= 2*min(len(shown), len(actual)) {
		return hint
	}
	return ""
}

func (j *judge) hintMissingKey(problem *reply.Value) string {
	step := &j.steps[j.at]
	if len(j.calls) != 1 || len(step.Want) == 0 || step.Command == command.Unknown {
		return ""
	}
	c := &j.calls[0]
	for _, sighting := range lifetime.Sightings(c.command, c.args, step.Want[0]) {
		if _, d := j.ledger.Ending(c.db, sighting.Target); sighting.Gone && d != nil && !d.Absolute && !d.Blurred && problem == nil {
			return fmt.Sprintf("line %d gave it %v to live; if that passes here, say so in a comment: # wait %d seconds", j.steps[d.SetAt].Line, ms(d.MS), (d.MS+999)/1000)
		}
	}
	got := *c.got
	empty := got.Kind == reply.Nil || got.Text == "0" || got.Text == "-2" || got.Text == "none" || got.IsAggregate() && len(got.Items) == 0 ||
		len(got.Items) > 0 && got.Items[0].Kind == reply.Nil || problem != nil && (strings.Contains(problem.Text, "no such key") || strings.Contains(problem.Text, "NOGROUP"))
	if shown := step.Want[0]; shown.Kind == reply.Nil || shown.IsAggregate() && len(shown.Items) == 0 { // the page knows that it is missing
		return ""
	}
	for _, key := range step.Command.Keys(step.Args) {
		if !empty || j.pastOf().wroteBefore(j.at)(key) {
			continue
		}
		if near, ok := j.pastOf().lookalikes[plainSpelling(key)]; ok && near != key && strings.ContainsFunc(near, isInvisible) {
			return fmt.Sprintf("the key that the page creates holds an invisible character: %+q", near)
		} else if ok && near != key {
			return fmt.Sprintf("the page never creates %q, only %q", key, near)
		}
		if _, later := j.pastOf().firstWrite[key]; later && !step.Command.Writes || later && step.Command.IfMissing == "0" {
			return fmt.Sprintf("the page has not created %q yet", key)
		}
		return fmt.Sprintf("the page never creates %q; add the commands that do, or hide them in @setup", key)
	}
	return ""
}

func (j *judge) hintForm(*reply.Value) string {
	step, replies := &j.steps[j.at], j.seen[j.at].Replies
	hasRESP3 := func(values []reply.Value) bool {
		return slices.ContainsFunc([]reply.Kind{reply.Map, reply.Set, reply.Double, reply.Bool}, func(kind reply.Kind) bool { return reply.Contains(values, kind) })
	}
	switch {
	case len(step.Want) != 1 || len(replies) != 1 || replies[0].Kind == reply.Error:
	case hasRESP3(step.Want) && !hasRESP3(replies):
		return "that is how RESP3 prints; the page needs HELLO 3, or redis-cli -3, above it"
	case len(replies[0].Items) > 1 && step.Want[0].IsAggregate() && !j.varies() && j.unordered(&step.Want[0], &replies[0], 1, &command.Shape{}):
		return "the items are right, but " + step.Command.Name + " returns them in a defined order"
	}
	return ""
}
