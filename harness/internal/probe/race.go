package probe

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rehearse/rehearse/harness/result"
)

const (
	// mostGaps bounds the steps of one request that are held in turn.
	mostGaps = 16
	// logoutPatience is how long a logout may take before it is taken to wait for the held request.
	logoutPatience = 2 * time.Second
	// retriesOfALock is how often one step is repeated by a logout that waits for a lock.
	retriesOfALock = 4
)

// checkResurrection holds each request at each of its steps on the session, and logs out meanwhile.
func (p *prober) checkResurrection() finding {
	other, why := p.secondInstance()
requests:
	for _, r := range []*request{p.spec.Write, p.spec.SignedIn} {
		for gap := 0; r != nil && gap < mostGaps; gap++ {
			outcome, step := p.race(r, gap, other)
			switch {
			case outcome == neverHeld:
				continue requests
			case outcome == resurrected && p.holdsNoSession():
				return finding{
					reason: fmt.Sprintf("%v began before the logout, and after it the browser is signed in again, though Redis has no session", r),
					remedy: "keep no copy of the session in the process",
				}
			case outcome == resurrected:
				return finding{
					reason: fmt.Sprintf("%v began before the logout and sent %s after it, and the browser is signed in again", r, step),
					remedy: "write only to a session that still exists, in one step: SET with XX, HSETEX with FXX, WATCH, or a script",
				}
			case outcome == logoutBlocked && other == p.first:
				return finding{reason: "a logout waits behind the held request, and " + why, unverified: result.Program}
			}
		}
	}
	return finding{}
}

func (p *prober) holdsNoSession() bool {
	holders, _ := p.layout.holders(p.keys.look())
	return len(holders) == 0
}

// secondInstance returns where to log out. Many apps have one connection to
// Redis, so that holding a request would hold a logout in the same process too.
// If only the first will do, it says why.
func (p *prober) secondInstance() (_ *instance, why string) {
	if p.second == nil {
		return p.first, "a second instance of the app does not start: " + p.secondFailure.Error()
	}
	p.beginScene()
	cookies := p.logIn().cookies
	p.complete(p.second, p.prepare(maps.Clone(cookies), p.spec.Logout))
	if !soon(func() bool { return !p.isSignedIn(cookies) }) {
		return p.first, "a second instance of the app cannot log out a session of the first; give both the same secret"
	}
	return p.second, ""
}

type raceOutcome uint8

const (
	// neverHeld means that the request has no such step.
	neverHeld raceOutcome = iota
	stayedOut
	// logoutBlocked means that the logout did not end until the request went on.
	logoutBlocked
	resurrected
)

// race lets a request take some steps on its session, and holds the next one while the browser logs out.
func (p *prober) race(r *request, steps int, other *instance) (_ raceOutcome, heldStep string) {
	p.beginScene()
	cookies := p.logIn().cookies
	slow, logout := p.prepare(cookies, r), p.prepare(cookies, p.spec.Logout)
	slow.cookies, logout.cookies = maps.Clone(cookies), maps.Clone(cookies)
	_, ids := p.layout.holders(p.keys.look())
	g := &gate{on: p.first, ids: ids, after: steps, held: make(chan moment, 1), open: make(chan struct{})}
	p.stage.setGate(g)
	slowDone := p.begin(p.first, slow)
	held, isHeld := p.awaitHold(g, slowDone)
	if !isHeld {
		return neverHeld, ""
	}
	heldStep = held.verbs()
	p.stage.remark(fmt.Sprintf("%v is held before %s", r, heldStep))
	from := p.stage.mark()
	logoutDone := p.begin(other, logout)
	outcome := p.awaitLogout(logoutDone, from)
	p.stage.remark(fmt.Sprintf("%v goes on", r))
	close(g.open)
	<-slowDone.ended
	<-logoutDone.ended
	p.stage.settle()
	// The late answer may have handed the browser a new id.
	out := func() bool {
		return !p.isSignedIn(cookies) && (slow.cookies.header() == cookies.header() || !p.isSignedIn(slow.cookies))
	}
	if !logoutDone.refused() && !soon(out) {
		outcome = resurrected
	}
	return outcome, heldStep
}

// A flight is a request that is under way. Its answer is there once it has ended.
type flight struct {
	answer
	ended chan struct{}
}

func (p *prober) begin(in *instance, c call) *flight {
	f := &flight{ended: make(chan struct{})}
	go func() {
		defer close(f.ended)
		f.answer = p.send(in, c)
	}()
	return f
}

func (p *prober) awaitHold(g *gate, slow *flight) (moment, bool) {
	select {
	case held := <-g.held:
		return held, true
	case <-slow.ended:
	}
	time.Sleep(lateWrite / 2) // it may write after it has answered
	if p.stage.takeDown(g) {
		return moment{}, false
	}
	return <-g.held, true
}

// awaitLogout waits until a logout has done its work, or shows that it waits for the held request.
func (p *prober) awaitLogout(logout *flight, from int) raceOutcome {
	for patience := time.After(logoutPatience); ; {
		select {
		case <-logout.ended:
			p.stage.settle()
			return stayedOut
		case <-patience:
			return logoutBlocked
		case <-time.After(quiet):
		}
		if spins(p.stage.since(from)) {
			return stayedOut
		}
	}
}

// spins reports whether the latest steps are all one command on one key.
func spins(moments []moment) bool {
	differs := func(m moment) bool {
		last := moments[len(moments)-1].commands
		return m.commands == nil || !slices.Equal(m.commands[0][:min(2, len(m.commands[0]))], last[0][:min(2, len(last[0]))])
	}
	return len(moments) >= retriesOfALock && moments[len(moments)-1].commands != nil && !slices.ContainsFunc(moments[len(moments)-retriesOfALock:], differs)
}
