package samplerun

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rehearse/rehearse/harness/internal/printed"
	"github.com/rehearse/rehearse/harness/internal/sample"
	"github.com/rehearse/rehearse/harness/result"
)

// A reading holds a sample's claims against one run. It is pure.
type reading struct {
	*sample.Sample
	*run
	// findings go with the claims.
	findings []finding
	// byPlace lists the records that each place had a part in.
	byPlace map[int][]int
	orders  orders
}

type outcome uint8

const (
	unreached outcome = iota // the code showed nothing
	holds
	differs
	remark    // the comment states no result
	undecided // the excuse says why
)

// A finding is what a run says of one claim.
type finding struct {
	outcome outcome
	excuse  result.Excuse
	// shown is what the claim is best held against, and closest how its text compares.
	shown   shown
	closest printed.Comparison
	// stated is the claim's text without its remark.
	stated, remark string
	// asked are the calls that would need other replies for it to hold.
	asked []callID
}

// unhedged is the stated text without a word such as "about".
func (f finding) unhedged() string {
	stated := strings.TrimSpace(f.stated)
	return stated[len(hedge().FindString(stated)):]
}

// isOpen reports whether another run may change the verdict.
func (f finding) isOpen() bool { return f.outcome == differs }

func read(s *sample.Sample, ran *run) *reading {
	r := &reading{Sample: s, run: ran, byPlace: map[int][]int{}, findings: make([]finding, len(s.Claims))}
	r.orders.reading = r
	for i, record := range ran.records {
		for _, place := range record.Places {
			r.byPlace[place] = append(r.byPlace[place], i)
		}
	}
	for i := range s.Claims {
		r.findings[i] = r.find(&s.Claims[i])
	}
	return r
}

func (r *reading) find(c *sample.Claim) (f finding) {
	f.stated = strings.Join(c.Stated[:c.Sure], "\n")
	if c.Certainty != sample.Saved {
		if value, note, clear := printed.CutRemark(f.stated); clear || c.Certainty != sample.Bare {
			f.stated, f.remark = value, note
		} else if c.Prints && counted().MatchString(f.stated) {
			f.stated, f.remark, _ = strings.Cut(f.stated, " ")
			f.remark = " " + f.remark
		}
	}
	if c.Unrunnable != "" {
		f.outcome, f.excuse = undecided, result.Excuse{Category: result.Shell, Reason: c.Unrunnable}
		return f
	}
	candidates := r.candidates(c)
	if len(candidates) == 0 {
		return f
	}
	f.shown, f.outcome = candidates[0], differs
	spellings := spellingsOf(c)
	if !slices.Contains(spellings, f.stated) {
		spellings = append(spellings, f.stated)
	}
	if r.Language == sample.JavaScript || r.Language == sample.TypeScript || r.Language == sample.Go { // where 2.0 is 2
		spellings = append(spellings, wholeNumber().ReplaceAllString(f.stated, "$1$2"))
	}
	for _, candidate := range candidates {
		comparison := r.compare(c, spellings, candidate)
		switch {
		case comparison.Equal() && candidate.oneOfMany && c.Certainty == sample.Bare:
			f.outcome = remark
			return f
		case comparison.Equal() && candidate.oneOfMany:
			f.outcome, f.excuse = undecided, result.Excuse{Category: result.Unread, Reason: "the line runs several times, and this is its result only at some of them"}
			return f
		case comparison.Equal():
			f.shown, f.closest, f.outcome = candidate, comparison, holds
			if c.Certainty == sample.Bare && candidate.isValue && len(r.callsFor(candidate)) == 0 {
				f.outcome = remark // it repeats a constant
			}
			return f
		case comparison.Better(f.closest) && !candidate.oneOfMany:
			if f.closest = comparison; f.shown.isValue && !candidate.isValue && printed.FormOf(f.stated) == printed.Bare {
				f.shown = candidate // words under a call are about what it prints
			}
		}
	}
	if !c.Raises && r.recordsOf(c, sample.Crash) != nil {
		return finding{} // it was cut short
	}
	if why := r.excuseFor(f.shown); why.Reason != "" && isSurelyStated(c) {
		f.outcome, f.excuse = undecided, why
	} else {
		f.outcome, f.excuse = r.weigh(c, &f)
	}
	return f
}

