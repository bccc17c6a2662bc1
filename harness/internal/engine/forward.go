package engine

import (
	"context"
	"errors"
	"time"
)

// forwardTimeout is how long a published port may take to reach its container.
const forwardTimeout = 20 * time.Second

// ErrNotForwarded means that a published port does not reach its container yet.
var ErrNotForwarded = errors.New("the engine does not forward")

// Await repeats try for as long as it gives ErrNotForwarded, up to a limit. An engine
// in a virtual machine, as Docker Desktop's and Colima's are, forwards a port a
// moment after it has started the container.
func Await(ctx context.Context, try func() error) error {
	for began, pause := time.Now(), time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		if err := try(); !errors.Is(err, ErrNotForwarded) || time.Since(began) > forwardTimeout {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}
