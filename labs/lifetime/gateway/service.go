package gateway

import (
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// service is the HTTP face of sessions. Browsers reach all of it through the
// front door, except /verify, which is for the front door itself.
type service struct {
	*sessions
	authorizeURL string
}

// loginCookie lives only from /login to /callback, and ties the two together.
const (
	loginCookie = "login"
	forgetMe    = ".forget"
)

func (s service) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /login", s.serveLogin)
	mux.HandleFunc("GET /callback", s.serveCallback)
	mux.HandleFunc("GET /status", s.serveStatus)
	mux.HandleFunc("POST /logout", s.serveLogout)
	mux.HandleFunc("POST /verify", s.serveVerify)
	return mux
}

func (s service) serveLogin(w http.ResponseWriter, r *http.Request) {
	state, query := rand.Text(), url.Values{}
	if r.FormValue("remember") == "false" {
		state += forgetMe
		query.Set("prompt", "login") // ask for credentials even if the provider knows this browser
	}
	query.Set("state", state)
	setCookie(w, loginCookie, state, 10*time.Minute)
	http.Redirect(w, r, s.authorizeURL+"?"+query.Encode(), http.StatusFound)
}

func (s service) serveCallback(w http.ResponseWriter, r *http.Request) {
	state := cookieValue(r, loginCookie)
	if state == "" || state != r.FormValue("state") {
		writeProblem(w, http.StatusBadRequest, "login_not_started")
		return
	}
	setCookie(w, loginCookie, "", 0)

	cookie, lifetime := rand.Text(), s.atLogin(!strings.HasSuffix(state, forgetMe))
	granted, err := s.provider.redeem(r.Context(), r.FormValue("code"))
	now := time.Now().UTC()
	if err == nil {
		err = s.open(r.Context(), sessionID(cookie), granted, lifetime, now)
	}
	switch {
	case errors.Is(err, errGrantRefused):
		writeProblem(w, http.StatusUnauthorized, "login_refused")
	case errors.Is(err, errTooManySessions):
		writeProblem(w, http.StatusForbidden, "too_many_sessions")
	case err != nil:
		writeUnavailable(w)
	default:
		setCookie(w, CookieName, cookie, lifetime)
		setJudgedAt(w, now)
		writeJSON(w, http.StatusOK, map[string]string{"user": granted.User})
	}
}

func (s service) serveStatus(w http.ResponseWriter, r *http.Request) {
	user, refused, err := s.whoIs(r.Context(), requestSession(r), time.Now())
	switch {
	case err != nil:
		writeUnavailable(w)
	case refused != "":
		writeRefusal(w, verdict{Refused: refused})
	default:
		writeJSON(w, http.StatusOK, map[string]string{"user": user})
	}
}

func (s service) serveLogout(w http.ResponseWriter, r *http.Request) {
	if err := s.logout(r.Context(), requestSession(r)); err != nil {
		writeUnavailable(w)
		return
	}
	setCookie(w, CookieName, "", 0)
	w.WriteHeader(http.StatusNoContent)
}

func (s service) serveVerify(w http.ResponseWriter, r *http.Request) {
	now := time.Now().UTC()
	answer, err := s.verify(r.Context(), requestSession(r), r.FormValue("activity") == "true", now)
	if err != nil {
		writeUnavailable(w)
		return
	}
	answer.At = now
	writeJSON(w, http.StatusOK, answer)
}
