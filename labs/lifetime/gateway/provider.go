package gateway

import (
	"crypto/rand"
	"maps"
	"net/http"
	"net/url"
	"sync"
	"time"
)

// The stand-in provider knows every user name, and gives all the same secrets.
const (
	Password    = "correct horse"
	OneTimeCode = "246810"
)

const providerCookie = "provider"

// Provider stands in for an identity provider: it checks credentials, and
// issues, refreshes and revokes tokens.
type Provider struct {
	key         signingKey
	callbackURL string
	config      func() Config

	// The steps that a bug can replace.
	accepts     func(*http.Request) bool
	mustAskAnew func(*http.Request) bool

	mu   sync.Mutex
	down bool
	// Each maps a secret to its user.
	browsers, codes, refreshTokens map[string]string
}

func newProvider(key signingKey, callbackURL string, config func() Config) *Provider {
	return &Provider{
		key: key, callbackURL: callbackURL, config: config,
		accepts: func(r *http.Request) bool {
			return r.PostFormValue("password") == Password || r.PostFormValue("otp") == OneTimeCode
		},
		mustAskAnew: func(r *http.Request) bool { return r.FormValue("prompt") == "login" },
		browsers:    map[string]string{}, codes: map[string]string{}, refreshTokens: map[string]string{},
	}
}

// Revoke withdraws all that a user was granted, as when someone leaves a company.
func (p *Provider) Revoke(user string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, secrets := range []map[string]string{p.browsers, p.codes, p.refreshTokens} {
		maps.DeleteFunc(secrets, func(_, owner string) bool { return owner == user })
	}
}

// SetDown starts or ends an outage of the token endpoint.
func (p *Provider) SetDown(down bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.down = down
}

func (p *Provider) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/provider/authorize", p.serveAuthorize)
	mux.HandleFunc("POST /provider/token", p.serveToken)
	return mux
}

// serveAuthorize sends a browser back with a code: at once if it has signed in
// here before, else when it posts good credentials.
func (p *Provider) serveAuthorize(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	user := p.browsers[cookieValue(r, providerCookie)]
	if r.Method == http.MethodPost {
		if user = r.PostFormValue("user"); user == "" || !p.accepts(r) {
			writeProblem(w, http.StatusUnauthorized, "wrong_credentials")
			return
		}
		// Cookies ignore ports, so on loopback the path keeps this one to ourselves.
		http.SetCookie(w, &http.Cookie{Name: providerCookie, Value: issue(p.browsers, user), Path: "/provider", HttpOnly: true})
	} else if user == "" || p.mustAskAnew(r) {
		writeProblem(w, http.StatusUnauthorized, "credentials_needed")
		return
	}
	back := url.Values{"code": {issue(p.codes, user)}, "state": {r.FormValue("state")}}
	http.Redirect(w, r, p.callbackURL+"?"+back.Encode(), http.StatusSeeOther)
}

func (p *Provider) serveToken(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.down {
		writeUnavailable(w)
		return
	}
	code, refresh := r.PostFormValue("code"), r.PostFormValue("refresh_token")
	if user, ok := p.codes[code]; ok {
		delete(p.codes, code)
		refresh = issue(p.refreshTokens, user)
	}
	user, ok := p.refreshTokens[refresh]
	if !ok {
		writeProblem(w, http.StatusBadRequest, "invalid_grant")
		return
	}
	now, lifetime := time.Now(), p.config().TokenLifetime
	writeJSON(w, http.StatusOK, tokens{User: user, Access: p.key.sign(user, now.Add(lifetime)), Refresh: refresh, RenewAt: now.Add(lifetime / 2)})
}

func issue(secrets map[string]string, user string) string {
	secret := rand.Text()
	secrets[secret] = user
	return secret
}
