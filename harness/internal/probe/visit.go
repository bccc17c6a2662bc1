package probe

import (
	"maps"
	"math"
	"time"
)

// A visit is a browser that has just logged in.
type visit struct {
	// before are its cookies as it sent the login, and cookies those it has now.
	before, cookies jar
	// view is what was in Redis at that time.
	view view
	at   time.Time
}

// logIn takes a browser to the first page and through the login, which must sign it in.
func (p *prober) logIn() visit {
	cookies := jar{}
	p.ask(cookies, p.spec.Visit)
	v := p.logInAs(cookies)
	p.issued = append(p.issued, maps.Clone(v.cookies))
	return v
}

// logInAs is logIn without the first page.
func (p *prober) logInAs(cookies jar) visit {
	login := p.prepare(cookies, p.spec.Login)
	before := maps.Clone(cookies)
	a := p.complete(p.first, login)
	var after answer
	if !soon(func() bool {
		attempt := maps.Clone(cookies)
		if after = p.ask(attempt, p.spec.SignedIn); after.ok() {
			cookies = attempt
		}
		return after.ok() || p.failed()
	}) {
		p.fail(p.spec.errorAt("login", "the login does not sign in: %v answered %v%s, and then %v answered %v", p.spec.Login, a, noCookie(cookies), p.spec.SignedIn, after))
	}
	return visit{before, cookies, p.keys.look(), time.Now()}
}

func noCookie(cookies jar) string {
	if len(cookies) > 0 {
		return ""
	}
	return " and set no cookie (one that is Secure may need the header X-Forwarded-Proto)"
}

// isSignedIn asks with a copy of the cookies, so that they stay as they were.
func (p *prober) isSignedIn(cookies jar) bool {
	return p.ask(maps.Clone(cookies), p.spec.SignedIn).ok()
}

// mustAccept sends a request that a signed-in browser is expected to get through with.
func (p *prober) mustAccept(cookies jar, r *request) {
	if a := p.ask(cookies, r); a.refused() {
		p.fail(p.spec.errorAt(r.key, "%v answers %v to a browser that is signed in", r, a))
	}
}

// beginScene ends every session, lets all that has a deadline run out, and starts a timeline.
// So a limit on logins that the app keeps in Redis is never met.
func (p *prober) beginScene() {
	p.keys.remove(p.layout.parts(p.keys.look())...)
	p.keys.advance(math.MaxInt64)
	p.scene = p.stage.mark()
	p.stage.remark("")
}
