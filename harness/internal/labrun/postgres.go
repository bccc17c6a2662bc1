package labrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/rehearse/rehearse/harness/internal/config"
	"github.com/rehearse/rehearse/harness/internal/engine"
	"github.com/rehearse/rehearse/harness/internal/postgres"
)

// postgresVariable overrides Config.Postgres, and keeps a password out of the file.
const postgresVariable = "REHEARSE_POSTGRES"

// errNoPostgres makes a lab that requires PostgreSQL skipped.
var errNoPostgres = errors.New("requires PostgreSQL")

// postgresFor returns a database for one run of a lab. A server that was named
// and does not work is an error; having none to try is errNoPostgres.
func (s Runner) postgresFor(ctx context.Context) (url string, release func(), err error) {
	named := cmp.Or(os.Getenv(postgresVariable), s.Config.Postgres)
	// Where Redis came from tells whether there is an engine, without a search.
	if named == "" && s.Pool.Info().Kind != "container" {
		return "", nil, fmt.Errorf("%w: set %s, or postgres in %s, to a postgres:// URL or an image", errNoPostgres, postgresVariable, config.Name)
	}
	db, err := postgres.Open(ctx, cmp.Or(named, postgres.DefaultImage), s.Log)
	if err != nil {
		if ctx.Err() == nil && (named == "" || errors.Is(err, engine.ErrNone)) {
			err = fmt.Errorf("%w: %w", errNoPostgres, err)
		}
		return "", nil, err
	}
	return db.URL, func() {
		if err := db.Close(); err != nil {
			s.Log(err.Error())
		}
	}, nil
}
