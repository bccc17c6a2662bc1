package samplerun

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/printed"
	"github.com/rehearse/rehearse/harness/internal/sample"
	"github.com/rehearse/rehearse/harness/result"
)

func (j *job) checkOf(c *sample.Claim) result.Check {
	return result.Check{File: j.File, Line: c.Line, Title: c.Title, Want: strings.TrimSpace(strings.Join(c.Stated[:c.Sure], "\n"))}
}

func (j *job) checkOfWhole() result.Check {
	return result.Check{File: j.File, Line: j.LineAt(1), Title: j.TitleAt(0)}
}

// conclude turns the runs of a sample into its verdict.
func (j *job) conclude(readings []*reading) Verdict {
	first, last := readings[0], readings[len(readings)-1]
	stops := last.stops()
	if len(first.stops()) == 0 { // as when the sample asserts the choice of the author's server
		stops = nil
	}
	type entry struct {
		check result.Check
		claim int
	}
	var entries []entry
	v := Verdict{Checks: map[int]int{}, Fixes: map[int]Fix{}}
	for i := range j.Claims {
		if check, isResult := j.judgeClaim(i, readings, stops, &v); isResult {
			entries = append(entries, entry{check, i})
		}
	}
	for _, s := range stops {
		// A claim on the line of a crash gives way to it.
		at := slices.IndexFunc(entries, func(e entry) bool { return e.check.Cause == s.Line && e.check.Line == s.Line })
		if at >= 0 {
			s.Want, entries = entries[at].check.Want, slices.Delete(entries, at, at+1)
		}
		if !s.stated {
			entries = append(entries, entry{s.Check, -1})
		}
	}
	if entries == nil {
		entries = []entry{{j.checkOfWhole(), -1}}
		entries[0].check.Status = result.Ran
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return a.check.Line - b.check.Line })
	for at, e := range entries {
		if v.Case.Checks = append(v.Case.Checks, e.check); e.claim >= 0 {
			v.Checks[e.claim] = at
		}
	}
	return v
}

func (j *job) judgeClaim(i int, readings []*reading, stops []stop, v *Verdict) (_ result.Check, isResult bool) {
	// The latest run that came as far as the claim decides.
	for len(readings) > 1 && readings[len(readings)-1].findings[i].outcome == unreached {
		readings = readings[:len(readings)-1]
	}
	c, r := &j.Claims[i], readings[len(readings)-1]
	f, check := r.findings[i], j.checkOf(c)
	if before := readings[0].findings[i]; before.outcome == holds && f.outcome != holds && !mendsAny(readings[0], r) {
		f = before // steering that helped nothing was a wrong guess
	}
	check.Got = j.Pool.Redact(f.shown.text)
	switch f.outcome {
	case remark:
		return check, false
	case holds:
		if check.Status = result.Pass; readings[0].findings[i].outcome != holds {
			check.Steered = "the server was made to choose as the page states"
		}
	case undecided:
		check.Excuse(f.excuse)
	case unreached:
		if !isSurelyStated(c) {
			return check, false
		}
		r.judgeUnreached(c, &check, stops)
	case differs:
		check.Status, check.Reason = result.Fail, "the code prints something else"
		if f.shown.isValue {
			check.Reason = "the value is something else"
		}
		why, denied := denial(i, readings)
		check.Varies = denied || len(readings) > 1 && readings[len(readings)-2].findings[i].shown.text != f.shown.text
		if denied && (why != "" || !r.showsAnotherTime(&f)) {
			check.Reason = cmp.Or(why, "Redis could not have given this")
		} else if why := chance(i, readings); why != "" {
			check.Excuse(result.Excuse{Category: result.Chance, Reason: why})
			break
		}
		v.Fixes[i] = r.fixFor(c, &f, stops)
	}
	return check, true
}

func mendsAny(first, later *reading) bool {
	for i, f := range first.findings {
		if f.outcome != holds && later.findings[i].outcome == holds {
			return true
		}
	}
	return false
}

// denial finds a rule's refusal of a reply that a claim would need.
func denial(claim int, readings []*reading) (why string, denied bool) {
	last := readings[len(readings)-1]
	for _, r := range readings {
		for _, id := range r.findings[claim].asked {
			if at := slices.IndexFunc(last.calls, func(c call) bool { return c.id == id && c.denied }); at >= 0 {
				return inSampleTerms.Replace(last.calls[at].why), true
			}
		}
	}
	return "", false
}

// inSampleTerms rewords a rule's reason: a program's commands have no lines, and nobody types them.
var inSampleTerms = strings.NewReplacer(
	"since line 0 set the lifetime", "since the lifetime was set", "since line 0", "since the lifetime was set", " on line 0", " earlier", "typing allows", "the sample allows",
)

