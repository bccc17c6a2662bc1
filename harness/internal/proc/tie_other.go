//go:build !linux

package proc

import "os/exec"

func startTied(cmd *exec.Cmd) error { return cmd.Start() }

// LimitMemory makes the child's allocations fail beyond bytes. Only Linux can.
func (p *Process) LimitMemory(uint64) {}
