//go:build !linux

package program

import (
	"context"
	"net"
	"os/exec"

	"github.com/rehearse/rehearse/harness/internal/proc"
)

func startInNamespace(context.Context, *exec.Cmd) (*proc.Process, []net.Listener, error) {
	return nil, nil, errNoNamespace
}
