package samplerun

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/rehearse/rehearse/harness/internal/printed"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/sample"
	"github.com/rehearse/rehearse/harness/result"
)

var (
	placeholder = compiled(`<[\pL][\pL _-]*>`)
	typeName    = compiled(`^(?i:int(?:eger)?|str(?:ing)?|bytes|bool(?:ean)?|float|number|list|dict|set|tuple|array|object|map|void)(?:\[.*\]|<.*>)?(?: ?\|.*)?$|^Promise\b`)
	stepOrBits  = compiled(`^(?:[-+]|0\d)`)
	callout     = compiled(`^\[\d\]$`)
	describes   = compiled(`^an? \w{3}|^(?:the|some|any|one of|whatever|whichever|either|your|random|varies|depends)\b|\b(?:or|if)\b`)
	// remarkWord is a word that people put beside a print statement to explain it.
	remarkWord = compiled(`(?i)^(?:\w{2,}(?:ed|ing|ly)|debug|verify|read|get|fetch|retrieve|lookup|confirm|inspect|check|test|log|print|show|display|output|result|response|reply|value|decode|optional|` +
		`example|demo|note|hit|miss|fast|slow|before|after|again|still|same|gone|now|new|old|first|second|third|last|final|default|random|success|fine|good|works|done|text|raw|json)$`)
	alternative = compiled(`\b(?:if|or|when|unless|means|otherwise)\b`)
)

// isSurelyStated reports whether a claim is one before anything has run.
func isSurelyStated(c *sample.Claim) bool {
	value, _, clear := printed.CutRemark(strings.Join(c.Stated[:c.Sure], "\n"))
	switch c.Certainty {
	case sample.Saved, sample.Marked:
		return true
	case sample.Labelled:
		return c.Prints && !sample.IsProse(c.Stated[0]) || printed.FormOf(value) != printed.Bare && !alternative().MatchString(c.Stated[0][min(len(value), len(c.Stated[0])):])
	default:
		return c.Prints && printed.FormOf(value) != printed.Bare && (clear || len(value) >= len(c.Stated[0]))
	}
}

// weigh says what it means that a claim's text is not what was shown: that it is
// false, that it was a remark, or that nobody can tell.
func (r *reading) weigh(c *sample.Claim, f *finding) (outcome, result.Excuse) {
	if c.Certainty == sample.Saved {
		return r.unlessUnprovable(c, f)
	}
	stated := f.unhedged()
	form, got := printed.FormOf(stated), printed.FormOf(f.shown.text)
	isResult := true
	switch {
	case alternative().MatchString(f.remark) && !strings.HasPrefix(strings.TrimSpace(f.remark), "(") && !strings.Contains(f.remark, "other "),
		typeName().MatchString(stated) && c.Certainty != sample.Marked && !typeName().MatchString(f.shown.text),
		sample.IsBound(stated), f.closest.Aligned && !slices.ContainsFunc(f.closest.Pairs, differsInEarnest),
		c.Certainty == sample.Bare && got != printed.Collection && callout().MatchString(stated):
		isResult = false
	case f.shown.isValue && !r.isOfValue(c, f, form, got):
		isResult = false
	case c.Certainty == sample.Bare && form != printed.Bare:
		before, _ := r.Labels(c.From, c.To)
		isResult = strings.TrimSpace(f.shown.text) != before || before == ""
	case c.Certainty == sample.Bare:
		isResult = r.resembles(c, f) || r.isAnotherWord(c, f)
	case sample.IsProse(stated) && c.Certainty == sample.Marked && c.Prints && !describes().MatchString(stated):
	case sample.IsProse(stated):
		words := strings.Fields(f.shown.text)
		isResult = r.resembles(c, f) || c.Prints && r.HasString(stated) ||
			got == printed.Bare && (c.OfOutput || c.Certainty == sample.Marked) && (len(words) > 2 || len(words) > 1 && strings.HasPrefix(stated, strings.Trim(words[0], ",:")+" "))
	}
	switch standIn := placeholder().FindString(stated); {
	case !isResult && c.Certainty == sample.Marked:
		return undecided, result.Excuse{Category: result.Unread, Reason: "this describes a result, and does not spell one"}
	case !isResult:
		return remark, result.Excuse{}
	case standIn != "" && !strings.Contains(f.shown.text, "<") && standIn != "<nil>" && !strings.Contains(stated, "</"):
		return undecided, result.Excuse{Category: result.Placeholder, Reason: standIn + " stands in for a value"}
	}
	return r.unlessUnprovable(c, f)
}

// differsInEarnest is false for a letter that stands for a number, as in "N visits".
func differsInEarnest(p printed.Pair) bool {
	return p.Differs() && (strings.Trim(p.Stated, "NX") != "" || p.Stated == "" || printed.FormOf(p.Printed) != printed.Number)
}

