//go:build unix

package proc

import (
	"os/exec"
	"strconv"
	"syscall"
)

// A group is a process group.
type group struct {
	id     int
	forget func()
}

func startGroup(cmd *exec.Cmd) (*group, error) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid = true
	if err := startTied(cmd); err != nil {
		return nil, err
	}
	id := cmd.Process.Pid
	return &group{id: id, forget: afterDeath(killGroup, strconv.Itoa(id))}, nil
}

func (g *group) kill() { _ = syscall.Kill(-g.id, syscall.SIGKILL) }

func (g *group) release() { g.forget() }