// chance says why no run can prove a claim: where it differs, the code prints a
// time or something random. What is the same in every run must still be as stated.
func chance(claim int, readings []*reading) string {
	f := readings[len(readings)-1].findings[claim]
	var varied printed.Comparison
	if len(readings) > 1 {
		if other := readings[len(readings)-2].findings[claim]; other.outcome != unreached {
			varied = printed.Compare(other.shown.text, f.shown.text, readings[len(readings)-1].orders.at(&readings[0].Claims[claim], f.shown))
			if !varied.Aligned {
				return "the code prints something else in each run"
			}
		}
	}
	if hedge().MatchString(f.stated) && f.closest.Aligned && !slices.ContainsFunc(f.closest.Pairs, isFarOff) {
		return "the page gives this only as an example"
	}
	if !f.closest.Aligned || slices.ContainsFunc(f.closest.Pairs, func(p printed.Pair) bool {
		return p.Differs() && !readings[0].isAnotherTime(p) && !slices.ContainsFunc(varied.Pairs, func(runs printed.Pair) bool { return isAnotherDraw(p, runs) })
	}) {
		return ""
	}
	return "this part of the result comes from the clock or from chance, and not from Redis"
}

// isFarOff reports whether two numbers are too far apart for one to be about the other.
func isFarOff(p printed.Pair) bool {
	stated, errStated := strconv.ParseFloat(p.Stated, 64)
	got, errGot := strconv.ParseFloat(p.Printed, 64)
	return p.Differs() && errStated == nil && errGot == nil && (stated > 2*got || got > 2*stated)
}

// isAnotherDraw reports whether a stated word could come from whatever gave two runs different ones.
func isAnotherDraw(p, runs printed.Pair) bool {
	if !runs.Differs() || runs.Printed != p.Printed {
		return false
	}
	fixed := 0
	for i := 0; i < min(len(runs.Stated), len(runs.Printed)) && runs.Stated[i] == runs.Printed[i]; i++ {
		if strings.Contains(":_/=", runs.Printed[i:i+1]) && !strings.ContainsAny(runs.Printed[:i], "0123456789") {
			fixed = i + 1
		}
	}
	form := printed.FormOf(p.Stated)
	return strings.HasPrefix(p.Stated, p.Printed[:fixed]) && (form == printed.FormOf(p.Printed) || form == printed.Number || form == printed.Bare && len(p.Printed) > 5)
}

var clockTime = compiled(`^(?:\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d)`)

func (r *reading) showsAnotherTime(f *finding) bool {
	return slices.ContainsFunc(f.closest.Pairs, func(p printed.Pair) bool { return p.Differs() && r.isAnotherTime(p) })
}

// isAnotherTime reports whether the code printed the present moment, and the page states another.
func (r *reading) isAnotherTime(p printed.Pair) bool {
	now := time.Now()
	if strings.Contains(r.Code(1, len(r.Lines)), p.Printed) || r.Quotes(1, len(r.Lines), p.Printed) {
		return false
	}
	if clockTime().MatchString(p.Stated) && clockTime().MatchString(p.Printed) {
		return slices.ContainsFunc([]time.Time{now, now.UTC(), now.Add(-time.Minute)}, func(t time.Time) bool {
			return strings.HasPrefix(p.Printed, t.Format(time.DateOnly)) || strings.HasPrefix(p.Printed, t.Format("15:04:"))
		})
	}
	numbers := p.Numbers()
	return len(numbers) > 0 && slices.ContainsFunc([]int64{now.Unix(), now.UnixMilli()}, func(clock int64) bool {
		got, _ := strconv.ParseInt(numbers[0].Printed, 10, 64)
		return len(numbers[0].Stated) == len(numbers[0].Printed) && got > clock-clock/1e6 && got < clock+clock/1e3 // it may have a lifetime added
	})
}

func (r *reading) judgeUnreached(c *sample.Claim, check *result.Check, stops []stop) {
	switch {
	case len(stops) > 0 && len(r.recordsOf(c, sample.Begin)) == 0 || slices.ContainsFunc(stops, func(s stop) bool { return s.place >= c.From && s.place <= c.To }) ||
		len(stops) > 0 && stops[0].place == 0:
		cause := stops[0]
		for _, s := range stops {
			if s.place <= c.To {
				cause = s
			}
		}
		check.Excuse(result.Excuse{Category: cmp.Or(cause.Category, result.Broken), Reason: "the sample stopped early", Needs: cause.Needs})
		check.Cause = cause.Line
	case c.To == 0:
		check.Excuse(result.Excuse{Category: result.Unread, Reason: "no code stands before this result"})
	case c.Conditional:
		check.Excuse(result.Excuse{Category: result.Unread, Reason: "the run does not reach this line"})
	case c.Prints || c.Certainty == sample.Saved:
		check.Status, check.Reason = result.Fail, "the code never prints this"
		if why := r.excuseFor(shown{first: len(r.records), last: len(r.records)}); why.Reason != "" {
			check.Excuse(why)
		} else if why, _ := r.excuseIn(r.lastComplaint()); why.Reason != "" {
			check.Excuse(why)
		}
		check.Hint = r.lastComplaint()
	default:
		check.Excuse(result.Excuse{Category: result.Unread, Reason: "the statement prints nothing, and its value cannot be seen"})
		check.Hint = "print it"
	}
}
