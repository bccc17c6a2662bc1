package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/rehearse/rehearse/harness/internal/proc"
)

const (
	// CondaVersion is the Redis that "auto" takes from conda-forge.
	CondaVersion       = "8.8.0"
	condaValkeyVersion = "9.1.0"
	// CacheVariable names the environment variable that moves the cache.
	CacheVariable = "REHEARSE_CACHE"

	condaScheme    = "conda:"
	installTimeout = 10 * time.Minute
)

// ErrNoInstaller means that a conda-forge package is needed and cannot be fetched.
var ErrNoInstaller = errors.New("none of micromamba, mamba and conda is on PATH")

// CacheDir is where installed servers are kept.
func CacheDir() (string, error) {
	if dir := os.Getenv(CacheVariable); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no cache folder (%w); set %s", err, CacheVariable)
	}
	return filepath.Join(dir, "rehearse"), nil
}

// A condaPackage is one version of a server, and its place in the cache.
type condaPackage struct{ name, version, prefix string }

func parseConda(spec string) (condaPackage, error) {
	parts := regexp.MustCompile(`^conda:(redis-server|valkey-server)==?([0-9]+(?:\.[0-9]+)*)$`).FindStringSubmatch(spec)
	if parts == nil {
		return condaPackage{}, fmt.Errorf("%q should read like conda:redis-server=7.4.7 or conda:valkey-server=9.1.0", spec)
	}
	cache, err := CacheDir()
	return condaPackage{parts[1], parts[2], filepath.Join(cache, "conda", parts[1]+"-"+parts[2])}, err
}

func (c condaPackage) String() string { return c.name + "=" + c.version }

func (c condaPackage) binary() string { return filepath.Join(c.prefix, "bin", c.name) }

// marker is written last. A conda prefix cannot be built elsewhere and renamed.
func (c condaPackage) marker() string { return filepath.Join(c.prefix, ".complete") }

// installedAt is the zero time for a package that is missing or half written.
func (c condaPackage) installedAt() time.Time {
	marker, err := os.Stat(c.marker())
	if err != nil {
		return time.Time{}
	}
	return marker.ModTime()
}

func openConda(ctx context.Context, spec string, log func(string)) (*Pool, error) {
	pkg, err := parseConda(spec)
	if err != nil {
		return nil, err
	}
	var damage error
	seen := pkg.installedAt()
	if !seen.IsZero() {
		pool, err := openBinary(ctx, pkg.binary(), "conda")
		if !errors.Is(err, errBroken) {
			return pool, err
		}
		damage = err
		log(fmt.Sprintf("the cached %s does not start", pkg))
	}
	if err := pkg.install(ctx, seen, log); err != nil {
		return nil, errors.Join(damage, err)
	}
	return openBinary(ctx, pkg.binary(), "conda")
}

// CondaBinary returns the server program for a conda: spec, installing it if need be.
func CondaBinary(ctx context.Context, spec string) (string, error) {
	pkg, err := parseConda(spec)
	if err == nil && pkg.installedAt().IsZero() {
		err = pkg.install(ctx, time.Time{}, func(string) {})
	}
	return pkg.binary(), err
}

// install replaces the copy that was seen, unless another process does so first.
func (c condaPackage) install(ctx context.Context, seen time.Time, log func(string)) error {
	installer, err := findInstaller()
	if err != nil {
		return fmt.Errorf("install %s: %w", c, err)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, installTimeout, fmt.Errorf("not finished after %s", installTimeout))
	defer cancel()

	unlock, err := lockCache(ctx, filepath.Dir(c.prefix), log)
	if err != nil {
		return fmt.Errorf("install %s: %w", c, err)
	}
	defer unlock()
	if now := c.installedAt(); !now.IsZero() && !now.Equal(seen) {
		return nil
	}

	log(fmt.Sprintf("installing %s from conda-forge into %s (once)", c, c.prefix))
	_ = os.Remove(c.marker()) // first, in case the rest is cut short
	if err := os.RemoveAll(c.prefix); err != nil {
		return unwritable(err)
	}
	var output bytes.Buffer
	cmd := exec.Command(installer, "create", "--yes", "--prefix", c.prefix, "--override-channels", "-c", "conda-forge", c.String())
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := proc.Run(ctx, cmd); err != nil {
		return fmt.Errorf("%s could not install %s (%w)%s", filepath.Base(installer), c, err, lastLines(output.String()))
	}
	return os.WriteFile(c.marker(), nil, 0o644)
}

// lockCache serialises all installs, since they share the installer's downloads.
func lockCache(ctx context.Context, dir string, log func(string)) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, unwritable(err)
	}
	lock := flock.New(filepath.Join(dir, "install.lock"), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, unwritable(err)
	}
	if !locked {
		log("waiting for another install into " + dir)
		if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
			return nil, fmt.Errorf("wait for another install: %w", err)
		}
	}
	return func() { _ = lock.Unlock() }, nil
}

func unwritable(err error) error {
	return fmt.Errorf("the cache cannot be written (%w); set %s to a writable folder", err, CacheVariable)
}

func findInstaller() (string, error) {
	for name := range strings.FieldsSeq("micromamba mamba conda") {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", ErrNoInstaller
}
