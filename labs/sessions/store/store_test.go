package store_test

import (
	"errors"
	"maps"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/labs/sessions/store"
)

// connect returns a client of an empty server that lasts as long as the test.
func connect(t *testing.T, spec string) *redis.Client {
	t.Helper()
	session, err := harness.Open(t.Context(), spec, harness.Options{})
	if err != nil && spec != "auto" && os.Getenv("CI") != "true" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })

	console, err := session.Console(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(console.Close)
	client := redis.NewClient(must(redis.ParseURL(console.URL())))
	t.Cleanup(func() { client.Close() })
	return client
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestASessionFromLoginToLogout(t *testing.T) {
	ctx, client := t.Context(), connect(t, "auto")
	sessions := must(store.New(client, store.Options{Idle: time.Hour}))
	guest := must(sessions.Create(ctx, map[string]string{"cart": "ข้าว"}))
	client.Expire(ctx, sessions.Key(guest), 10*time.Minute)
	deadline := client.PExpireTime(ctx, sessions.Key(guest)).Val()

	id := must(sessions.Rotate(ctx, guest, map[string]string{"role": "reader"}))
	if err := errors.Join(sessions.Update(ctx, id, map[string]string{"role": "admin"}), sessions.Grant(ctx, id, "sudo", "1", time.Minute)); err != nil {
		t.Fatal(err)
	}
	if got := client.PExpireTime(ctx, sessions.Key(id)).Val(); got != deadline {
		t.Errorf("rotating and writing moved the deadline by %v", got-deadline)
	}

	session := must(sessions.Touch(ctx, id))
	if !maps.Equal(session.Data, map[string]string{"cart": "ข้าว", "role": "admin"}) || !maps.Equal(session.Flags, map[string]string{"sudo": "1"}) {
		t.Errorf("read %+v", session)
	}
	if age := client.Time(ctx).Val().Sub(session.Created); age < 0 || age > 10*time.Minute {
		t.Errorf("the session is %v old", age)
	}
	if client.PExpireTime(ctx, sessions.Key(id)).Val() <= deadline {
		t.Error("Touch did not slide the deadline")
	}
	if err := sessions.Logout(ctx, id); err != nil || client.DBSize(ctx).Val() != 0 {
		t.Errorf("logout gave %v and left %q", err, client.Keys(ctx, "*").Val())
	}
}

func TestNothingBringsASessionBack(t *testing.T) {
	ctx, client := t.Context(), connect(t, "auto")
	sessions := must(store.New(client, store.Options{Idle: time.Hour}))
	client.HSet(ctx, "session:index", "_created", 1)
	for _, id := range []string{store.NewID(), "", "index"} {
		_, touchErr := sessions.Touch(ctx, id)
		_, rotateErr := sessions.Rotate(ctx, id, map[string]string{"a": "b"})
		for i, err := range []error{touchErr, rotateErr, sessions.Update(ctx, id, map[string]string{"a": "b"}), sessions.Grant(ctx, id, "f", "1", time.Hour)} {
			if !errors.Is(err, store.ErrNoSession) {
				t.Errorf("operation %d on %q: %v", i, id, err)
			}
		}
		if err := sessions.Logout(ctx, id); err != nil {
			t.Error(err)
		}
	}
	if keys := client.Keys(ctx, "*").Val(); len(keys) != 1 || client.HLen(ctx, "session:index").Val() != 1 {
		t.Errorf("the server holds %q", keys)
	}
}

func TestOnlyOneOfManyRotationsWins(t *testing.T) {
	ctx, client := t.Context(), connect(t, "auto")
	sessions := must(store.New(client, store.Options{Idle: time.Hour}))
	id := must(sessions.Create(ctx, nil))
	var wins atomic.Int32
	var group sync.WaitGroup
	for range 20 {
		group.Go(func() {
			_ = sessions.Update(ctx, id, map[string]string{"a": "b"})
			if _, err := sessions.Rotate(ctx, id, nil); err == nil {
				wins.Add(1)
			}
		})
	}
	group.Wait()
	if keys := client.DBSize(ctx).Val(); wins.Load() != 1 || keys != 1 {
		t.Errorf("%d rotations won, leaving %d keys", wins.Load(), keys)
	}
}

func TestMaxAgeCatchesOlderSessions(t *testing.T) {
	ctx, client := t.Context(), connect(t, "auto")
	sessions := must(store.New(client, store.Options{Idle: 5 * time.Hour, MaxAge: 8 * time.Hour}))
	id := must(sessions.Create(ctx, nil))
	backdate := func(d time.Duration) { client.HIncrBy(ctx, sessions.Key(id), "_created", -d.Milliseconds()) }

	backdate(6 * time.Hour)
	must(sessions.Touch(ctx, id))
	if left := client.PTTL(ctx, sessions.Key(id)).Val(); left <= time.Hour || left > 2*time.Hour {
		t.Errorf("at hour 6 of 8, %v is left", left)
	}
	backdate(2 * time.Hour)
	if _, err := sessions.Touch(ctx, id); !errors.Is(err, store.ErrNoSession) || client.DBSize(ctx).Val() != 0 {
		t.Errorf("at hour 8: %v", err)
	}
}

func TestAFlagIsNeverLeftWithoutItsTimer(t *testing.T) {
	ctx, client := t.Context(), connect(t, "conda:redis-server=7.2.11")
	sessions := must(store.New(client, store.Options{Idle: time.Hour}))
	id := must(sessions.Create(ctx, nil))
	if sessions.Grant(ctx, id, "sudo", "1", time.Minute) == nil {
		t.Error("Grant worked on a server without field timers")
	}
	if sessions.Update(ctx, id, map[string]string{"_flag:sudo": "1"}) == nil {
		t.Error("Update wrote a flag")
	}
	if flags := must(sessions.Touch(ctx, id)).Flags; len(flags) > 0 {
		t.Errorf("the session has the flags %v", flags)
	}
}

func TestManyFieldsAndBadOptions(t *testing.T) {
	data := map[string]string{}
	for i := range 10_000 { // more than Lua's unpack could take
		data[strconv.Itoa(i)] = "x"
	}
	sessions := must(store.New(connect(t, "auto"), store.Options{Idle: time.Hour}))
	if got := must(sessions.Touch(t.Context(), must(sessions.Create(t.Context(), data)))).Data; !maps.Equal(got, data) {
		t.Errorf("read %d fields of %d", len(got), len(data))
	}
	for _, opts := range []store.Options{{}, {Idle: 1800}, {Idle: time.Hour, MaxAge: -time.Hour}} {
		if _, err := store.New((*redis.Client)(nil), opts); err == nil {
			t.Errorf("%+v was accepted", opts)
		}
	}
}
