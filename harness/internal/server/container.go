package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness/internal/engine"
	"github.com/rehearse/rehearse/harness/result"
)

// Ports cannot be published once a container runs, and each one slows its start.
const (
	firstPort = 6379
	fewPorts  = 8
	manyPorts = 32
)

// containerSource runs many servers in one container, so that a run pays for
// only one container's start. It adds a container when the ports run out.
type containerSource struct {
	image string
	log   func(string)
	// ports is how many the next container publishes.
	ports int

	mu    sync.Mutex
	hosts []*host
	free  []slot
	slots map[string]slot // by published address
}

// A slot is a published port, where one server at a time can run.
type slot struct {
	host *host
	port int
}

func openContainer(ctx context.Context, image string, opts Options) (*Pool, error) {
	source := &containerSource{image: image, log: opts.Log, ports: max(fewPorts, opts.AtOnce), slots: map[string]slot{}}
	return startPool(ctx, source, result.Server{Kind: "container", Source: image})
}

func (c *containerSource) start(ctx context.Context, address string) (*instance, error) {
	slot, err := c.take(ctx, address)
	if err != nil {
		return nil, err
	}
	kill, err := slot.host.serve(ctx, slot.port)
	if err != nil { // The slot stays taken, since the server may yet come up in it.
		return nil, fmt.Errorf("start the server in %s: %w", c.image, err)
	}
	address = slot.host.Address(slot.port)
	if err := engine.Await(ctx, func() error { return probe(ctx, address) }); err != nil {
		kill()
		return nil, fmt.Errorf("reach the server in %s: %w", c.image, err)
	}
	return &instance{
		address: address,
		peer:    net.JoinHostPort(slot.host.IP, strconv.Itoa(slot.port)),
		url:     "redis://" + address,
		dial:    dialer("tcp", address),
		kill:    kill,
		vacate: sync.OnceFunc(func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.free = append(c.free, slot)
		}),
	}, nil
}

// probe waits for an answer, since a forwarder may accept a connection that it cannot pass on.
func probe(ctx context.Context, address string) error {
	c, err := connect(ctx, dialer("tcp", address))
	if err == nil {
		defer c.close()
		err = c.ping()
	}
	if _, answered := errors.AsType[redis.Error](err); err != nil && !answered {
		return fmt.Errorf("%w %s (%w)", engine.ErrNotForwarded, address, err)
	}
	return nil
}

func (c *containerSource) take(ctx context.Context, address string) (slot, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if address != "" {
		return c.slots[address], nil
	}
	c.free = slices.DeleteFunc(c.free, func(s slot) bool { return s.host.isGone() })
	if len(c.free) == 0 {
		if err := c.addHost(ctx); err != nil {
			return slot{}, err
		}
	}
	taken := c.free[0]
	c.free = c.free[1:]
	return taken, nil
}

func (c *containerSource) addHost(ctx context.Context) error {
	ports := make([]int, c.ports)
	for i := range ports {
		ports[i] = firstPort + i
	}
	container, err := engine.Run(ctx, engine.Spec{
		Image: c.image, Script: supervisor, Args: serverCommand, Ports: ports, Dir: "/data", Log: c.log,
		Env: map[string]string{"MEMORY_KB": strconv.Itoa(memoryCeiling >> 10)},
	})
	if err != nil {
		return err
	}
	h := newHost(container)
	c.hosts, c.ports = append(c.hosts, h), manyPorts
	for _, port := range ports {
		c.slots[h.Address(port)] = slot{h, port}
		c.free = append(c.free, slot{h, port})
	}
	return nil
}

func (c *containerSource) close() (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, h := range c.hosts {
		err = errors.Join(err, h.Close())
	}
	return err
}

// serverCommand goes through the image's entrypoint, which in the official
// image is what loads the modules and drops root.
func serverCommand(entrypoint, command []string) []string {
	words := slices.Concat(entrypoint, command)
	if !slices.ContainsFunc(words, func(word string) bool { return strings.HasSuffix(word, "-server") }) {
		words = slices.Concat(entrypoint, []string{"redis-server"})
	}
	// Connections arrive from the engine's network, not from the container's loopback.
	return slices.Concat(words, settings(), []string{"--protected-mode", "no"})
}
