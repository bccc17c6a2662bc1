package gateway

import (
	"context"
	"net/http"

	"github.com/coder/websocket"
)

// socketCheck decides whether one more message may cross an open socket.
type socketCheck func(ctx context.Context, cookie string) (verdict, error)

// serveSocket joins a browser's WebSocket to one of the backend's. The door
// stays in the middle, since a session can end long before a connection does.
func (d *door) serveSocket(w http.ResponseWriter, r *http.Request) {
	token, ok := d.admit(w, r)
	if !ok {
		return
	}
	ctx, cookie := r.Context(), cookieValue(r, CookieName)
	backend, _, err := websocket.Dial(ctx, d.backend.JoinPath("feed").String(), //nolint:bodyclose // Dial closes it
		&websocket.DialOptions{HTTPClient: d.client, HTTPHeader: http.Header{"Authorization": {"Bearer " + token}}})
	if err != nil {
		writeUnavailable(w)
		return
	}
	defer backend.CloseNow() //nolint:errcheck // nobody is left to tell
	browser, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}

	// relay copies messages one way, and says how to close when it must stop.
	relay := func(from, to *websocket.Conn, check socketCheck) (websocket.StatusCode, string) {
		for {
			kind, message, err := from.Read(ctx)
			if err != nil {
				return websocket.StatusGoingAway, ""
			}
			answer, err := check(ctx, cookie)
			if err != nil {
				return websocket.StatusTryAgainLater, ""
			}
			if answer.Refused != "" {
				return websocket.StatusPolicyViolation, string(answer.Refused)
			}
			if to.Write(ctx, kind, message) != nil {
				return websocket.StatusGoingAway, ""
			}
		}
	}
	go func() { _ = browser.Close(relay(backend, browser, d.beforePush)) }()
	_ = browser.Close(relay(browser, backend, d.onMessage))
}
