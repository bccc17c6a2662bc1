// Package engine runs containers through testcontainers, on two conditions that
// it does not meet by default: ports are published on loopback only, and a
// container ends with this process without help from a second one.
package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/moby/moby/client"
	"github.com/testcontainers/testcontainers-go"
	tclog "github.com/testcontainers/testcontainers-go/log"
)

// answerTimeout is how long the engine may take over a request that is not a pull.
const answerTimeout = 10 * time.Second

// ErrNone means that no container engine is running on this machine.
var ErrNone = errors.New("no container engine is running")

// connect returns a client of the engine that the docker command would use, or
// else of one that testcontainers finds.
func connect(ctx context.Context) (client.APIClient, error) {
	if err := checkChosenHost(); err != nil {
		return nil, err
	}
	// The search takes no context, and waits for ever on an engine that hangs.
	var api client.APIClient
	found := make(chan error, 1)
	go func() {
		var err error
		api, err = search()
		found <- err
	}()
	select {
	case err := <-found:
		return api, err
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(answerTimeout):
		return nil, fmt.Errorf("the container engine did not answer within %s", answerTimeout)
	}
}

// checkChosenHost keeps testcontainers from going on to some other engine when the chosen one is down.
func checkChosenHost() error {
	address, namedBy, err := chosenHost()
	if address == "" {
		return err
	}
	if err := requireLocal(address); err != nil {
		return fmt.Errorf("%s: %w", namedBy, err)
	}
	network, target, _ := strings.Cut(address, "://")
	if network != "unix" && network != "tcp" {
		return nil
	}
	conn, err := net.DialTimeout(network, strings.TrimSuffix(target, "/"), answerTimeout)
	if errors.Is(err, fs.ErrPermission) {
		return explainSearch(err)
	} else if err != nil {
		return fmt.Errorf("%w at %s (%w)", ErrNone, namedBy, err)
	}
	return conn.Close()
}

var search = sync.OnceValues(func() (api client.APIClient, err error) {
	defer func() {
		if problem := recover(); problem != nil { // how testcontainers reports some faults
			err = fmt.Errorf("look for a container engine: %v", problem)
		}
	}()
	disableReaper()
	defer tclog.SetDefault(tclog.Default())
	tclog.SetDefault(tclog.NewNoopLogger())

	// testcontainers knows nothing of contexts, and keeps the first host that it finds.
	if address, namedBy, _ := chosenHost(); address != "" && namedBy != hostVariable {
		_ = os.Setenv(hostVariable, address)
		defer func() { _ = os.Unsetenv(hostVariable) }()
	}
	provider, err := testcontainers.NewDockerProvider()
	if err != nil {
		return nil, explainSearch(err)
	}
	return provider.Client(), requireLocal(provider.Client().DaemonHost())
})

// disableReaper turns off Ryuk, which publishes a port on every interface.
// testcontainers reads the setting once a process, and only from the environment.
func disableReaper() {
	const variable = "TESTCONTAINERS_RYUK_DISABLED"
	if _, chosen := os.LookupEnv(variable); !chosen {
		_ = os.Setenv(variable, "true")
		testcontainers.ReadConfig()
		_ = os.Unsetenv(variable)
	}
}

// explainSearch replaces "rootless Docker not found", the last place searched.
func explainSearch(err error) error {
	if strings.Contains(err.Error(), "permission denied") {
		return fmt.Errorf("this user may not use the container engine: %w", err)
	}
	if first, _, _ := strings.Cut(err.Error(), "\n"); strings.HasPrefix(first, "check host") {
		return fmt.Errorf("%w (%s)", ErrNone, first)
	}
	return ErrNone
}

func requireLocal(daemon string) error {
	address, err := url.Parse(daemon)
	if err != nil {
		return err
	}
	if host := address.Hostname(); address.Scheme == "unix" || address.Scheme == "npipe" || host == "localhost" || net.ParseIP(host).IsLoopback() {
		return nil
	}
	return fmt.Errorf("the container engine is on another machine (%s), whose loopback is out of reach", address.Host)
}
