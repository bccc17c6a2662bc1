package match

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/lifetime"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/result"
)

// timeClaim is what one documented value says of the page's clock.
type timeClaim struct {
	lifetime.Span
	target command.Target
	// For a lifetime reply: the value on the page, the lifetime that was set,
	// and how the reply is rounded.
	shown    *reply.Value
	lifeMS   int64
	rounding rounding
}

// rounding is how a reply is made from milliseconds: (ms + offset) / unit.
type rounding struct{ unit, offset int64 }

func (j *judge) roundingOf(l *command.Lifetime) rounding {
	unit := l.Unit.Milliseconds()
	if l.RoundsUp && j.Server.Name != "valkey" {
		return rounding{unit, unit - 1}
	}
	return rounding{unit, unit / 2}
}

func (r rounding) of(ms int64) int64 { return (max(0, ms) + r.offset) / r.unit }

// bounds returns the milliseconds that round to n.
func (r rounding) bounds(n int64) (least, most int64) {
	n = min(n, math.MaxInt64/4/r.unit)
	return max(0, n*r.unit-r.offset), (n+1)*r.unit - r.offset - 1
}

// tickMS allows for the server's clock ticking on each side of a measurement.
const tickMS = 2

// elapsed bounds the time that the server saw pass between two steps.
func (j *judge) elapsed(from, to int) (least, most int64) {
	moved := j.movedMS[to] - j.movedMS[from]
	return max(0, (j.seen[to].Sent-j.seen[from].Received).Milliseconds()) + moved - tickMS,
		(j.seen[to].Received - j.seen[from].Sent).Milliseconds() + moved + tickMS
}

func (j *judge) fitsLifetimes(want *reply.Value, c *call) bool {
	if !c.got.IsAggregate() {
		return j.fitsLifetime(want, c.got, c, 0)
	}
	return sameAggregate(want, c.got) && j.sequence(want.Items, len(c.got.Items), 1, func(item *reply.Value, at int) bool {
		return j.fitsLifetime(item, &c.got.Items[at], c, at)
	})
}

func (j *judge) fitsLifetime(want, got *reply.Value, c *call, at int) bool {
	shown, isNumber := wholeNumber(want)
	actual, _ := got.AsInt()
	if !isNumber || want.Kind == reply.Bulk || want.Kind == reply.Double || got.Kind != reply.Integer || shown < 0 || actual < 0 || at >= len(c.deadlines) {
		return j.fits(want, got, nil)
	}
	d, r := c.deadlines[at], j.roundingOf(c.command.Lifetime)
	if c.command.Lifetime.Absolute {
		return j.fitsDate(shown, got, d, r)
	}
	if d == nil || d.Blurred || d.Absolute {
		return j.fitsUntracked(shown, actual, d, r)
	}
	fastest, slowest := j.elapsed(d.SetAt, j.at)
	if least, most := r.bounds(actual); d.MS-slowest > most || d.MS-fastest < least { // something unknown to the table changed it
		return j.fitsUntracked(shown, actual, nil, r)
	}
	least, most := r.bounds(shown)
	span := lifetime.Span{From: d.SetAt, To: j.at, Least: d.MS - most, Most: d.MS - least}
	if stated, _ := j.clock.Between(d.SetAt, j.at); shown >= actual { // what this run took, a reader may take
		span.Least = min(span.Least, stated)
	}
	j.trialClaims = append(j.trialClaims, timeClaim{Span: span, target: c.targets[at], shown: want, lifeMS: d.MS, rounding: r})
	return true
}

// fitsUntracked checks a lifetime whose start is not known: it cannot exceed
// what is really left, nor fall short by more than the page's delays.
func (j *judge) fitsUntracked(shown, actual int64, d *lifetime.Deadline, r rounding) bool {
	from := j.freshAt
	if d != nil {
		from = d.SetAt
	}
	_, slowest := j.elapsed(from, j.at)
	stated, longest := j.clock.Between(from, j.at)
	least, most := actual-(longest-stated+r.unit-1)/r.unit, actual+max(0, slowest-stated+r.unit/2)/r.unit
	if d != nil && d.Absolute { // counted from the author's day, not ours
		if most = r.of(d.MS - firstRedisMS); d.Shown {
			least, most = r.of(d.ShownMS-(longest-stated)), r.of(d.ShownMS+r.unit/2-1)
		}
		j.trialShown = append(j.trialShown, shownDeadline{d, shown * r.unit})
	}
	return shown >= least && shown <= most || j.reject(fmt.Sprintf("it can be from %d to %d here", max(0, least), most))
}

type shownDeadline struct {
	deadline *lifetime.Deadline
	ms       int64
}

// fitsDate checks a deadline given as a Unix time. One that was set as a
// lifetime counts from the author's clock, but must then stay the same.
func (j *judge) fitsDate(shown int64, got *reply.Value, d *lifetime.Deadline, r rounding) bool {
	actual, _ := got.AsInt()
	if d != nil && d.Absolute && !d.Blurred && j.movedMS[j.at] > j.movedMS[d.SetAt] {
		actual = r.of(d.MS)
	}
	if d != nil && d.Absolute {
		j.correct(got, strconv.FormatInt(actual, 10))
		return shown == actual
	}
	if d != nil && d.Shown {
		j.correct(got, strconv.FormatInt(r.of(d.ShownMS), 10))
	}
	least, most := r.bounds(shown)
	lifeMS := actual*r.unit - j.nowMS
	if most-lifeMS < firstRedisMS || least-lifeMS > j.nowMS+clockSkewMS {
		return j.reject("that is not the Unix time of a lifetime set on any day since Redis began")
	}
	if d == nil {
		return true
	}
	if last := len(j.trialShown) - 1; last >= 0 && j.trialShown[last].deadline == d && j.trialShown[last].ms != shown*r.unit {
		j.correct(got, strconv.FormatInt(j.trialShown[last].ms/r.unit, 10))
		return j.reject("one command set these deadlines, so they are equal")
	}
	j.trialShown = append(j.trialShown, shownDeadline{d, shown * r.unit})
	// A reading in seconds and one in milliseconds agree only to the second.
	const second = 1000
	gap := max(d.ShownMS-shown*r.unit, shown*r.unit-d.ShownMS)
	coarse := r.unit == second || d.ShownMS%second == 0
	return !d.Shown || gap == 0 || coarse && gap < second || j.reject("the deadline has not changed since the page last showed it")
}

