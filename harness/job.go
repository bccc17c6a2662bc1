package harness

import (
	"context"

	"github.com/rehearse/rehearse/harness/result"
)

// A job is one case waiting to be run. Jobs are what is filtered, sharded,
// repeated and spread over servers.
type job struct {
	// name is the name that the case will have.
	name string
	// waits marks a job that mostly sleeps, and so runs beside all the others.
	waits bool
	run   func(ctx context.Context) result.Case
}
