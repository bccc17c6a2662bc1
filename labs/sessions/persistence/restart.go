// Package persistence restarts the application, and then Redis.
package persistence

import (
	"context"
	"time"

	"github.com/rehearse/rehearse/harness/lab"
)

const key = "session:ada"

// Run signs a user in, and sees which restart signs her out.
func Run(ctx context.Context, t *lab.T) error {
	save, log := t.Redis.ConfigGet(ctx, "save").Val()["save"], t.Redis.ConfigGet(ctx, "appendonly").Val()["appendonly"]
	t.Printf("this server has save %q and appendonly %q\n", save, log)
	t.Inspected("persistence", "the server keeps nothing on disk", []string{save, log}, []string{"", "no"})

	t.Redis.HSet(ctx, key, "userId", 42)
	t.Redis.Expire(ctx, key, 30*time.Minute)

	// A restarted application has a new connection and remembers nothing.
	signedIn := func() bool {
		session, err := t.NewClient().HGetAll(ctx, key).Result()
		t.Must(err)
		return len(session) > 0
	}

	t.Note("the application restarts")
	in := signedIn()
	t.Println("after the application restarts, signed in:", in)
	t.Inspected("persistence", "a session outlives the application", in, true)

	if !t.Broken("reconnect-only") {
		t.Restart()
	}
	in = signedIn()
	t.Println("after Redis restarts, signed in:", in)
	t.Inspected("persistence", "a restart of Redis loses the session", in, false)
	return nil
}
