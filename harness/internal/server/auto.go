package server

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"runtime"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/distribution/reference"

	"github.com/rehearse/rehearse/harness/internal/engine"
)

const (
	// defaultRange is what may stand in for the built-in pin.
	defaultRange = ">=8.0"
	// oldestMajor is the last resort, where nothing pins or limits the version.
	oldestMajor = 7
)

// Refusal is a choice that "auto" passed over.
type Refusal struct {
	Choice string
	Why    error
	// Remedy is one line that would make the choice work.
	Remedy string
}

// NoServerError means that none of the choices of "auto" worked.
type NoServerError struct{ Refusals []Refusal }

func (e *NoServerError) Error() string {
	var text strings.Builder
	text.WriteString("found no server to use. Any one of these will do:")
	for i, r := range e.Refusals {
		fmt.Fprintf(&text, "\n  %d. %s: %v\n     %s", i+1, r.Choice, r.Why, r.Remedy)
	}
	return text.String()
}

// PassedOver lists the choices that "auto" tried before this one.
func (p *Pool) PassedOver() []Refusal { return p.passedOver }

// Range is the versions that may stand in for the pin. It is empty when none
// may, because the pin does not show its version.
func (o Options) Range() string {
	if o.Accept != "" {
		return o.Accept
	}
	if o.Image == "" {
		return defaultRange
	}
	pin, _ := reference.Parse(o.Image)
	if tagged, ok := pin.(reference.Tagged); ok {
		version, _, _ := strings.Cut(tagged.Tag(), "-")
		if _, err := semver.NewVersion(version); err == nil {
			return "=" + version // "=7.4" takes any 7.4.x, as the tag does
		}
	}
	return ""
}

// product is what the pin runs. Versions of Redis and Valkey do not compare.
func (o Options) product() string {
	if strings.HasPrefix(path.Base(o.Image), "valkey") {
		return "valkey"
	}
	return "redis"
}

// accepts explains why a server may not stand in for the pin.
func (o Options) accepts(name, version string) error {
	if o.Range() == "" {
		return errors.New("the pin shows no version, and rehearse.toml has no accept range")
	}
	accepted, err := semver.NewConstraint(o.Range())
	if err != nil {
		return err
	}
	if v, err := semver.NewVersion(version); err != nil || name != o.product() || !accepted.Check(v) {
		return fmt.Errorf("%s %s is outside the accepted range, %s %s", name, version, o.product(), o.Range())
	}
	return nil
}

func openAuto(ctx context.Context, opts Options) (*Pool, error) {
	program := opts.product() + "-server"
	var refusals []Refusal
	for _, choice := range []struct {
		name, remedy string
		open         func(context.Context) (*Pool, error)
	}{
		{"the pinned image " + opts.Pin(), installHint("docker"), opts.openPinned},
		{program + " on PATH", installHint(opts.product()), opts.openOnPath},
		{program + " from conda-forge", installHint("micromamba"), opts.openCondaDefault},
	} {
		pool, err := choice.open(ctx)
		if err == nil {
			pool.passedOver = refusals
			return pool, nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		refusals = append(refusals, Refusal{choice.name, err, choice.remedy})
	}
	if pool := opts.openLastResort(ctx); pool != nil {
		pool.passedOver = refusals
		return pool, nil
	}
	if opts.accepts(opts.product(), opts.condaVersion()) != nil {
		refusals[2].Remedy = fmt.Sprintf("widen accept in rehearse.toml, or choose: --server conda:%s=VERSION", program)
	}
	return nil, &NoServerError{refusals}
}

func (o Options) openPinned(ctx context.Context) (*Pool, error) {
	pool, err := openContainer(ctx, o.Pin(), o)
	if err != nil && !errors.Is(err, engine.ErrNone) && ctx.Err() == nil {
		o.Log(fmt.Sprintf("going on without the pinned image: %v", err))
	}
	return pool, err
}

// openOnPath learns the version by starting the server, which costs nothing when it fits.
func (o Options) openOnPath(ctx context.Context) (*Pool, error) {
	program, err := exec.LookPath(o.product() + "-server")
	if err != nil {
		return nil, errors.New("there is none")
	}
	pool, err := openBinary(ctx, program, "binary")
	if err != nil {
		return nil, err
	}
	if err := o.accepts(pool.info.Name, pool.info.Version); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", program, err), pool.Close())
	}
	return pool, nil
}

// openLastResort takes the older Redis or the Valkey that a distribution installs, if it may.
func (o Options) openLastResort(ctx context.Context) *Pool {
	if o.Image != "" || o.Accept != "" {
		return nil
	}
	for _, program := range []string{"redis-server", "valkey-server"} {
		path, err := exec.LookPath(program)
		if err != nil {
			continue
		}
		pool, err := openBinary(ctx, path, "binary")
		if err != nil {
			continue
		}
		info := pool.info
		if version, err := semver.NewVersion(info.Version); err == nil && version.Major() >= oldestMajor {
			o.Log(fmt.Sprintf("using %s %s from PATH, for want of Docker, Redis 8 or conda; what needs more is unverified", info.Name, info.Version))
			return pool
		}
		_ = pool.Close() // nothing has run on it
	}
	return nil
}

func (o Options) condaVersion() string {
	if o.product() == "valkey" {
		return condaValkeyVersion
	}
	return CondaVersion
}

func (o Options) openCondaDefault(ctx context.Context) (*Pool, error) {
	if err := o.accepts(o.product(), o.condaVersion()); err != nil {
		return nil, err
	}
	return openConda(ctx, condaScheme+o.product()+"-server="+o.condaVersion(), o.Log)
}

// installHint is the line that gets a tool on this operating system.
func installHint(tool string) string {
	switch {
	case runtime.GOOS == "windows" && tool == "docker":
		return "install and start Docker: winget install Docker.DockerDesktop"
	case runtime.GOOS == "windows":
		return "there is no such build for Windows; run rehearse under Linux: wsl --install"
	case runtime.GOOS == "darwin" && tool == "docker":
		return "install and start Docker: brew install --cask docker-desktop"
	case tool == "docker":
		return "install and start Docker: sudo apt install docker.io"
	case runtime.GOOS == "darwin":
		return "install it: brew install " + tool
	case tool == "micromamba":
		return "install micromamba, mamba or conda: brew install micromamba"
	default:
		return fmt.Sprintf("install it: sudo apt install %s-server, or brew install %[1]s", tool)
	}
}
