package main

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

// A transaction cannot look at a reply and then decide. A script can, and no
// other client's command runs in the middle of it.
var visit = redis.NewScript(`
local user = redis.call('HGET', KEYS[1], 'userId')
if not user then return '' end
redis.call('HSET', KEYS[1], 'lastSeen', ARGV[1])
redis.call('PEXPIRE', KEYS[1], ARGV[2])
return user
`)

// authenticate runs before every request. It returns the id of the session's
// user, or "" if there is no such session.
func authenticate(ctx context.Context, rdb *redis.Client, prefix, id string, now time.Time, idle time.Duration) (string, error) {
	return visit.Run(ctx, rdb, []string{prefix + id}, now.UnixMilli(), idle.Milliseconds()).Text()
}
