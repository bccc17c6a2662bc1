package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// CookieName names the one cookie that a signed-in browser holds.
const CookieName = "session"

// JudgedAtHeader carries, in RFC 3339, the moment at which a session was
// opened or last held against the policy.
const JudgedAtHeader = "Session-Judged-At"

// problem is the body of every answer but a success.
type problem struct {
	Error   string `json:"error"`
	Reason  Reason `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only when the client has left
}

func writeProblem(w http.ResponseWriter, status int, name string) {
	writeJSON(w, status, problem{Error: name})
}

// writeUnavailable is no 401, which would send the user to the login page.
func writeUnavailable(w http.ResponseWriter) {
	writeProblem(w, http.StatusServiceUnavailable, "try_again")
}

func writeRefusal(w http.ResponseWriter, no verdict) {
	if no.SignOut {
		setCookie(w, CookieName, "", 0)
	}
	writeJSON(w, http.StatusUnauthorized, problem{Error: "session_expired", Reason: no.Refused, Message: "Please sign in again."})
}

func setJudgedAt(w http.ResponseWriter, at time.Time) {
	w.Header().Set(JudgedAtHeader, at.Format(time.RFC3339Nano))
}

// setCookie rounds the lifetime up to whole seconds; 0 deletes the cookie.
// Anywhere but on loopback it would be Secure too.
func setCookie(w http.ResponseWriter, name, value string, lifetime time.Duration) {
	maxAge := int((lifetime + time.Second - 1) / time.Second)
	if lifetime == 0 {
		maxAge = -1
	}
	http.SetCookie(w, &http.Cookie{Name: name, Value: value, Path: "/", MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteLaxMode})
}

func cookieValue(r *http.Request, name string) string {
	cookie, err := r.Cookie(name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

func requestSession(r *http.Request) string { return sessionID(cookieValue(r, CookieName)) }

// post is one service calling another. Any status but 200 is an error.
func post(ctx context.Context, client *http.Client, to string, form url.Values, cookie string, answer any) (status int, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to, strings.NewReader(form.Encode()))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if cookie != "" {
		request.AddCookie(&http.Cookie{Name: CookieName, Value: cookie})
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return response.StatusCode, fmt.Errorf("%s answered %s", to, response.Status)
	}
	return response.StatusCode, json.NewDecoder(response.Body).Decode(answer)
}
