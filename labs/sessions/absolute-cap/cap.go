// Package absolutecap ends a session that is never idle.
package absolutecap

import (
	"context"
	"errors"
	"time"

	"github.com/rehearse/rehearse/harness/lab"
	"github.com/rehearse/rehearse/labs/sessions/store"
)

const (
	idle   = 5 * time.Hour
	maxAge = 8 * time.Hour
	every  = 3 * time.Hour
)

// Run keeps two stolen sessions busy. One store has a cap, and one has none.
func Run(ctx context.Context, t *lab.T) error {
	scale := t.Scale(time.Hour, 400*time.Millisecond)
	t.Printf("idle limit %s, cap %s\n", scale.Both(idle), scale.Both(maxAge))

	options := store.Options{Prefix: "uncapped:", Idle: scale.Real(idle)}
	uncapped, err := store.New(t.Redis, options)
	if err != nil {
		return err
	}
	options.Prefix = "capped:"
	if !t.Broken("no-cap") {
		options.MaxAge = scale.Real(maxAge)
	}
	capped, err := store.New(t.Redis, options)
	if err != nil {
		return err
	}

	var uncappedWorks, cappedWorks func() bool
	login := t.Timed(func() { uncappedWorks, cappedWorks = signIn(ctx, t, uncapped), signIn(ctx, t, capped) })

	previous := login
	for at := every; at < maxAge+every; at += every {
		title, want, until := "a session works before its cap", true, scale.Real(maxAge)-time.Millisecond
		if at > maxAge {
			title, want, until = "the cap ends an active session", false, lab.Forever
		}
		// Each request must land on its own side of the cap, and inside the idle limit.
		t.Probe(login, scale.Real(at), until, func() {
			previous = t.Probe(previous, 0, scale.Real(idle), func() {
				free, bounded := uncappedWorks(), cappedWorks()
				t.Printf("request at %s works: no cap %t, cap %t\n", scale.Both(at), free, bounded)
				t.Waited("absolute-cap", "activity alone keeps a session going", free, true)
				t.Waited("absolute-cap", title, bounded, want)
			})
		})
	}
	return nil
}

// signIn starts a session, and returns a function that makes a request with it.
func signIn(ctx context.Context, t *lab.T, sessions *store.Store) (request func() bool) {
	id, err := sessions.Create(ctx, map[string]string{"userId": "42"})
	t.Must(err)
	return func() bool {
		_, err := sessions.Touch(ctx, id)
		if !errors.Is(err, store.ErrNoSession) {
			t.Must(err)
		}
		return err == nil
	}
}