func compiled(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

var (
	hedge          = compiled(`^(?i:~|≈|e\.g\.,?|approx\.|(?:about|around|approximately|roughly|something like|for example)[,:]? ) *`)
	counted        = compiled(`^\d+ (?:seconds?|secs?|items?|members?|elements?|keys?|fields?|entries)(?: left| remaining)?$`)
	choices        = compiled(`^[^\s\[{(]+(?:, \S+)*(?: or \S+)+$`)
	betweenChoices = compiled(`,? or |, `)
	wholeNumber    = compiled(`((?:^|[\s\[(:{,])-?\d+)\.0+($|[\s\])},])`)
	blank          = compiled(`^(?i:[<(](?:empty(?: string| line)?|blank|nothing|no output)[>)])$`)
)

// spellingsOf lists what a claim may be stating, with less and less taken for a remark.
func spellingsOf(c *sample.Claim) (spellings []string) {
	add := func(text string) {
		if text = strings.TrimSpace(text); !slices.Contains(spellings, text) {
			spellings = append(spellings, text)
		}
	}
	const mostTried = 50
	for count := min(len(c.Stated), c.Sure+mostTried); count >= c.Sure; count-- {
		lines := slices.Clone(c.Stated[:count])
		text := strings.Join(lines, "\n")
		if c.Certainty == sample.Saved {
			add(text)
			if value, _, found := strings.Cut(text, "  # "); found && count == 1 {
				add(value)
			}
			continue
		}
		whole := strings.TrimSpace(text)
		text = strings.TrimPrefix(whole[len(hedge().FindString(whole)):], "Uncaught ")
		add(text)
		add(whole)
		add(blank().ReplaceAllString(text, ""))
		if value := strings.TrimRight(text, ".;"); len(value) == len(text)-1 && printed.FormOf(value) != printed.Bare {
			add(value)
		}
		if choices().MatchString(text) {
			for _, choice := range betweenChoices().Split(text, -1) {
				add(choice)
			}
		}
		if value, _, clear := printed.CutRemark(text); clear || c.Certainty != sample.Bare {
			add(value)
		}
		for i, line := range lines {
			if value, _, clear := printed.CutRemark(line); clear {
				lines[i] = value
			}
		}
		add(strings.Join(lines, "\n"))
	}
	return spellings
}

// compare returns the closest of all the ways to hold a claim against what was shown.
func (r *reading) compare(c *sample.Claim, spellings []string, s shown) (best printed.Comparison) {
	order := r.orders.at(c, s)
	for _, stated := range spellings {
		for _, text := range slices.Concat([]string{s.text}, s.views) {
			if comparison := printed.Compare(stated, text, order); comparison.Better(best) {
				best = comparison
			}
			if best.Equal() {
				return best
			}
		}
		// Where the value's type is not known, quotes may only mark where the text ends.
		if content, ok := printed.Unquote(stated); ok && c.Certainty != sample.Saved && (s.views == nil && (!s.isValue || r.Language == sample.Go) || stated[0] == '`') {
			if comparison := printed.Compare(content, s.text, order); comparison.Better(best) {
				best = comparison
			}
		}
		// So too for several values side by side, and for the members of Go's slices.
		if plain := printed.Plain(stated); c.Certainty != sample.Saved && s.views == nil && (r.Language == sample.Go || !s.isValue && !strings.ContainsAny(s.text, `'"[{`)) {
			if comparison := printed.Compare(plain, s.text, order); comparison.Better(best) {
				best = comparison
			}
		}
	}
	return best
}

// differsFrom reports whether some open claim met other text in another run.
func (r *reading) differsFrom(other *reading) bool {
	for i, f := range r.findings {
		if f.isOpen() && f.shown.text != other.findings[i].shown.text {
			return true
		}
	}
	return false
}
