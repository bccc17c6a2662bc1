// Package anatomy takes one session apart, from login to logout.
package anatomy

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/rehearse/rehearse/harness/lab"
	"github.com/rehearse/rehearse/labs/lifetime/gateway"
	"github.com/rehearse/rehearse/labs/lifetime/internal/browser"
	"github.com/rehearse/rehearse/labs/lifetime/internal/stage"
)

// Run signs in, looks at what that made, follows one request, and signs out.
func Run(ctx context.Context, t *lab.T) error {
	s := stage.Unscaled(ctx, t)
	var hops trace
	system := s.StartWith("fixed", gateway.Options{Config: stage.Config(), Observe: hops.add})

	s.Heading("Login: the identity provider decides")
	s.Inspected("login", "a wrong password", system.Browser().Login("/login", browser.Password("ada", "guess")), "401 wrong_credentials")
	s.Inspected("login", "a one-time code", system.Browser().Login("/login", url.Values{"user": {"bob"}, "otp": {gateway.OneTimeCode}}), "200")
	ada := system.SignIn("ada")
	tokens := ada.Vault()
	s.Inspected("login", "the right password puts two tokens in the vault", tokens["access"] != "" && tokens["refresh"] != "", "true")

	s.Heading("Four parts, four clocks")
	s.Inspected("opaque", "cookies in the browser", len(ada.Cookies()), "1")
	s.Inspected("parts", "keys in Redis", ada.HoursLeft(), "ticket 48 h, registry 48 h, vault 48 h")
	before := ada.Deadlines()
	t.Redis.Expire(ctx, ada.Keys.Vault, time.Hour)
	s.Inspected("parts", "after EXPIRE on the vault alone", ada.Deadlines().Since(before), "ticket unmoved, registry unmoved, vault earlier")

	s.Heading("One request, hop by hop")
	hops.take()
	s.Inspected("request", "GET /api/orders", ada.Orders().Body, `{"orders_of":"ada"}`)
	s.Inspected("request", "who was shown what", hops.take(), "front door: cookie > session service: cookie > backend: token")
	s.Inspected("opaque", "a token ever reached the browser", ada.Saw(tokens["access"]) || ada.Saw(tokens["refresh"]), "false")

	s.Heading("A logout that only clears the cookie, then one that clears everything")
	eve := s.Start("broken", stage.Config(), gateway.CookieOnlyLogout).SignIn("eve")
	thief := eve.Thief()
	eve.Logout()
	s.Inspected("logout", "broken: left in Redis", eve.Parts(), "ticket, registry, vault")
	s.Inspected("logout", "broken: a copy of the cookie", thief.Orders(), "200")
	thief = ada.Thief()
	ada.Logout()
	s.Inspected("logout", "fixed: cookies in the browser", len(ada.Cookies()), "0")
	s.Inspected("logout", "fixed: left in Redis", ada.Parts(), "nothing")
	s.Inspected("logout", "fixed: a copy of the cookie", thief.Orders(), "401 no_session")

	s.Heading("The next person at Ada's computer clicks on login, and types nothing")
	s.Inspected("prompt", "remember me, the default", ada.Login("/login", nil).Body, `{"user":"ada"}`)
	ada.Redirects = nil
	s.Inspected("prompt", "remember me declined", ada.Login("/login?remember=false", nil), "401 credentials_needed")
	s.Inspected("prompt", "what the redirect asked of the provider", "prompt="+ada.Redirects[0].Query().Get("prompt"), "prompt=login")
	return nil
}

// trace notes which credentials each server is shown.
type trace struct {
	mu   sync.Mutex
	hops []string
}

func (tr *trace) add(server string, r *http.Request) {
	var shown []string
	if _, err := r.Cookie(gateway.CookieName); err == nil {
		shown = append(shown, "cookie")
	}
	if r.Header.Get("Authorization") != "" {
		shown = append(shown, "token")
	}
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.hops = append(tr.hops, fmt.Sprintf("%s: %s", server, strings.Join(shown, " and ")))
}

func (tr *trace) take() string {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	defer func() { tr.hops = nil }()
	return strings.Join(tr.hops, " > ")
}
