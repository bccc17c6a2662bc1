package samplerun

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/printed"
	"github.com/rehearse/rehearse/harness/internal/sample"
)

// fixFor spells what was shown in the way that the claim spells its result.
func (r *reading) fixFor(c *sample.Claim, f *finding, stops []stop) Fix {
	text := f.shown.text
	_, statesQuoted := printed.Unquote(f.stated)
	if views := f.shown.views; len(views) == 1 && c.Certainty != sample.Saved {
		_, viewIsQuoted := printed.Unquote(views[0])
		// A view is the quoted form of output, or the bare form of a value.
		if f.shown.isValue && printed.FormOf(f.stated) == printed.Bare || !f.shown.isValue && (statesQuoted && viewIsQuoted || strings.Contains(text, "[Object]")) {
			text = views[0]
		}
	}
	if c.Certainty == sample.Saved && !c.OfValue {
		text += "\n"
	}
	switch key := r.illustrated(f); {
	case slices.ContainsFunc(stops, func(s stop) bool { return !s.stated }):
		return Fix{Refusal: "nothing is recorded from a sample that stopped early"}
	case c.Certainty == sample.Bare && printed.FormOf(f.stated) == printed.Bare && !r.resembles(c, f):
		return Fix{Refusal: "the comment has no mark, and may be a remark; start it with >>>"}
	case key != "":
		return Fix{Refusal: "the sample never writes " + key + ", so the result may illustrate data that it does not show"}
	case c.Raises || f.shown.first < len(r.records) && r.records[f.shown.first].Kind == sample.Raised:
		return Fix{Refusal: "an error is stated or raised here"}
	case f.shown.first != f.shown.last && !c.Under && c.Certainty != sample.Saved:
		return Fix{Refusal: "the line runs several times"}
	}
	return Fix{Text: text + f.remark}
}

// illustrated returns a key that an empty result was read from, and that nothing had written.
func (r *reading) illustrated(f *finding) string {
	calls := r.callsFor(f.shown)
	if len(calls) == 0 {
		return ""
	}
	last := calls[len(calls)-1]
	if !last.Command.IsNothing(&last.Got) && !printed.IsEmpty(f.shown.text) {
		return ""
	}
	before := r.calls[:r.callsBefore(f.shown.last)]
	for _, key := range last.Command.Keys(last.Args) {
		if !slices.ContainsFunc(before, func(c call) bool { return slices.Contains(c.Command.Creates(c.Args), key) }) {
			return `"` + key + `"`
		}
	}
	if last.Command.ReadsKeyspace(last.Args) && !slices.ContainsFunc(before, func(c call) bool { return c.Command.Creates(c.Args) != nil }) {
		return "a key"
	}
	return ""
}
