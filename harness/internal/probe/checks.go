package probe

import (
	"maps"
	"slices"

	"github.com/rehearse/rehearse/harness/result"
)

// A check is one claim of the course on sessions, put to the app.
type check struct {
	name, holds string
	// claim and lab are the course's, and key is the request that the check is most about.
	claim, lab, key string
	// needs is a check without which this one means nothing.
	needs string
	run   func(*prober) finding
}

// A finding is why a check fails or has no verdict. The zero value is a pass.
type finding struct {
	reason, remedy string
	// unverified is set if there is no verdict.
	unverified result.Category
}

// checks are in the order of the report.
var checks = []check{
	{"fixation", "the cookie from before the login is not signed in after it", "fixation", "rotation", "login", "", (*prober).checkFixation},
	{"ttl", "each key that holds the session has a deadline, after every step", "atomic-create", "atomic-create", "login", "", (*prober).checkTTL},
	{"sliding", "a request restarts the countdown", "sliding", "sliding", "signed_in", "", (*prober).checkSliding},
	{"idle", "once the deadlines have passed, the cookie is refused", "idle", "idle", "signed_in", "", (*prober).checkIdle},
	{"logout", "after logout the old cookie is refused", "logout", "logout", "logout", "", (*prober).checkLogout},
	{"resurrection", "a request in flight during a logout does not bring the session back", "resurrection", "logout", "logout", "logout", (*prober).checkResurrection},
	{"cookie", "the cookie is HttpOnly, has a SameSite, and is long enough and different at each login", "id-entropy", "rotation", "login", "", (*prober).checkCookie},
}

func (p *prober) checkFixation() finding {
	const remedy = "give the session a new id at each login, and end the old one"
	var v visit
	// Some apps give a visitor a session only once there is something to keep.
	for _, writes := range []bool{false, true} {
		if writes && p.spec.Write == nil {
			break
		}
		p.beginScene()
		cookies := jar{}
		if p.ask(cookies, p.spec.Visit); writes {
			p.complete(p.first, p.prepareIfAble(cookies, p.spec.Write))
		}
		if v = p.logInAs(cookies); !slices.ContainsFunc(p.layout.cookies, func(name string) bool { return v.before[name] != nil }) {
			continue
		}
		if p.stage.remark("someone else sends the cookie from before the login"); p.isSignedIn(v.before) {
			return finding{reason: "the login keeps the id that the visitor came with, so whoever planted that cookie is signed in too", remedy: remedy}
		}
		return finding{}
	}
	// A visitor gets no session here, but could be handed the cookie of one that is over.
	p.beginScene()
	if p.isSignedIn(v.cookies) || p.repeatsCookies() { // the checks of idle and of the cookie tell of these
		return finding{}
	}
	p.stage.remark("a visitor logs in with a planted cookie, of a session that is over")
	p.logInAs(maps.Clone(v.cookies))
	if p.stage.remark("someone else sends the planted cookie"); p.isSignedIn(v.cookies) {
		return finding{reason: "the login takes over any id that the browser brings, so whoever planted that cookie is signed in too", remedy: remedy}
	}
	return finding{}
}

func (p *prober) checkLogout() finding {
	p.beginScene()
	cookies := p.logIn().cookies
	stolen := maps.Clone(cookies)
	p.mustAccept(cookies, p.spec.Logout)
	if p.stage.remark("someone else sends the cookie from before the logout"); soon(func() bool { return !p.isSignedIn(stolen) }) {
		return finding{}
	}
	return finding{reason: "the old cookie is still signed in after the logout", remedy: "delete the session in Redis, with DEL or UNLINK; clearing the cookie tells only this browser"}
}
