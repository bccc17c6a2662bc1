package harness

import (
	"context"

	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness/internal/timeline"
	"github.com/rehearse/rehearse/harness/result"
)

// Lives lists the keys in a client's database (about the first 200) and their
// timed fields, with the time that each has left. It changes nothing.
func Lives(ctx context.Context, client redis.Scripter) ([]result.Life, error) {
	return timeline.Sample(ctx, client)
}