// noteSightings records that a key was still there, or had expired, at this step.
func (j *judge) noteSightings(c *call) {
	for _, target := range j.seen[j.at].Expired {
		if d := j.ledger.Of(c.db, target); d != nil && !d.Absolute {
			j.claims = append(j.claims, timeClaim{From: d.SetAt, To: j.at, Least: d.MS, Most: math.MaxInt64 / 4, target: target})
		}
		j.ledger.Forget(c.db, target)
	}
	if c.command.Lifetime != nil || !c.command.ReadOnly || j.steps[j.at].Want == nil || !j.ledger.Tracks(c.db, c.command, c.args) {
		return
	}
	for _, sighting := range lifetime.Sightings(c.command, c.args, *c.got) {
		target, d := j.ledger.Ending(c.db, sighting.Target)
		if d == nil || d.Absolute || d.Blurred {
			continue
		}
		least, most := j.clock.Between(d.SetAt, j.at)
		if j.Audit && least > 0 && max(d.MS-least, least-d.MS) < edgeMS {
			j.warn(fmt.Sprintf("this probe is within %d ms of the deadline, so the machine's speed decides its reply", edgeMS))
		}
		if !sighting.Gone && least < d.MS && d.MS <= most {
			j.claims = append(j.claims, timeClaim{From: d.SetAt, To: j.at, Most: d.MS, target: target})
		}
	}
}

func spansOf(claims []timeClaim) []lifetime.Span {
	spans := make([]lifetime.Span, len(claims))
	for i, claim := range claims {
		spans[i] = claim.Span
	}
	return spans
}

// settleClock fails the steps whose claims about time cannot hold with the rest.
func (j *judge) settleClock() {
	for _, misfit := range j.clock.Fit(spansOf(j.claims)) {
		claim := j.claims[misfit.Index]
		check := &j.checks[claim.To]
		if check.Status != result.Pass && !check.Varies {
			continue
		}
		check.Status, check.Varies, check.Reason = result.Fail, true, j.explainMisfit(claim, misfit)
		if j.TypingDelay > 0 && misfit.Against < 0 && claim.Least > 0 && !j.strict {
			check.Hint = "if more time passes here, say so in a comment: # wait 2 minutes"
		}
		if claim.shown == nil {
			continue
		}
		if j.fixes[claim.To].Replies == nil {
			j.fixes[claim.To] = Fix{Replies: reply.Clone(j.readings[claim.To])}
		}
		replaceTwin(j.readings[claim.To], j.fixes[claim.To].Replies, map[*reply.Value]string{
			claim.shown: strconv.FormatInt(claim.rounding.of(claim.lifeMS-misfit.Passed), 10),
		})
	}
}

// replaceTwin gives new texts to the values that stand in twins where the named ones do in originals.
func replaceTwin(originals, twins []reply.Value, texts map[*reply.Value]string) {
	for i := range originals {
		if text, ok := texts[&originals[i]]; ok {
			twins[i].Text = text
		}
		replaceTwin(originals[i].Items, twins[i].Items, texts)
	}
}

func (j *judge) explainMisfit(claim timeClaim, misfit lifetime.Misfit) string {
	setOn := j.steps[claim.From].Line
	least, most := j.clock.Between(claim.From, claim.To)
	switch {
	case misfit.Against >= 0:
		need := fmt.Sprintf("at least %v", ms(claim.Least))
		if misfit.Passed > claim.Most {
			need = fmt.Sprintf("at most %v", ms(claim.Most))
		}
		return fmt.Sprintf("for this reply %s passed since line %d, which the reply on line %d rules out", need, setOn, j.steps[j.claims[misfit.Against].To].Line)
	case claim.Most < 0:
		return fmt.Sprintf("that is more than the %v set on line %d", ms(claim.lifeMS), setOn)
	case claim.Most < least:
		return fmt.Sprintf("%v has passed since line %d set the lifetime", ms(least), setOn)
	case j.strict:
		return fmt.Sprintf("that needs %v to pass since line %d, and under @clock strict only %v does", ms(claim.Least), setOn, ms(most))
	}
	return fmt.Sprintf("that needs %v to pass since line %d, and typing allows %v at most", ms(claim.Least), setOn, ms(most))
}

func ms(n int64) time.Duration {
	d := time.Duration(min(n, math.MaxInt64/int64(time.Millisecond))) * time.Millisecond
	if d > 10*time.Second {
		return d.Round(time.Second / 10)
	}
	return d
}

// ranOutOnUs reports whether a key that the page shows alive may have expired
// only because this run was slower than a reader need be.
func (j *judge) ranOutOnUs(c *call) bool {
	for _, target := range c.command.Targets(c.args) {
		_, d := j.ledger.Ending(c.db, target)
		if d == nil || d.Absolute || d.SetAt == j.at {
			continue
		}
		stated, _ := j.clock.Between(d.SetAt, j.at)
		if _, slowest := j.elapsed(d.SetAt, j.at); stated < d.MS && d.MS <= slowest {
			return true
		}
	}
	return false
}
