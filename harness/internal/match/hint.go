package match

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/compare"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/rule"
)

// hint is the likely cause of a failure.
type hint struct {
	text string
	// blamesPage is true if that cause is a command or its set-up, and not the reply.
	blamesPage bool
}

func blame(format string, args ...any) hint { return hint{fmt.Sprintf(format, args...), true} }

// hinter guesses at causes. What it needs of the whole page is gathered at the first failure.
type hinter struct {
	judge *judge
	page  *Vocabulary
	// pastDates holds, by key, the first step that gives it a deadline already gone by.
	pastDates map[string]pastDate
	// meant remembers the nearest name to each typo, which is slow to find.
	meant map[string]string
}

type pastDate struct {
	step int
	ms   int64
}

func (h *hinter) vocabulary() *Vocabulary {
	if h.page == nil {
		h.page = NewVocabulary(h.judge.run)
	}
	return h.page
}

// find returns the likely cause of the current step's failure, where one can be known.
func (h *hinter) find(problem *reply.Value) hint {
	for _, guess := range []func(*reply.Value) hint{h.invisible, h.remark, h.pastDate, h.oldWording, h.moreTime, h.missingKey, h.olderDataInTransaction, h.misspeltArgument, h.form, h.findsNothing, h.unknownData} {
		if found := guess(problem); found.text != "" {
			return found
		}
	}
	return hint{}
}

// nearest returns the command that the current step most likely misspells, or "".
func (h *hinter) nearest() string {
	args := h.judge.step.Args
	typo := args[0]
	if command.IsName(typo) && len(args) > 1 {
		typo += " " + args[1]
	}
	near, known := h.meant[typo]
	if !known {
		if h.meant == nil {
			h.meant = map[string]string{}
		}
		near = command.Nearest(args)
		h.meant[typo] = near
	}
	return near
}

func (h *hinter) invisible(*reply.Value) hint {
	j := h.judge
	where := []struct{ name, text string }{
		{"the command", strings.Join(j.step.Args, " ")},
		{"the documented reply", reply.Format(reply.Raw, j.step.Want...)},
		{"the actual reply", reply.Format(reply.Raw, j.seen.Replies...)},
	}
	for i, place := range where {
		at := strings.IndexFunc(place.text, isInvisible)
		if at < 0 {
			continue
		}
		if r, _ := utf8.DecodeRuneInString(place.text[at:]); i == 0 || strings.ContainsRune(where[1].text, r) != strings.ContainsRune(where[2].text, r) {
			return hint{fmt.Sprintf("%s holds an invisible character, %U", place.name, r), i != 1}
		}
	}
	return hint{}
}

// remark names a word that could be a value or a remark, and was taken for a value.
func (h *hinter) remark(*reply.Value) hint {
	step := h.judge.step
	for _, arg := range step.Args[min(len(step.Args), max(step.Command.Arity, -step.Command.Arity)):] {
		if len(arg) > 1 && arg[0] == '#' && unicode.IsLetter(rune(arg[1])) && strings.Contains(step.Text, " "+arg) {
			return blame("%s was sent as a value; if it starts a remark, put a space after the #", arg)
		}
	}
	return hint{}
}

func (h *hinter) pastDate(*reply.Value) hint {
	j := h.judge
	if h.pastDates == nil {
		h.pastDates = map[string]pastDate{}
		for i, step := range slices.Backward(j.run.Steps) {
			for _, effect := range step.Command.AppendEffects(nil, step.Args, nil) {
				if effect.Absolute && effect.MS < j.trial.NowMS && effect.MS > compare.FirstRedisMS {
					h.pastDates[effect.Key] = pastDate{i, effect.MS}
				}
			}
		}
	}
	for _, key := range j.model.Keys(j.at) {
		if date, ok := h.pastDates[key.Name]; ok && date.step <= j.at {
			return blame("the date on line %d, %s, is now in the past, so what it is set on expires at once",
				j.run.Steps[date.step].Line, time.UnixMilli(date.ms).UTC().Format(time.DateOnly))
		}
	}
	return hint{}
}

func (h *hinter) oldWording(problem *reply.Value) hint {
	found, step := hint{text: "this looks like an older server's wording"}, h.judge.step
	if len(step.Want) != 1 {
		return hint{}
	}
	if slices.Contains([]string{"ziplist", "linkedlist", "zipmap"}, step.Want[0].Text) {
		return found
	}
	if problem == nil || !showsError(step) {
		return hint{}
	}
	words := func(text string) []string {
		return strings.FieldsFunc(strings.ToLower(strings.TrimPrefix(text, "ERR ")), func(r rune) bool { return !unicode.IsLetter(r) })
	}
	shown, actual := words(step.Want[0].Text), words(problem.Text)
	shared := len(slices.DeleteFunc(slices.Clone(shown), func(word string) bool { return !slices.Contains(actual, word) }))
	if shared >= 2 && 3*shared >= 2*min(len(shown), len(actual)) || rule.LacksIndex(step.Want[0].Text) && rule.LacksIndex(problem.Text) {
		return found
	}
	return hint{}
}

// moreTime suggests the pause that would make the reply true.
func (h *hinter) moreTime(problem *reply.Value) hint {
	j := h.judge
	if c := j.trial.Conflict; c != nil && c.TooLong && (c.Against < 0 || c.SameStart && c.Against < c.To) && !j.run.Strict {
		seconds := (c.Least-j.model.Clock.Passed(c.From, c.To))/1000 + 1
		return hint{fmt.Sprintf("if more time passes here, say so in a comment: # wait %d seconds", seconds), j.Casual}
	}
	if len(j.calls) != 1 || len(j.step.Want) == 0 || problem != nil {
		return hint{}
	}
	c := &j.calls[0]
	for _, sighting := range c.Command.Sightings(c.Args, &j.step.Want[0]) {
		d := cmp.Or(j.model.DeadlineOf(c.DB, sighting.Target), j.model.DeadlineOf(c.DB, command.Target{Key: sighting.Target.Key}))
		if sighting.Gone && d != nil && d.Known() && d.SetAt < j.at {
			return blame("line %d gave it %v to live; if that passes here, say so in a comment: # wait %d seconds", j.run.Steps[d.SetAt].Line, rule.Millis(d.Least), (d.Most+999)/1000)
		}
	}
	return hint{}
}

func (h *hinter) form(*reply.Value) hint {
	j := h.judge
	step, replies := j.step, j.seen.Replies
	hasRESP3 := func(values []reply.Value) bool {
		return slices.ContainsFunc([]reply.Kind{reply.Map, reply.Set, reply.Double, reply.Bool}, func(kind reply.Kind) bool { return reply.Contains(values, kind) })
	}
	switch {
	case len(step.Want) != 1 || len(replies) != 1 || replies[0].Kind == reply.Error:
	case hasRESP3(step.Want) && !hasRESP3(replies):
		return blame("that is how RESP3 prints; the page needs HELLO 3, or redis-cli -3, above it")
	case len(replies[0].Items) > 1 && step.Want[0].IsAggregate() && !varies(j.calls[0]) && new(compare.Comparer).Unordered(&step.Want[0], &replies[0], 1, &command.Shape{}):
		return hint{text: "the items are right, but " + step.Command.Name + " returns them in a defined order"}
	}
	return hint{}
}
