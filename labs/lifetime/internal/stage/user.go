package stage

import (
	"fmt"
	"time"

	"github.com/rehearse/rehearse/harness/lab"
	"github.com/rehearse/rehearse/labs/lifetime/gateway"
	"github.com/rehearse/rehearse/labs/lifetime/internal/browser"
)

// User is a browser that has signed in, and a view of its session in Redis.
type User struct {
	*browser.Browser
	Keys gateway.Keys
	// Created is the session's hour 0, by the gateway's own clock.
	Created time.Time

	label  string
	stage  *Stage
	stored time.Time // by when its keys had been written
}

// Browser returns one that has never been here.
func (s *System) Browser() *browser.Browser {
	return browser.New(s.stage.ctx, s.URL, s.stage.t.Must)
}

// SignIn logs a user in with a new browser.
func (s *System) SignIn(name string) *User { return s.signIn(name, "/login") }

// SignInUnremembered is SignIn with "remember me" declined.
func (s *System) SignInUnremembered(name string) *User {
	return s.signIn(name, "/login?remember=false")
}

func (s *System) signIn(name, link string) *User {
	b := s.Browser()
	reply := b.Login(link, browser.Password(name, gateway.Password))
	if reply.Problem != "" {
		s.stage.t.Must(fmt.Errorf("%s could not sign in: %s", name, reply))
	}
	return &User{Browser: b, Keys: s.Keys(b.Cookie()), Created: reply.JudgedAt, label: s.name + ", " + name, stage: s.stage, stored: time.Now()}
}

// Thief returns whoever has copied the user's cookie.
func (u *User) Thief() *User {
	thief := *u
	thief.Browser = u.Copy()
	return &thief
}

// At runs act when the session is from old. If act ends after until, the
// window is missed: what it saw means nothing, and the lab is run again.
func (u *User) At(from, until time.Duration, act func()) {
	u.stage.t.Helper()
	u.stage.t.Probe(lab.Moment{Earliest: u.Created, Latest: u.Created}, u.stage.Real(from), u.stage.Real(until), act)
}

// After is At for a probe that counts on a TTL having run out. Redis started
// that clock a little after Created, so the wait starts later too.
func (u *User) After(from, until time.Duration, act func()) {
	u.stage.t.Helper()
	u.stage.t.Probe(lab.Moment{Earliest: u.Created, Latest: u.stored}, u.stage.Real(from), u.stage.Real(until), act)
}

// OrdersAt is one API call in a window, as for At.
func (u *User) OrdersAt(from, until time.Duration) (reply browser.Reply) {
	u.stage.t.Helper()
	u.At(from, until, func() { reply = u.Orders() })
	u.stage.t.Note("%s: an API call gets %s", u.label, reply)
	return reply
}
