package samplerun

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/printed"
	"github.com/rehearse/rehearse/harness/internal/rule"
	"github.com/rehearse/rehearse/harness/internal/sample"
	"github.com/rehearse/rehearse/harness/result"
)

// opaque is how Python prints an object that has no text of its own.
var opaque = compiled(`^<\w+(?:\.\w+)+[ (<].*>$`)

// unlessUnprovable is for a result that is not what was shown. It differs, unless no run could show it.
func (r *reading) unlessUnprovable(c *sample.Claim, f *finding) (outcome, result.Excuse) {
	var exchanges []rule.Exchange
	for _, sent := range r.callsFor(f.shown) {
		exchanges = append(exchanges, sent.Exchange)
	}
	switch {
	case rule.StopsMidWalk(exchanges):
		return undecided, result.Excuse{Category: result.Chance, Reason: "this is one page of a scan, and no two servers cut those alike"}
	case opaque().MatchString(f.shown.text) && strings.HasSuffix(f.stated, ">"):
		return undecided, result.Excuse{Category: result.Program, Reason: "this is one of the client's objects, which each of its versions prints in its own way"}
	case r.needsPause(c, f):
		return undecided, result.Excuse{Category: result.Placeholder, Reason: "the page lets time pass here, but the code does not wait"}
	}
	return differs, result.Excuse{}
}

// needsPause reports whether a result is one that a key's deadline would bring about, in the time that the page lets pass.
func (r *reading) needsPause(c *sample.Claim, f *finding) bool {
	pause, unsaid := r.PauseBefore(c), time.Duration(0)
	if r.Typed {
		unsaid = 5 * time.Second // as in a transcript
	}
	return slices.ContainsFunc(r.callsFor(f.shown), func(sent call) bool {
		return sent.life > 0 && (sent.life <= max(pause, unsaid) && printed.IsEmpty(f.stated) || sent.Command.Lifetime != nil && f.isLowerBy(pause, sent.Command.Lifetime.Unit))
	})
}

// isLowerBy reports whether the stated lifetime is the shown one after about that pause.
func (f *finding) isLowerBy(pause, unit time.Duration) bool {
	stated, errStated := strconv.Atoi(f.unhedged())
	got, errGot := strconv.Atoi(f.shown.text)
	passed := time.Duration(got-stated) * unit
	return errStated == nil && errGot == nil && stated >= 0 && passed > 5*time.Second && passed <= pause+2*time.Second
}
