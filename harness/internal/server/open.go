package server

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"strings"
)

// DefaultImage is the pin when the configuration names none.
const DefaultImage = "redis:8.10.2-alpine"

// Options say which server to open.
type Options struct {
	// Spec is "auto" (or empty), an image, a path, conda:PACKAGE=VERSION or a URL.
	Spec string
	// Image is the pin. Empty means DefaultImage.
	Image string
	// Accept is the range of versions that "auto" may take in place of the pin.
	Accept string
	// Log receives news of slow preparations.
	Log func(message string)
}

// Open finds the server and starts the first instance of it.
func Open(ctx context.Context, opts Options) (pool *Pool, err error) {
	if opts.Log == nil {
		opts.Log = func(string) {}
	}
	switch spec := cmp.Or(opts.Spec, "auto"); {
	case spec == "auto":
		if path, missing := exec.LookPath("redis-server"); missing == nil {
			pool, err = openBinary(ctx, path, "binary")
		} else {
			pool, err = openConda(ctx, "conda:redis-server="+CondaVersion, opts.Log)
		}
	case strings.HasPrefix(spec, condaScheme):
		pool, err = openConda(ctx, spec, opts.Log)
	default:
		pool, err = openBinary(ctx, spec, "binary")
	}
	if err != nil {
		return nil, fmt.Errorf("no server: %w", err)
	}
	pool.info.Pin = cmp.Or(opts.Image, DefaultImage)
	return pool, nil
}
