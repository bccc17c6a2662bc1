package samplerun

import (
	"slices"
	"sort"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/printed"
	"github.com/rehearse/rehearse/harness/internal/sample"
	"github.com/rehearse/rehearse/harness/result"
)

// shown is something that a sample printed, or a value that it had.
type shown struct {
	text  string
	views []string
	// first and last are its records.
	first, last int
	isValue     bool
	// oneOfMany is true if the same code showed something else at another time.
	oneOfMany bool
}

func (r *reading) recordsOf(c *sample.Claim, kinds ...sample.RecordKind) (found []int) {
	for place := c.From; place <= c.To && place > 0; place++ {
		for _, at := range r.byPlace[place] {
			// A value belongs to the statement that it is reported for, and not to what encloses it.
			if kind := r.records[at].Kind; slices.Contains(kinds, kind) && (kind != sample.Value || place == c.To) {
				found = append(found, at)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func (r *reading) join(records ...int) shown {
	var text strings.Builder
	for _, at := range records {
		text.WriteString(r.records[at].Text)
		if r.records[at].Kind == sample.Value {
			text.WriteByte('\n')
		}
	}
	s := shown{text: strings.TrimRight(text.String(), "\r\n"), first: records[0], last: records[len(records)-1], isValue: r.records[records[0]].Kind == sample.Value}
	if len(records) == 1 && len(r.records[s.first].Views) > 0 {
		s.views = r.records[s.first].Views
	}
	return s
}

// candidates lists all that a claim may be about, the likeliest first.
func (r *reading) candidates(c *sample.Claim) (found []shown) {
	if errors := r.recordsOf(c, sample.Raised, sample.Crash); len(errors) > 0 && (c.Raises || r.records[errors[0]].Kind == sample.Raised) {
		if c.Certainty != sample.Saved || c.Raises {
			return []shown{r.join(errors[0])}
		}
	}
	output, values := r.recordsOf(c, sample.Out), r.recordsOf(c, sample.Value)
	switch {
	case c.OfValue && len(values) > 0:
		s := r.join(values[len(values)-1])
		s.views = nil
		return []shown{s}
	case c.Certainty == sample.Saved && !c.OfValue:
		return r.savedCandidates(c, output)
	case c.OfValue:
		return nil
	case len(output) == 0:
		output = r.recordsOf(c, sample.Err)
	}
	if len(output) > 0 {
		found = r.outputCandidates(c, output)
	}
	if len(values) > 0 {
		if own := r.eachTime(c, values); len(found) == 0 || !c.OfOutput && printed.FormOf(own[0].text) != printed.Nothing {
			found = append(own, found...)
		}
	}
	if !c.Under || c.Whole || c.Prints && len(output) == 0 {
		return found
	}
	// Under several statements, it may be about them all.
	if wider, ok := r.linesUpTo(c, output, len(c.Stated)); ok && len(c.Stated) > c.Sure && len(found) > 0 { // lines that read as a remark may be output too
		found = append(found, wider)
	}
	switch wider, ok := r.linesUpTo(c, output, c.Sure); {
	case !ok:
	case len(output) > 0 && !printed.IsOpen(c.Stated[0]) && c.Sure > 1,
		len(output) == 0 && (c.OfOutput || len(values) == 0 || printed.FormOf(found[0].text) == printed.Nothing && !r.reads(found[0])):
		return append([]shown{wider}, found...)
	case len(output) > 0:
		return append(found, wider)
	}
	return found
}

func (r *reading) savedCandidates(c *sample.Claim, output []int) []shown {
	if len(output) > 0 {
		s := r.join(output...)
		s.views = nil
		return []shown{s}
	}
	if begun := r.recordsOf(c, sample.Begin); len(begun) > 0 && len(r.recordsOf(c, sample.Crash)) == 0 {
		at := min(begun[0]+1, len(r.records))
		return []shown{{views: []string{"None"}, first: at, last: at}} // which a session does not print
	}
	return nil
}

func (r *reading) outputCandidates(c *sample.Claim, output []int) []shown {
	all := r.join(output...)
	if c.Whole {
		return []shown{all}
	}
	found := r.eachTime(c, output)
	// What a function prints on the way is not the statement's own result.
	own := slices.DeleteFunc(slices.Clone(output), func(at int) bool { return r.records[at].Places[0] < c.From || r.records[at].Places[0] > c.To })
	if len(own) > 0 && len(own) < len(output) {
		if found = append(r.eachTime(c, own), all); c.Sure > 1 && c.Sure == lineCount(all.text) {
			found = append([]shown{all}, found...)
		}
	}
	// A comment may state the value alone, where the code prints it with words around it.
	before, after := r.Labels(c.From, c.To)
	if value, ok := strings.CutPrefix(strings.TrimSpace(found[0].text), before); ok && before+after != "" && !strings.Contains(value, "\n"+before) {
		bare := found[0]
		if bare.text, bare.views = strings.TrimSpace(strings.TrimSuffix(value, after)), nil; bare.text == "" || value != "" && before != "" && isInsideWord(before, value) {
			return found
		}
		if words := printed.Words(before + " " + after); !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(c.Stated[0], word) }) && c.Sure == 1 {
			return append([]shown{bare}, found...)
		}
		found = append(found, bare)
	}
	return found
}

// isInsideWord reports whether a label and what follows it run together, as a key that a value starts with does.
func isInsideWord(before, rest string) bool {
	return !strings.ContainsAny(before[len(before)-1:], ":=$#") && !strings.ContainsAny(rest[:1], " \t\n")
}

// eachTime is for code that may have run several times.
func (r *reading) eachTime(c *sample.Claim, records []int) []shown {
	all, first := r.join(records...), r.join(records[0])
	sameCode := !slices.ContainsFunc(records, func(at int) bool { return r.records[at].Places[0] != r.records[records[0]].Places[0] })
	if len(records) == 1 || !sameCode || c.Under && !c.Conditional {
		return []shown{all}
	}
	if !slices.ContainsFunc(records, func(at int) bool { return r.records[at].Text != r.records[records[0]].Text }) {
		return []shown{first, all}
	}
	const mostTried = 100
	found := []shown{all}
	for _, at := range records[:min(len(records), mostTried)] {
		found = append(found, r.join(at))
		found[len(found)-1].oneOfMany = true
	}
	return found
}

func lineCount(text string) int {
	count := 0
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			count++
		}
	}
	return count
}

