// Package postgres lends a lab an empty PostgreSQL schema, on a server in a
// container or on one given by URL.
package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// answerTimeout is how long a running server may take to connect or to drop a schema.
const answerTimeout = 10 * time.Second

// Neither the URL nor a parser's complaint about it is shown: both can hold the password.
var errUnreadable = errors.New("PostgreSQL must be given as an image, or as a URL like postgres://USER:PASSWORD@HOST:PORT/DATABASE with special characters percent-encoded")

// Database is one lab's own part of a server.
type Database struct {
	// URL puts every unqualified table in the lab's schema. It holds the
	// password: never print it.
	URL string

	release func() error
}

// Open prepares a database on spec, an image or a URL. log receives news of a
// pull. With an image and no container engine, the error is engine.ErrNone.
func Open(ctx context.Context, spec string, log func(string)) (*Database, error) {
	spec = strings.TrimSpace(spec)
	if name, _, _ := strings.Cut(spec, "@sha256:"); strings.Contains(name, "://") || strings.ContainsAny(name, "@= ") {
		return openSchema(ctx, spec)
	}
	return openContainer(ctx, spec, log)
}

// Close removes the schema or the container, with all that the lab stored.
func (d *Database) Close() error { return d.release() }

func openSchema(ctx context.Context, address string) (*Database, error) {
	schema := "rehearse_" + strings.ToLower(rand.Text()[:16])
	scoped, err := withSearchPath(address, schema)
	if err != nil {
		return nil, err
	}
	if err := execute(ctx, scoped, "CREATE SCHEMA "+schema); err != nil {
		return nil, fmt.Errorf("make a scratch schema in PostgreSQL: %w", err)
	}
	return &Database{URL: scoped, release: func() error {
		if err := execute(context.WithoutCancel(ctx), scoped, "DROP SCHEMA IF EXISTS "+schema+" CASCADE"); err != nil {
			return fmt.Errorf("drop the PostgreSQL schema %s: %w", schema, err)
		}
		return nil
	}}, nil
}

// withSearchPath uses the options parameter, which libpq and the drivers of
// other languages understand too.
func withSearchPath(address, schema string) (string, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "postgres" && parsed.Scheme != "postgresql" {
		return "", errUnreadable
	}
	// A bare / ? or # in a password ends the host early. The user's name would be
	// dialled, and the rest of the password quoted in errors as a database.
	if parsed.Fragment != "" || strings.Contains(parsed.Path, "@") || parsed.User == nil && strings.Contains(address, "@") {
		return "", errUnreadable
	}
	// To PostgreSQL a + is a plus, and only %20 is a space.
	query, err := url.ParseQuery(strings.ReplaceAll(parsed.RawQuery, "+", "%2B"))
	if err != nil {
		return "", errUnreadable
	}
	query.Del("search_path") // pgx's own spelling, which would win
	query.Set("options", strings.TrimSpace(query.Get("options")+" -csearch_path="+schema))
	parsed.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	return parsed.String(), nil
}

// execute runs one statement on a connection of its own. ctx can interrupt
// the connecting, but not the statement: that could orphan a schema.
func execute(ctx context.Context, address, sql string) error {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return errUnreadable
	}
	connecting, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	conn, err := pgx.ConnectConfig(connecting, config)
	if err != nil {
		return err
	}
	running, cancel := context.WithTimeout(context.WithoutCancel(ctx), answerTimeout)
	defer cancel()
	_, err = conn.Exec(running, sql)
	_ = conn.Close(running) // the statement's fate is already known
	return err
}
