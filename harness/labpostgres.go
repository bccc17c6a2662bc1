package harness

import (
	"context"
	"errors"
)

// errNoPostgres makes a lab that requires PostgreSQL skipped.
var errNoPostgres = errors.New("requires PostgreSQL")

// postgresFor returns a database for one run of a lab.
func (s *Session) postgresFor(context.Context) (url string, release func(), err error) {
	if s.opts.Config.Postgres == "" {
		return "", nil, errNoPostgres
	}
	return s.opts.Config.Postgres, func() {}, nil
}