// linesUpTo returns what whole statements printed last before a claim, if that is
// more than its own statement did, and as many lines as it states.
func (r *reading) linesUpTo(c *sample.Claim, own []int, stated int) (shown, bool) {
	end, lines := len(r.records), 0
	if len(own) > 0 {
		end = own[len(own)-1] + 1
	} else if next := slices.IndexFunc(r.records, func(record sample.Record) bool { return len(record.Places) > 0 && slices.Min(record.Places) > c.To }); next >= 0 {
		end = next
	} else if r.stopped != nil {
		return shown{}, false // the run never came here
	}
	var taken []int
	for at := end - 1; at >= 0; at-- {
		record := &r.records[at]
		if record.Kind != sample.Out {
			continue
		}
		if lines >= stated && !slices.Equal(record.Places, r.records[taken[len(taken)-1]].Places) || !c.OfOutput && r.isClaimed(record, c) {
			break
		}
		taken, lines = append(taken, at), lines+lineCount(record.Text)
	}
	if len(taken) <= len(own) {
		return shown{}, false
	}
	slices.Reverse(taken)
	return r.join(taken...), true
}

func (r *reading) isClaimed(record *sample.Record, except *sample.Claim) bool {
	for i := range r.Claims {
		if c := &r.Claims[i]; c != except && r.findings[i].outcome != remark && record.Within(c.From, c.To) {
			return true
		}
	}
	return false
}

// callsBefore counts the calls that were answered before a record.
func (r *reading) callsBefore(record int) int {
	if record >= len(r.records) {
		return len(r.calls)
	}
	return sort.Search(len(r.calls), func(i int) bool { return r.calls[i].offset > r.records[record].Offset })
}

// callsFor returns the calls that something shown may have come from: for a value
// those of its statement, and for output those since there last was any.
func (r *reading) callsFor(s shown) []call {
	from, to := 0, r.callsBefore(s.last)
	before := s.first - 1
	for s.isValue && before > 0 && (r.records[before].Kind == sample.Out || r.records[before].Kind == sample.Err) { // printed on the way
		before--
	}
	if before >= 0 {
		from = r.callsBefore(before)
	}
	if from == to && to > 0 && !s.isValue {
		from = r.batchStart(to - 1)
	}
	return r.calls[from:to]
}

// batchStart is the first of the calls that came, with nothing printed between, up to this one.
func (r *reading) batchStart(at int) int {
	return sort.Search(at, func(i int) bool { return r.calls[i].offset >= r.calls[at].offset })
}

// reads reports whether the last command behind something shown only reads.
func (r *reading) reads(s shown) bool {
	calls := r.callsFor(s)
	return len(calls) > 0 && calls[len(calls)-1].Command.ReadOnly
}

// excuseFor finds a command that this server cannot run, behind something shown or earlier on one of its keys.
func (r *reading) excuseFor(s shown) result.Excuse {
	own, keys := r.callsFor(s), map[string]bool{}
	for _, c := range slices.Backward(own) {
		if c.excuse.Reason != "" {
			return c.excuse
		}
		for _, key := range c.Command.Keys(c.Args) {
			keys[key] = true
		}
	}
	for _, c := range r.calls[:r.callsBefore(s.last)] {
		if c.excuse.Reason != "" && c.Command.MayWrite() && slices.ContainsFunc(c.Command.Keys(c.Args), func(key string) bool { return keys[key] }) {
			return c.excuse
		}
	}
	return result.Excuse{}
}
