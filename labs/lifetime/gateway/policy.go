package gateway

import "time"

// Reason says why a session was refused.
type Reason string

// The reasons that a 401 can give.
const (
	IdleTimeout     Reason = "idle_timeout"
	AbsoluteTimeout Reason = "absolute_timeout"
	Revoked         Reason = "revoked"    // the identity provider refused a refresh for good
	NoTokens        Reason = "no_tokens"  // the vault is empty
	NoSession       Reason = "no_session" // no cookie, or nothing stored for it
)

// Policy decides when a session is over. Zero turns a limit off.
type Policy struct {
	Idle time.Duration // since the last recorded activity
	Cap  time.Duration // since login, however busy the session is
}

// Expired returns the limit that a session has passed, or "" if it may go on.
// A session exactly at a limit is still inside it.
func (p Policy) Expired(created, active, now time.Time) Reason {
	switch {
	case p.Cap > 0 && now.Sub(created) > p.Cap:
		return AbsoluteTimeout
	case p.Idle > 0 && now.Sub(active) > p.Idle:
		return IdleTimeout
	}
	return ""
}
