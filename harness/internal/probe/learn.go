package probe

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// learn logs in twice, and takes away what the second login brought, a piece at a
// time, to see what signs it out.
func (p *prober) learn() *layout {
	if a := p.ask(jar{}, p.spec.SignedIn); a.ok() {
		p.fail(p.spec.errorAt("signed_in", "%v answers %v to a visitor who has not logged in; name a request that gives 2xx only when signed in", p.spec.SignedIn, a))
	}
	first, second := p.logIn(), p.logIn()
	l := &layout{shared: map[target]bool{}}
	var own, shared, earlier []target
	for _, t := range second.view.targets() {
		if l.shared[t] = first.view.has(t); l.shared[t] && t.field == "" {
			shared = append(shared, t)
		} else if !l.shared[t] && (t.field == "" || first.view.has(t.whole())) {
			own = append(own, t)
		}
	}
	restore := p.keys.save()
	signsOut := func(cookies jar, removed ...target) bool {
		defer restore()
		p.keys.remove(removed...)
		return !p.isSignedIn(cookies)
	}
	needed := func(candidates []target) []target {
		return slices.DeleteFunc(slices.Clone(candidates), func(t target) bool { return !signsOut(second.cookies, t) })
	}
	holders := needed(own)
	if len(holders) == 0 { // the app may keep a copy in its own memory
		holders = slices.DeleteFunc(slices.Clone(own), func(t target) bool { return !isNamedAfter(t, second.cookies) })
	}
	if len(holders) == 0 && len(own) > 1 && signsOut(second.cookies, own...) { // any one of them will do
		holders = own
	}
	if len(holders) == 0 {
		holders = needed(shared)
	}
	if len(holders) == 0 {
		p.fail(p.spec.errorAt("login", "the session is not in Redis: %s. The app must keep it at $REDIS_URL", describeWrites(own, shared)))
	}
	for _, t := range first.view.targets() {
		if t.field == "" || second.view.has(t.whole()) {
			earlier = append(earlier, t)
		}
	}
	for _, t := range holders {
		l.shapes = append(l.shapes, shapeOf(t, earlier))
	}
	for _, name := range slices.Sorted(maps.Keys(second.cookies)) {
		without := maps.Clone(second.cookies)
		if delete(without, name); len(without) == 0 || signsOut(without) {
			l.cookies = append(l.cookies, name)
		}
	}
	if l.cookies == nil {
		l.cookies = slices.Sorted(maps.Keys(second.cookies))
	}
	return l
}

func describeWrites(own, shared []target) string {
	if len(own)+len(shared) == 0 {
		return "the login left nothing there"
	}
	return "the browser stays signed in without " + slices.Concat(own, shared)[0].String() + " and all else that the login left there"
}

var idLike = regexp.MustCompile(`[\w+/=-]{8,}`)

// isNamedAfter reports whether a target's name has a cookie's id in it, plain or hashed.
func isNamedAfter(t target, cookies jar) bool {
	for _, cookie := range cookies {
		value := unescaped(cookie.Value)
		for _, id := range append(idLike.FindAllString(value, -1), value) {
			digest := sha256.Sum256([]byte(id))
			if len(id) >= shortestTelling && strings.Contains(t.name(), id) || strings.Contains(t.name(), hex.EncodeToString(digest[:])) {
				return true
			}
		}
	}
	return false
}
