package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/distribution/reference"

	"github.com/rehearse/rehearse/harness/internal/engine"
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
	// AtOnce is how many leases are expected at a time. It sizes a container;
	// more leases than that take a second one.
	AtOnce int
	// Log receives news of slow preparations.
	Log func(message string)
}

// Open finds the server and starts the first instance of it.
func Open(ctx context.Context, opts Options) (pool *Pool, err error) {
	if opts.Log == nil {
		opts.Log = func(string) {}
	}
	switch spec := strings.TrimSpace(opts.Spec); {
	case spec == "" || strings.EqualFold(spec, "auto"):
		pool, err = openAuto(ctx, opts)
	case strings.HasPrefix(spec, condaScheme):
		pool, err = openConda(ctx, spec, opts.Log)
	case mayHoldPassword(spec):
		pool, err = openURL(ctx, spec)
	case IsPath(spec):
		pool, err = openPath(ctx, spec)
	default:
		pool, err = openImage(ctx, spec, opts)
	}
	if err != nil {
		return nil, err
	}
	pool.info.Pin = opts.Pin()
	pool.info.Pinned = pool.info.Kind == "container" && sameImage(pool.info.Source, pool.info.Pin)
	return pool, nil
}

// Pin is the image that is asked for.
func (o Options) Pin() string { return cmp.Or(o.Image, DefaultImage) }

// mayHoldPassword is true of a URL, and of a mistyped one.
func mayHoldPassword(spec string) bool {
	credentials, rest, found := strings.Cut(spec, "@")
	return strings.Contains(spec, "://") ||
		found && strings.Contains(credentials, ":") && !strings.HasPrefix(rest, "sha256:") && !filepath.IsAbs(spec)
}

// IsPath reports whether spec names a program and not an image. Both can read
// like a/b, but a program's name ends in -server and has no tag.
func IsPath(spec string) bool {
	if filepath.IsAbs(spec) || strings.HasPrefix(spec, ".") {
		return true
	}
	if strings.Contains(spec, ":") {
		return false
	}
	file, err := os.Stat(spec)
	return err == nil && !file.IsDir() || strings.HasSuffix(strings.TrimSuffix(spec, ".exe"), "-server")
}

func openPath(ctx context.Context, path string) (*Pool, error) {
	file, err := os.Stat(path)
	if err != nil && filepath.Base(path) == path {
		path, err = exec.LookPath(path)
	} else if err == nil && file.IsDir() {
		err = fmt.Errorf("%s is a folder; name the redis-server in it", path)
	}
	if err != nil {
		return nil, fmt.Errorf("find the server: %w", err)
	}
	return openBinary(ctx, path, "binary")
}

func openImage(ctx context.Context, image string, opts Options) (*Pool, error) {
	if host, _, err := net.SplitHostPort(image); err == nil && !strings.Contains(image, "/") && (host == "localhost" || net.ParseIP(host) != nil) {
		return nil, fmt.Errorf("to use a running server, write redis://%s", image)
	}
	if _, err := semver.NewVersion(image); err == nil {
		return nil, fmt.Errorf("to use that version, write redis:%s (an image) or conda:redis-server=%[1]s", image)
	}
	if _, err := reference.ParseNormalizedNamed(image); err != nil {
		return nil, fmt.Errorf("%q is not auto, an image, a path, conda:redis-server=VERSION or a redis:// URL", image)
	}
	pool, err := openContainer(ctx, image, opts)
	if errors.Is(err, engine.ErrNone) {
		err = fmt.Errorf("cannot run the image %s: %w", image, err)
	}
	return pool, err
}

// sameImage sees through an implied registry or tag.
func sameImage(a, b string) bool {
	first, errA := reference.ParseDockerRef(a)
	second, errB := reference.ParseDockerRef(b)
	return errA == nil && errB == nil && first.String() == second.String()
}