// isOfValue reports whether a comment on a statement that prints nothing is about
// its value. It may as well be about an argument, or about what the key now holds.
func (r *reading) isOfValue(c *sample.Claim, f *finding, form, got printed.Form) bool {
	if len(r.callsFor(f.shown)) == 0 {
		return c.Certainty != sample.Bare && got != printed.Bare && got != printed.Nothing && (form == got || c.Certainty == sample.Marked)
	}
	content := strings.Trim(f.stated, `'"`)
	isArgument := slices.ContainsFunc(r.callsFor(f.shown), func(sent call) bool { return slices.Contains(sent.Args, content) })
	switch {
	case c.Certainty == sample.Marked, r.reads(f.shown), c.Certainty == sample.Labelled && (form == got || got == printed.Nothing):
		return true
	case c.Certainty == sample.Labelled:
		return form != printed.Collection && !isArgument && (form != printed.Text || got != printed.Number || printed.FormOf(content) == printed.Number)
	}
	return (form == got || form == printed.Text && got == printed.Nothing) && !isArgument && !stepOrBits().MatchString(f.stated)
}

// resembles reports whether words in a comment are plainly meant as what the code shows.
func (r *reading) resembles(c *sample.Claim, f *finding) bool {
	stated, got := strings.TrimSpace(f.stated), strings.TrimSpace(f.shown.text)
	if stated == "" || got == "" {
		return false
	}
	if strings.ContainsAny(stated[:1], "[{") && stated[0] == got[0] || strings.HasPrefix(stated, "map[") && strings.HasPrefix(got, "map[") {
		return true
	}
	if label, _ := r.Labels(c.From, c.To); c.Prints && strings.HasSuffix(label, ":") && strings.HasPrefix(stated, label) {
		if value := strings.TrimSpace(stated[len(label):]); value != "" && !sample.IsProse(value) {
			return true
		}
	}
	if pairs := f.closest.Pairs; f.closest.Aligned && f.closest.Faults() < len(pairs) && !slices.ContainsFunc(pairs, func(p printed.Pair) bool {
		return p.Differs() && slices.Contains(printed.Words(strings.Join(r.Strings(c.From, c.To), " ")), p.Printed) && printed.FormOf(p.Printed) == printed.Bare &&
			!r.isStored(p.Stated, f)
	}) && (!sample.IsProse(stated) || 2*f.closest.Faults() < len(pairs)) {
		return true
	}
	if len(f.closest.Pairs) == 1 && len(f.closest.Pairs[0].Numbers()) > 0 { // such as an id or a duration
		return true
	}
	return r.isStored(stated, f) && (!c.Under || f.shown.isValue || c.Certainty != sample.Bare || printed.FormOf(got) == printed.Bare)
}

// isAnotherWord reports whether a comment with no mark gives a word or a name where
// the code printed one of the same kind: a remark would be about the code, or the run.
func (r *reading) isAnotherWord(c *sample.Claim, f *finding) bool {
	stated, got := f.unhedged(), strings.TrimSpace(f.shown.text)
	switch {
	case f.shown.isValue || got == "":
		return false
	case strings.EqualFold(stated, got), ofAKind(typeName(), stated, got), ofAKind(redisType(), stated, got):
		return true
	case !c.Prints: // as in "load(1) # Cache miss"
		return slices.ContainsFunc(r.records, func(other sample.Record) bool {
			return other.Kind == sample.Out && strings.TrimSpace(other.Text) == stated
		})
	}
	isReply := slices.ContainsFunc(r.calls[:r.callsBefore(f.shown.last)], func(sent call) bool {
		return sent.Got.Text == got || slices.ContainsFunc(sent.Got.Items, func(item reply.Value) bool { return item.Text == got })
	})
	code := strings.ToLower(r.Code(c.From, c.To) + strings.Join(r.Strings(c.From, c.To), " "))
	return isReply && !c.Under && printed.FormOf(got) == printed.Bare && !remarkWord().MatchString(stated) && !strings.Contains(code, strings.ToLower(stated)) &&
		(ofAKind(properName(), stated, got) || ofAKind(oneWord(), stated, got) && (sampleWord().MatchString(stated) || 2*levenshtein.ComputeDistance(stated, got) <= len(got)))
}

func ofAKind(kind *regexp.Regexp, a, b string) bool {
	return kind.MatchString(a) && kind.MatchString(b)
}

var (
	oneWord    = compiled(`^[a-z][\w@.:-]*\w$`)
	sampleWord = compiled(`^(?:foo|bar|baz|qux|hello|world)$|[\d@]`)
	redisType  = compiled(`^(?:string|list|set|zset|hash|stream|none|int|embstr|raw|listpack|ziplist|quicklist|intset|hashtable|skiplist)$`)
	properName = compiled(`^[A-Z][a-z]+(?: [A-Z][a-z]+){0,2}$`)
)

// isStored reports whether the sample wrote text to Redis as data, and did not just now ask for it by name.
func (r *reading) isStored(text string, f *finding) bool {
	if own := r.callsFor(f.shown); len(own) == 0 || slices.Contains(own[len(own)-1].Args, text) {
		return false
	}
	return r.HasString(text) && slices.ContainsFunc(r.calls, func(c call) bool {
		return c.Command.Writes && slices.Contains(c.Args[1:], text) && !slices.Contains(c.Command.Keys(c.Args), text) &&
			(c.Command.Fields == nil || !slices.Contains(c.Command.Fields(c.Args), text))
	})
}
