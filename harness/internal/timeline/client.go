package timeline

import (
	"errors"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// ClientOptions turns off retries, which can run a command twice, and the
// commands that go-redis would send of its own accord.
func ClientOptions(url string) (*redis.Options, error) {
	options, err := redis.ParseURL(url)
	if err != nil {
		return nil, errors.New("the server's URL cannot be read") // err would quote the password
	}
	options.MaxRetries, options.DialerRetries = -1, 1
	options.DisableIdentity, options.ContextTimeoutEnabled = true, true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return options, nil
}
