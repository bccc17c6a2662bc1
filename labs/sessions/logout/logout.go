// Package logout shows how a session is ended, and how it can come back.
package logout

import (
	"context"
	"errors"
	"time"

	"github.com/rehearse/rehearse/harness/lab"
	"github.com/rehearse/rehearse/labs/sessions/store"
)

const limit = 30 * time.Minute

// Run logs a user out while a copy of her cookie is still in use.
func Run(ctx context.Context, t *lab.T) error {
	sessions, err := store.New(t.Redis, store.Options{Idle: limit})
	if err != nil {
		return err
	}
	id, err := sessions.Create(ctx, map[string]string{"userId": "42"})
	if err != nil {
		return err
	}
	key := sessions.Key(id)
	stolenCookieWorks := func() bool {
		_, err := sessions.Touch(ctx, id)
		return err == nil
	}

	t.Note("logout clears the browser's cookie, and tells Redis nothing")
	works := stolenCookieWorks()
	t.Println("cookie cleared: the stolen copy works:", works)
	t.Inspected("logout", "clearing the cookie leaves a stolen copy working", works, true)

	if !t.Broken("cookie-only") {
		t.Redis.Unlink(ctx, key)
	}
	works = stolenCookieWorks()
	t.Println("key unlinked:   the stolen copy works:", works)
	t.Inspected("logout", "UNLINK ends the session at once", works, false)

	t.Note("a late request arrives with the old cookie")
	stampInMulti(ctx, t, key)
	fields, expires := t.Redis.HKeys(ctx, key).Val(), t.Redis.TTL(ctx, key).Val() > 0
	t.Printf("late request, in MULTI: the key holds %v, with a new TTL: %t\n", fields, expires)
	t.Inspected("resurrection", "the MULTI creates a key for a logged-out id", fields, []string{"lastSeen"})
	t.Inspected("resurrection", "the new key has a lifetime of its own", expires, true)
	t.Redis.Unlink(ctx, key)

	if t.Broken("blind-write") {
		stampInMulti(ctx, t, key)
	} else if err = sessions.Update(ctx, id, map[string]string{"lastSeen": "now"}); !errors.Is(err, store.ErrNoSession) {
		t.Must(err)
	}
	fields = t.Redis.HKeys(ctx, key).Val()
	t.Printf("late request, guarded:  the key holds %v\n", fields)
	t.Inspected("resurrection", "a guarded write creates nothing", len(fields), 0)
	return nil
}

// stampInMulti reads, writes and slides in one transaction. It cannot look at
// what it read before it writes.
func stampInMulti(ctx context.Context, t *lab.T, key string) {
	tx := t.Redis.TxPipeline()
	tx.HGetAll(ctx, key)
	tx.HSet(ctx, key, "lastSeen", "now")
	tx.Expire(ctx, key, limit)
	_, err := tx.Exec(ctx)
	t.Must(err)
}
