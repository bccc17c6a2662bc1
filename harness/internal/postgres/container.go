package postgres

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/rehearse/rehearse/harness/internal/engine"
)

// DefaultImage is used when Redis runs in a container and no PostgreSQL is named.
const DefaultImage = "postgres:18-alpine"

const (
	port         = 5432
	startTimeout = time.Minute
	// script ends when the server does, and ends the server when its input closes.
	script = `exec 3<&0; "$@" & server=$!; { read -r _ <&3; kill -9 $server; } & wait $server`
)

// openContainer starts an image that takes the official one's variables.
func openContainer(ctx context.Context, image string, log func(string)) (*Database, error) {
	password := rand.Text()
	container, err := engine.Run(ctx, engine.Spec{
		Image: image, Script: script, Ports: []int{port}, Dir: "/scratch", Log: log,
		Args: func(entrypoint, command []string) []string { return slices.Concat(entrypoint, command) },
		Env:  map[string]string{"POSTGRES_PASSWORD": password, "PGDATA": "/scratch/data"},
	})
	if err != nil {
		return nil, err
	}
	address := fmt.Sprintf("postgres://postgres:%s@%s/postgres?sslmode=disable", password, container.Address(port))
	if err := awaitReady(ctx, address, container.Output); err != nil {
		return nil, errors.Join(fmt.Errorf("start PostgreSQL in %s: %w", image, err), container.Close())
	}
	return &Database{URL: address, release: container.Close}, nil
}

// awaitReady asks until the server answers. While the image is setting its
// data up it takes no TCP connections, so the first answer is the real server's.
func awaitReady(ctx context.Context, address string, output io.Reader) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		last := ""
		for lines := bufio.NewScanner(output); lines.Scan(); {
			last = lines.Text()
		}
		_, _ = io.Copy(io.Discard, output) // after a line too long to scan
		stop(fmt.Errorf("the container ended, saying %q", last))
	}()
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("no answer within %s", startTimeout))
	defer cancel()
	for execute(ctx, address, "SELECT 1") != nil {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(50 * time.Millisecond):
		}
	}
	return nil
}
