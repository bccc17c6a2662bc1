// Package lostupdate races two requests on one session, kept as JSON and as a hash.
package lostupdate

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/rehearse/rehearse/harness/lab"
)

const (
	jsonKey, hashKey = "session:json", "session:hash"
	slidingKey       = "session:sliding"
	long, brief      = 30 * time.Minute, 2 * time.Second
)

type session = map[string]string

// Run changes the theme in one request while another changes the language.
func Run(ctx context.Context, t *lab.T) error {
	start := session{"theme": "old", "language": "old"}
	readJSON := func() (s session) {
		t.Must(json.Unmarshal([]byte(t.Redis.Get(ctx, jsonKey).Val()), &s))
		return s
	}
	writeJSON := func(s session) {
		text, err := json.Marshal(s)
		t.Must(err)
		t.Redis.Set(ctx, jsonKey, text, long)
	}
	readHash := func() session { return t.Redis.HGetAll(ctx, hashKey).Val() }

	writeJSON(start)
	race(t, readJSON, func(s session, _ string) { writeJSON(s) })
	kept := changes(readJSON())
	t.Println("JSON string:", kept, "of 2 changes kept")
	t.Inspected("lost-update", "a JSON string loses one change", kept, 1)

	t.Redis.HSet(ctx, hashKey, start)
	t.Redis.Expire(ctx, hashKey, long)
	race(t, readHash, func(s session, field string) {
		if t.Broken("write-all") {
			t.Redis.HSet(ctx, hashKey, s)
		} else {
			t.Redis.HSet(ctx, hashKey, field, s[field])
		}
	})
	kept = changes(readHash())
	t.Println("hash:       ", kept, "of 2 changes kept")
	t.Inspected("lost-update", "a hash keeps both changes", kept, 2)

	// Expiry belongs to the key, whatever its type.
	login := t.Timed(func() { t.Redis.Set(ctx, slidingKey, `{"userId":42}`, brief) })
	request := t.Probe(login, brief/2, brief, func() {
		if !t.Broken("no-touch") {
			t.Redis.Expire(ctx, slidingKey, brief)
		}
	})
	t.Wait(login, brief+50*time.Millisecond)
	t.Probe(request, 0, brief, func() {
		alive := t.Redis.Exists(ctx, slidingKey).Val() == 1
		t.Println("SET EX 2, EXPIRE 2 a second later: alive at 2.05 s:", alive)
		t.Waited("json-store", "EXPIRE slides a JSON session", alive, true)
	})
	return nil
}

// race runs two requests at once. Each reads the session, changes one field and
// writes. Neither writes until both have read: in production, that is left to luck.
func race(t *lab.T, read func() session, write func(s session, changed string)) {
	var reading sync.WaitGroup
	reading.Add(2)
	request := func(field string) func() {
		return func() {
			s := read()
			reading.Done()
			reading.Wait()
			s[field] = "new"
			write(s, field)
		}
	}
	t.Together(request("theme"), request("language"))
}

func changes(s session) (n int) {
	for _, value := range s {
		if value == "new" {
			n++
		}
	}
	return n
}
