package probe

import (
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"
	"unicode"
)

const (
	// leastBits lets a random UUID through, whose 122 bits are as good as the course's 128.
	leastBits = 112
	// leastLogins is how many ids it takes to tell which of their characters vary.
	leastLogins = 5
)

func (p *prober) checkCookie() finding {
	for len(p.issued) < leastLogins {
		p.beginScene()
		p.logIn()
	}
	p.beginScene()
	cookies := p.logIn().cookies
	sent := []jar{maps.Clone(cookies)}
	if p.spec.Write != nil { // it may set the cookie again
		p.mustAccept(cookies, p.spec.Write)
		sent = append(sent, cookies)
	}
	var faults, remedies []string
	note := func(fault, remedy string) { faults, remedies = append(faults, fault), append(remedies, remedy) }
	best := 0.0
	for _, name := range p.layout.cookies {
		ever := func(lacks func(*http.Cookie) bool) bool {
			return slices.ContainsFunc(sent, func(j jar) bool { return j[name] != nil && lacks(j[name]) })
		}
		if ever(func(c *http.Cookie) bool { return !c.HttpOnly }) {
			note(name+" is not HttpOnly, so any script on the page can read it", "set HttpOnly")
		}
		if ever(func(c *http.Cookie) bool { return c.SameSite <= http.SameSiteDefaultMode }) {
			note(name+" has no SameSite, so other sites' requests may carry it", "set SameSite=Lax")
		}
		best = max(best, varyingBits(p.valuesOf(name)))
	}
	const random = "make each id of 16 bytes from the operating system's generator"
	if p.repeatsCookies() {
		note("two logins got the same cookie", random)
	} else if best < leastBits {
		note(fmt.Sprintf("at most %.0f bits of the cookie vary from one login to the next, so it can be guessed", best), random)
	}
	return finding{reason: strings.Join(faults, "; "), remedy: strings.Join(remedies, "; ")}
}

// valuesOf returns what each login so far has put in a cookie.
func (p *prober) valuesOf(name string) (values []string) {
	for _, issued := range p.issued {
		if cookie := issued[name]; cookie != nil {
			values = append(values, unescaped(cookie.Value))
		}
	}
	return values
}

// repeatsCookies reports whether each of the session's cookies has been the same in two logins.
func (p *prober) repeatsCookies() bool {
	return !slices.ContainsFunc(p.layout.cookies, func(name string) bool {
		values := p.valuesOf(name)
		return len(slices.Compact(slices.Sorted(slices.Values(values)))) == len(values)
	})
}

// varyingBits is the most that the characters which differ between some ids can hold.
func varyingBits(ids []string) float64 {
	var varying string
	places := 0
	for at := 0; ; at++ {
		var column string
		for _, id := range ids {
			column += id[min(at, len(id)):min(at+1, len(id))]
		}
		if len(column) < max(1, len(ids)/2) { // past the end of most
			break
		}
		if strings.Trim(column, column[:1]) != "" {
			varying, places = varying+column, places+1
		}
	}
	const digits, letters = "0123456789", 26
	alphabet := 64.0
	switch oneCase := !strings.ContainsFunc(varying, unicode.IsUpper) || !strings.ContainsFunc(varying, unicode.IsLower); {
	case strings.Trim(varying, digits+".-") == "":
		alphabet = 10
	case strings.Trim(strings.ToLower(varying), digits+"abcdef.-") == "":
		alphabet = 16
	case oneCase:
		alphabet = 10 + letters
	}
	return float64(places) * math.Log2(alphabet)
}
