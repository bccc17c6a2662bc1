package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"
	"github.com/moby/moby/client"
	"github.com/testcontainers/testcontainers-go"
	tclog "github.com/testcontainers/testcontainers-go/log"
)

const (
	// Label marks the containers that this package makes.
	Label = "rehearse"
	// createTimeout bounds a pull together with the start that follows.
	createTimeout = 5 * time.Minute
	loopback      = "127.0.0.1"
)

// Spec describes a container.
type Spec struct {
	Image string
	// Script runs under sh, and must exit when its input ends: that is how the
	// container learns that this process is gone.
	Script string
	// Args returns the script's arguments, given the image's own way to start.
	Args func(entrypoint, command []string) []string
	Env  map[string]string
	// Ports are TCP ports, each published on a free port of loopback.
	Ports []int
	// Dir is the working folder. It is held in memory.
	Dir string
	// Log receives news of a pull.
	Log func(message string)
}

// Container is a running container.
type Container struct {
	// Input and Output are the script's. Output includes its errors, and must be read.
	Input  io.Writer
	Output io.Reader
	// IP is where other containers reach this one.
	IP string

	api       client.APIClient
	id        string
	stream    net.Conn
	published network.PortMap
}

// Run starts a container, after pulling its image if the engine lacks it.
func Run(ctx context.Context, spec Spec) (*Container, error) {
	api, err := connect(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, createTimeout)
	defer cancel()
	c := &Container{api: api}
	if err := c.run(ctx, spec); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Container) run(ctx context.Context, spec Spec) error {
	action := "create a container from"
	if _, err := c.api.ImageInspect(ctx, spec.Image); errdefs.IsNotFound(err) {
		action = "pull"
		spec.Log("pulling " + spec.Image + " (once)")
	}
	c.id = "rehearse-" + strings.ToLower(rand.Text()[:12])
	// A pull may be interrupted, but not the creation after it: the engine
	// would finish that unseen, after Close had found nothing to remove.
	creation, cancel := context.WithTimeout(context.WithoutCancel(ctx), createTimeout)
	defer cancel()
	shield := context.AfterFunc(ctx, cancel)
	defer shield()
	var inspectErr error
	created, err := testcontainers.Run(creation, spec.Image,
		testcontainers.WithNoStart(),
		testcontainers.WithName(c.id),
		testcontainers.WithLogger(tclog.NewNoopLogger()),
		testcontainers.WithLabels(map[string]string{Label: "true"}),
		testcontainers.WithEnv(spec.Env),
		testcontainers.WithTmpfs(map[string]string{spec.Dir: "mode=1777"}),
		testcontainers.WithExposedPorts(portNames(spec.Ports)...),
		testcontainers.WithHostConfigModifier(spec.confine),
		testcontainers.WithConfigModifier(func(config *container.Config) {
			shield()
			inspectErr = c.configure(creation, spec, config)
		}),
	)
	if err = cmp.Or(err, inspectErr); err != nil {
		return fmt.Errorf("%s %s: %w", action, spec.Image, rootCause(err))
	}
	if err := c.attach(ctx); err != nil {
		return fmt.Errorf("attach to %s: %w", spec.Image, err)
	}
	if err = created.Start(ctx); err == nil {
		err = Await(ctx, func() error { return c.locate(ctx, spec.Ports) })
	}
	if errdefs.IsNotFound(err) { // it ended at once, and the engine has removed it
		said, _ := io.ReadAll(c.Output)
		err = fmt.Errorf("the container ended, saying %q", strings.TrimSpace(string(said)))
	}
	if err != nil {
		return fmt.Errorf("start %s: %w", spec.Image, rootCause(err))
	}
	return nil
}

// locate learns where the container and its ports are.
func (c *Container) locate(ctx context.Context, ports []int) error {
	state, err := c.api.ContainerInspect(ctx, c.id, client.ContainerInspectOptions{})
	if err != nil {
		return err
	}
	c.published, c.IP = state.Container.NetworkSettings.Ports, loopback
	for _, endpoint := range state.Container.NetworkSettings.Networks {
		if endpoint.IPAddress.IsValid() {
			c.IP = endpoint.IPAddress.String()
		}
	}
	for _, port := range ports {
		if c.Address(port) == "" {
			return fmt.Errorf("%w port %d", ErrNotForwarded, port)
		}
	}
	return nil
}

func (c *Container) configure(ctx context.Context, spec Spec, config *container.Config) error {
	image, err := c.api.ImageInspect(ctx, config.Image)
	var entrypoint, command []string
	if image.Config != nil {
		entrypoint, command = image.Config.Entrypoint, image.Config.Cmd
	}
	config.Entrypoint = []string{"sh", "-c", spec.Script, "rehearse"}
	config.Cmd = spec.Args(entrypoint, command)
	config.WorkingDir = spec.Dir
	config.Healthcheck = &container.HealthConfig{Test: []string{"NONE"}}
	// With StdinOnce, the engine closes the script's input when we disconnect.
	config.OpenStdin, config.StdinOnce, config.AttachStdin = true, true, true
	return err
}

func (s Spec) confine(host *container.HostConfig) {
	host.AutoRemove = true
	host.LogConfig = container.LogConfig{Type: "none"}
	host.PortBindings = network.PortMap{}
	for _, port := range s.Ports {
		host.PortBindings[tcpPort(port)] = []network.PortBinding{{HostIP: netip.MustParseAddr(loopback)}}
	}
}

func (c *Container) attach(ctx context.Context) error {
	attached, err := c.api.ContainerAttach(ctx, c.id, client.ContainerAttachOptions{Stream: true, Stdin: true, Stdout: true, Stderr: true})
	if err != nil {
		return err
	}
	output, sink := io.Pipe()
	go func() {
		_, err := stdcopy.StdCopy(sink, sink, attached.Reader)
		_ = sink.CloseWithError(err)
	}()
	c.stream, c.Input, c.Output = attached.Conn, attached.Conn, output
	return nil
}

// Address is the loopback host:port at which one of Spec.Ports is published.
func (c *Container) Address(port int) string {
	for _, binding := range c.published[tcpPort(port)] {
		if binding.HostPort != "" {
			return net.JoinHostPort(loopback, binding.HostPort)
		}
	}
	return ""
}

// Close removes the container and waits until it is gone.
func (c *Container) Close() error {
	if c.stream != nil {
		defer c.stream.Close()
	}
	ctx, cancel := context.WithTimeout(context.Background(), answerTimeout)
	defer cancel()
	_, err := c.api.ContainerRemove(ctx, c.id, client.ContainerRemoveOptions{Force: true, RemoveVolumes: true})
	if errdefs.IsConflict(err) { // the engine is removing it already
		removal := c.api.ContainerWait(ctx, c.id, client.ContainerWaitOptions{Condition: container.WaitConditionRemoved})
		select {
		case <-removal.Result:
			return nil
		case err = <-removal.Error:
		}
	}
	if err != nil && !errdefs.IsNotFound(err) {
		return fmt.Errorf("remove container %s: %w", c.id, err)
	}
	return nil
}

func tcpPort(port int) network.Port { return network.MustParsePort(strconv.Itoa(port)) }

func portNames(ports []int) (names []string) {
	for _, port := range ports {
		names = append(names, tcpPort(port).String())
	}
	return names
}

// rootCause drops the names of testcontainers' layers from the engine's message.
func rootCause(err error) error {
	if _, message, found := strings.Cut(err.Error(), "Error response from daemon: "); found {
		return errors.New(message)
	}
	return err
}
