package outside

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/compare"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/rule"
	"github.com/rehearse/rehearse/harness/internal/suggest"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// The kinds of a module's keys that can be sketched, as TYPE gives them.
const (
	jsonKind   = "ReJSON-RL"
	seriesKind = "TSDB-TYPE"
	bloomKind  = "MBbloom--"
	cuckooKind = "MBbloomCF"
)

// revealModule covers the reads that tell exactly what a module's key holds.
func revealModule(d Difference, data Data) bool {
	var kind string
	var learn learner
	switch name, operands := d.Command.Name, d.Args[min(2, len(d.Args)):]; {
	case d.Command.Module == "rejson":
		kind, learn = jsonKind, jsonLearner(d)
	case name == "TS.GET" && len(operands) == 0, (name == "TS.RANGE" || name == "TS.REVRANGE") && len(operands) == 2:
		kind, learn = seriesKind, learnSamples
	case name == "BF.EXISTS" || name == "BF.MEXISTS":
		kind, learn = bloomKind, learnFiltered
	case name == "CF.EXISTS" || name == "CF.MEXISTS":
		kind, learn = cuckooKind, learnFiltered
	}
	if learn == nil {
		return false
	}
	s := data(d.Args[1])
	return s == nil || !s.become(kind) || learn(s, d)
}

func learnSamples(s *Sketch, d Difference) bool {
	for v := range d.Want.Walk() {
		if ms, value, ok := rule.AsSample(v); ok {
			s.put(strconv.FormatInt(ms, 10), value)
		}
	}
	s.whole = s.whole || slices.Equal(d.Args[2:], []string{"-", "+"}) && !reply.Contains(d.Want.Items, reply.Elision)
	return len(s.elements) <= MostElements
}

func learnFiltered(s *Sketch, d Difference) bool {
	for i, there := range d.Want.Listed() {
		if 2+i < len(d.Args) && (there.Text == "1" || there.Text == "true") {
			s.put(d.Args[2+i])
		}
	}
	return true
}

// moduleCommands returns the commands that make a module's key.
func (s *Sketch) moduleCommands(key string) (commands [][]string) {
	items := func(write ...string) [][]string {
		for _, e := range s.elements {
			write = append(write, e.name)
		}
		return [][]string{write}
	}
	switch s.kind {
	case jsonKind:
		return s.jsonCommands(key)
	case bloomKind:
		return items("BF.MADD", key)
	case cuckooKind:
		return items("CF.INSERT", key, "ITEMS")
	case seriesKind:
		commands = [][]string{{"TS.CREATE", key}}
		for _, e := range s.elements {
			commands = append(commands, []string{"TS.ADD", key, e.name, e.values[0]})
		}
	}
	return commands
}

// moduleLacksData reports whether a module's error says only that a key, an index or the like is missing.
func moduleLacksData(problem *reply.Value) bool {
	text := strings.ToLower(problem.Text)
	return problem.Kind == reply.Error && (lacksData(text) || slices.ContainsFunc([]string{
		"doesn't exist", "not found", "must be created at the root", "is not a tsdb key", "could not open dict",
	}, func(sign string) bool { return strings.Contains(text, sign) }))
}

// possibleInModule is Possible for a module's command.
func possibleInModule(d Difference) bool {
	want, got := d.Want, d.Got
	switch number, isNumber := want.AsInt(); {
	case got.Kind == reply.Error: // with the key there, it may also be refused for another reason
		return moduleLacksData(got) && !moduleLacksData(want)
	case want.Kind == reply.Error || want.Kind == reply.Nil:
		return false
	case got.Kind == reply.Integer:
		return isNumber && number >= 0
	case got.IsAggregate():
		return want.IsAggregate() && len(want.Items) > 0
	}
	return got.Kind == reply.Nil || want.IsText()
}

// needsDocuments reports whether a query of an index shows documents that were loaded off
// the page: by a program that it runs, or before any step has written their like or flushed.
func needsDocuments(d Difference, steps []transcript.Step) bool {
	if !d.Command.ReadsIndex || !d.Got.IsAggregate() || !d.Want.IsAggregate() || len(d.Want.Items) == 0 {
		return false
	}
	shown := countIn(d.Want)
	if slices.ContainsFunc(steps, func(step transcript.Step) bool { return step.AfterProgram }) && shown >= countIn(d.Got) {
		return shown != 0
	}
	stem := "" // of the keys that the reply shows, if none is found
	if d.Command.Name == "FT.SEARCH" && len(d.Want.Items) > 1 && countIn(d.Got) == 0 {
		stem = stemOf(d.Want.Items[1].Text)
	}
	isAlike := func(key string) bool { return suggest.IsOneSlip(stem, stemOf(key)) }
	return shown != 0 && !slices.ContainsFunc(steps, func(step transcript.Step) bool {
		return strings.HasPrefix(step.Command.Name, "FLUSH") ||
			rule.FeedsIndex(step.Command) && (stem == "" || step.Command.RunsScript || slices.ContainsFunc(step.Command.Keys(step.Args), isAlike))
	})
}

// countIn returns how many documents or rows the reply to a query speaks of, or -1.
func countIn(v *reply.Value) int64 {
	v = cmp.Or(compare.Field(v, "num_docs"), compare.Field(v, "total_results"), v)
	for v.IsAggregate() && len(v.Items) > 0 {
		v = &v.Items[0]
	}
	if count, err := strconv.ParseInt(v.Text, 10, 64); err == nil {
		return count
	}
	return -1
}

// stemOf returns what a key shares with its like: its letters up to the first digit or colon.
func stemOf(key string) string {
	if end := strings.IndexAny(key, ":0123456789"); end >= 0 {
		return strings.ToLower(key[:end])
	}
	return ""
}

// addsSamples returns the writes that give a blocked read of a series the samples that it shows and did not get.
func addsSamples(key string, want, got *reply.Value) (commands [][]string) {
	for i := len(got.Items); i < len(want.Items); i++ {
		if ms, value, ok := rule.AsSample(&want.Items[i]); ok {
			commands = append(commands, []string{"TS.ADD", key, strconv.FormatInt(ms, 10), value})
		}
	}
	return commands
}
