package program

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/rehearse/rehearse/harness/internal/proc"
)

// A socket belongs to the network in which it was made, and a process with
// threads cannot enter a user namespace. So this executable starts again inside,
// under the name usherName, hands its listeners out, and becomes the program.
const (
	usherName = "rehearse-network"
	usherFD   = 3
)

func init() {
	if len(os.Args) > 2 && os.Args[0] == usherName {
		_ = usher(os.Args[1], os.Args[2:]) // the parent sees that no listener came, and tries another way
		os.Exit(1)
	}
}

// usher returns only if it fails.
func usher(path string, args []string) error {
	runtime.LockOSThread() // capabilities are a thread's
	if err := raiseLoopback(); err != nil {
		return err
	}
	listeners, err := listenAtDefaultAddress()
	if err != nil {
		return err
	}
	var descriptors []int
	for _, listener := range listeners {
		file, err := listener.(*net.TCPListener).File()
		if err != nil {
			return err
		}
		defer file.Close()
		descriptors = append(descriptors, int(file.Fd()))
	}
	if err := unix.Sendmsg(usherFD, []byte{0}, unix.UnixRights(descriptors...), nil, 0); err != nil {
		return err
	}
	unix.CloseOnExec(usherFD)
	_ = unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0) // at worst it can change its own network
	_, err = fmt.Fprintf(os.Stderr, "%s: %v\n", path, syscall.Exec(path, args, os.Environ()))
	return err
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

// startInNamespace starts cmd in a network that has nothing but the listeners
// that it returns. After errNoNamespace, cmd is untouched.
func startInNamespace(ctx context.Context, cmd *exec.Cmd) (*proc.Process, []net.Listener, error) {
	if _, err := exec.LookPath(cmd.Path); err != nil {
		return nil, nil, err
	}
	ways := []*syscall.SysProcAttr{{Cloneflags: unix.CLONE_NEWNET}, {
		Cloneflags:  unix.CLONE_NEWNET | unix.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_NET_ADMIN},
	}}
	for _, way := range ways {
		process, listeners, err := startUshered(ctx, cmd, way)
		if err == nil || ctx.Err() != nil {
			return process, listeners, err
		}
	}
	return nil, nil, errNoNamespace
}

func startUshered(ctx context.Context, cmd *exec.Cmd, way *syscall.SysProcAttr) (*proc.Process, []net.Listener, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	defer unix.Close(pair[0])
	theirs := os.NewFile(uintptr(pair[1]), usherName)
	// The input waits in a pipe of ours, since a failed try must not use it up.
	input, feed, err := os.Pipe()
	if err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	process, err := proc.Start(ctx, &exec.Cmd{
		Path: "/proc/self/exe", Args: append([]string{usherName, cmd.Path}, cmd.Args...), Dir: cmd.Dir, Env: cmd.Env,
		Stdin: input, Stdout: cmd.Stdout, Stderr: cmd.Stderr, ExtraFiles: []*os.File{theirs}, SysProcAttr: way,
	})
	_, _ = theirs.Close(), input.Close()
	if err != nil {
		return nil, nil, errors.Join(err, feed.Close())
	}
	listeners, err := receiveListeners(pair[0])
	if err != nil {
		process.Kill()
		return nil, nil, errors.Join(err, feed.Close())
	}
	go func() {
		_, _ = feed.ReadFrom(cmd.Stdin) // a program need not read it all
		_ = feed.Close()
	}()
	return process, listeners, nil
}

func receiveListeners(socket int) (listeners []net.Listener, err error) {
	control := make([]byte, unix.CmsgSpace(2*4))
	size := 0
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		_, size, _, _, err = unix.Recvmsg(socket, make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	}
	messages, _ := unix.ParseSocketControlMessage(control[:max(0, size)])
	if len(messages) == 0 {
		return nil, errNoNamespace
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	for _, descriptor := range descriptors {
		file := os.NewFile(uintptr(descriptor), "listener")
		listener, failed := net.FileListener(file)
		listeners, err = append(listeners, listener), errors.Join(err, failed, file.Close())
	}
	return listeners, err
}
