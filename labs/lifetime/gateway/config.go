package gateway

import (
	"errors"
	"time"
)

// Config is everything that an operator sets.
type Config struct {
	// Environment names the deployment. Only "local" starts without warnings.
	Environment string
	// Lifetime is how long the cookie and the stored parts last after login or
	// activity. It is written nowhere else.
	Lifetime time.Duration
	Policy
	// StampEvery spares Redis a write on every request: activity is recorded
	// only when the last record is older than this.
	StampEvery time.Duration
	// CacheFor is how long the front door may reuse a yes.
	CacheFor time.Duration
	// TokenLifetime is how long an access token is good for.
	TokenLifetime time.Duration
	// MaxSessions is how many live sessions one user may have; 0 is no limit.
	MaxSessions int
}

// Defaults returns the configuration of the fixed system.
func Defaults() Config {
	return Config{
		Environment: "production",
		Lifetime:    48 * time.Hour,
		Idle:        24 * time.Hour, Cap: 168 * time.Hour,
		StampEvery:    5 * time.Minute,
		CacheFor:      2 * time.Minute,
		TokenLifetime: time.Hour,
		MaxSessions:   10,
	}
}

func (c Config) validate() error {
	if min(c.Lifetime, c.TokenLifetime) < time.Millisecond {
		return errors.New("gateway: Lifetime and TokenLifetime must be at least 1ms")
	}
	if min(c.Idle, c.Cap, c.StampEvery, c.CacheFor) < 0 || c.MaxSessions < 0 {
		return errors.New("gateway: a limit cannot be negative; 0 turns it off")
	}
	return nil
}

// warning names a setting that is legal but hardly meant, or is "".
func (c Config) warning() string {
	switch {
	case c.Environment == "local":
		return ""
	case c.Idle == 0:
		return "the idle timeout is off"
	case c.Lifetime <= c.Idle:
		return "sessions vanish from storage before the idle timeout can explain why"
	}
	return ""
}

// bounded shortens a delay that would be large beside the idle limit. The
// stamp and the cache both hide activity, so each gets a tenth of it at most.
func (c Config) bounded(delay time.Duration) time.Duration {
	if c.Idle == 0 {
		return delay
	}
	return min(delay, c.Idle/10)
}
