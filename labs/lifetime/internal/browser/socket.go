package browser

import (
	"context"
	"errors"

	"github.com/coder/websocket"
)

// Socket is a page's connection to the live feed.
type Socket struct {
	browser *Browser
	conn    *websocket.Conn // nil if the front door said no
	// Handshake is 101 for a socket that opened.
	Handshake Reply
}

// Connect opens the feed.
func (b *Browser) Connect() *Socket {
	conn, response, err := websocket.Dial(b.ctx, b.site.JoinPath("feed").String(), &websocket.DialOptions{HTTPClient: b.client})
	switch {
	case err == nil:
		context.AfterFunc(b.ctx, func() { _ = conn.CloseNow() })
		return &Socket{browser: b, conn: conn, Handshake: Reply{Status: response.StatusCode}}
	case response != nil:
		return &Socket{browser: b, Handshake: b.read(response)}
	}
	b.must(err)
	return &Socket{browser: b}
}

// Next waits for a message. If the server hangs up, it is "closed: REASON".
func (s *Socket) Next() string {
	if s.conn == nil {
		return "never opened"
	}
	_, message, err := s.conn.Read(s.browser.ctx)
	if closed, ok := errors.AsType[websocket.CloseError](err); ok {
		return "closed: " + closed.Reason
	}
	s.browser.must(err)
	return string(message)
}

// Say sends a message, and returns the answer.
func (s *Socket) Say(message string) string {
	if s.conn != nil {
		s.browser.must(s.conn.Write(s.browser.ctx, websocket.MessageText, []byte(message)))
	}
	return s.Next()
}
