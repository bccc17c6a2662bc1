package gateway

import (
	"context"
	"errors"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// replica copies the registry to PostgreSQL. It holds no ticket and no token,
// so it can say who is signed in but cannot let anyone through.
type replica struct {
	db  *pgxpool.Pool // nil when no copy is kept
	log *slog.Logger
}

func (r replica) prepare(ctx context.Context) error {
	if r.db == nil {
		return nil
	}
	_, err := r.db.Exec(ctx, `CREATE TABLE IF NOT EXISTS registry (
		id text PRIMARY KEY, name text NOT NULL,
		created timestamptz NOT NULL, active timestamptz NOT NULL, ended text NOT NULL)`)
	return err
}

func (r replica) insert(ctx context.Context, s session) {
	r.write(ctx, `INSERT INTO registry VALUES ($1, $2, $3, $4, '')`, s.id, s.User, s.Created, s.Active)
}

// update leaves an ended or deleted row alone, whatever order writes arrive in.
func (r replica) update(ctx context.Context, s session) {
	r.write(ctx, `UPDATE registry SET active = $2, ended = $3 WHERE id = $1 AND ended = ''`, s.id, s.Active, s.Ended)
}

func (r replica) erase(ctx context.Context, s session) {
	r.write(ctx, `DELETE FROM registry WHERE id = $1`, s.id)
}

// write only logs a failure: a spare copy must not take the service down.
func (r replica) write(ctx context.Context, sql string, args ...any) {
	if r.db == nil {
		return
	}
	if _, err := r.db.Exec(ctx, sql, args...); err != nil {
		r.log.Error("the registry's copy is out of date", "error", err)
	}
}

// load returns the zero entry for a session that the copy does not list.
func (r replica) load(ctx context.Context, id string) (entry, error) {
	if r.db == nil {
		return entry{}, errors.New("no copy of the registry is kept")
	}
	var e entry
	err := r.db.QueryRow(ctx, `SELECT name, created, active, ended FROM registry WHERE id = $1`, id).
		Scan(&e.User, &e.Created, &e.Active, &e.Ended)
	if errors.Is(err, pgx.ErrNoRows) {
		return entry{}, nil
	}
	return e, err
}
