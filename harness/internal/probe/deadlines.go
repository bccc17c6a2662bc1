package probe

import (
	"fmt"
	"slices"
	"time"

	"github.com/rehearse/rehearse/harness/result"
)

// A lifetime of more than mostYears is a date by mistake.
const mostYears, yearMS = 20, 365 * 24 * 3600 * 1000

func (p *prober) checkTTL() finding {
	p.beginScene()
	v := p.logIn()
	if p.requireHolders(v.view); p.spec.Write != nil {
		p.mustAccept(v.cookies, p.spec.Write)
	}
	p.ask(v.cookies, p.spec.Logout)
	moments := p.stage.since(p.scene)
	for i, m := range moments {
		for _, t := range p.layout.parts(m.view) {
			switch left := m.view.left(t); {
			case left == result.NoExpiry:
				return lacksDeadline(t, moments[:i], moments[i:])
			case left > mostYears*yearMS:
				return finding{
					reason: fmt.Sprintf("%s gives %v %d years to live, which is no deadline", m.verbs(), t, left/yearMS),
					remedy: "EX and EXPIRE take a number of seconds, and not a date",
				}
			}
		}
	}
	return finding{}
}

// lacksDeadline explains a target that has none at the first of the later moments.
func lacksDeadline(t target, earlier, later []moment) finding {
	step := later[0].verbs()
	answered := slices.IndexFunc(later, func(m moment) bool { return m.commands == nil })
	switch end := later[max(0, answered)].view; {
	case !end.has(t) || end.left(t) != result.NoExpiry:
		return finding{
			reason: fmt.Sprintf("after %s, %v has no deadline until a later step; a crash in between leaves a session that never ends", step, t),
			remedy: "write the session and its lifetime in one step: SET with EX, or MULTI and EXEC",
		}
	case earlier[len(earlier)-1].view.has(t):
		return finding{reason: fmt.Sprintf("%s takes away the deadline of %v, so the session never ends", step, t), remedy: "give every write of the session a lifetime: SET with EX or KEEPTTL"}
	}
	return finding{reason: fmt.Sprintf("%s creates %v with no deadline, so it never ends", step, t), remedy: "give it a lifetime in the step that creates it: SET with EX, or MULTI and EXEC"}
}

// requireHolders keeps a check from passing for want of anything to look at.
func (p *prober) requireHolders(v view) {
	if holders, _ := p.layout.holders(v); len(holders) == 0 {
		p.fail(p.spec.errorAt("login", "this login left no key like those of the first two, so rehearse cannot tell which holds the session"))
	}
}

var noDeadline = finding{reason: "the session has no deadline to move: mend ttl first", unverified: result.AfterFailure}

// An app with a fixed end may write that end again at each request, which undoes
// a moved deadline as sliding would. Only the app's own clock tells the two apart,
// and it may round to seconds both times. The other checks fill this time.
const (
	slidingAge    = 3 * time.Second
	leastGrowthMS = 1500
)

// An agedVisit is a login that is put aside while real time passes.
type agedVisit struct {
	visit
	restore func()
}

func (p *prober) logInEarly() agedVisit {
	p.beginScene()
	return agedVisit{p.logIn(), p.keys.save()}
}

// lastDeadlines returns, for each shape, when the last target of that shape ends.
func (l *layout) lastDeadlines(v view) []int64 {
	deadlines := make([]int64, len(l.shapes))
	holders, _ := l.holders(v)
	for _, t := range holders {
		for i, s := range l.shapes {
			if _, ok := s.idOf(t); ok {
				deadlines[i] = max(deadlines[i], v.deadlines[t])
			}
		}
	}
	return deadlines
}

func (p *prober) checkSliding() finding {
	v := p.early
	p.beginScene()
	if v.restore(); !p.isSignedIn(v.cookies) { // it has run out, or the app itself remembers a later login
		v = p.logInEarly()
	}
	before := p.layout.lastDeadlines(v.view)
	if p.requireHolders(v.view); slices.Min(before) == 0 {
		return noDeadline
	}
	lifetime, growth := slices.Min(before)-v.view.now, int64(leastGrowthMS)
	if lifetime > 2*slidingAge.Milliseconds() {
		time.Sleep(slidingAge - time.Since(v.at))
	} else { // it would not outlive the wait
		growth = -lifetime / 4
	}
	v.restore()
	// Some apps renew only a session that is near its end.
	left := slices.Min(before) - p.keys.look().now
	p.keys.advance(left - max(left/10, min(left/2, slidingAge.Milliseconds())))
	p.scene = p.stage.mark()
	p.stage.remark("a browser has logged in, and has been idle for most of its time")
	if !p.isSignedIn(v.cookies) {
		return finding{reason: "the session is refused before its deadline", remedy: slidingRemedy}
	}
	var after view
	if soon(func() bool {
		after = p.keys.look()
		return slices.EqualFunc(before, p.layout.lastDeadlines(after), func(old, renewed int64) bool {
			isCap := old-slices.Min(before) > lifetime/10 // a key that outlives the others is not their countdown
			return isCap || renewed >= old+growth
		})
	}) {
		return finding{}
	}
	if slices.Min(p.layout.lastDeadlines(after)) == 0 {
		return finding{reason: fmt.Sprintf("%v takes away the session's deadline", p.spec.SignedIn), remedy: slidingRemedy}
	}
	return finding{reason: fmt.Sprintf("after %v the session still ends when the login said, so an active user is signed out", p.spec.SignedIn), remedy: slidingRemedy}
}

const slidingRemedy = `renew the lifetime at each request, with EXPIRE or GETEX; a write alone does not. If a fixed end is your policy, add skip = ["sliding"]`

func (p *prober) checkIdle() finding {
	p.beginScene()
	v := p.logIn()
	deadlines := p.layout.lastDeadlines(v.view)
	if p.requireHolders(v.view); slices.Min(deadlines) == 0 {
		return noDeadline
	}
	p.keys.advance(slices.Max(deadlines) - v.view.now + 1)
	if p.stage.remark("the session's deadlines pass"); p.isSignedIn(v.cookies) {
		return finding{
			reason: "the session has run out in Redis, and its cookie is still signed in",
			remedy: "ask Redis at every request, and refuse a cookie whose session is not there; keep no copy in the process or the cookie",
		}
	}
	return finding{}
}
