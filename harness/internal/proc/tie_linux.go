package proc

import (
	"os/exec"
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// parentThread runs functions on a thread that never ends, because Linux sends
// the death signal when the starting thread ends, not the starting process.
var parentThread = sync.OnceValue(func() chan<- func() {
	work := make(chan func())
	go func() {
		runtime.LockOSThread()
		for do := range work {
			do()
		}
	}()
	return work
})

// startTied has the kernel kill the child with this process, which holds even
// if the watchdog is killed too.
func startTied(cmd *exec.Cmd) error {
	if cmd.SysProcAttr.Pdeathsig == 0 {
		cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	}
	started := make(chan error)
	parentThread() <- func() { started <- cmd.Start() }
	return <-started
}

// LimitMemory makes the child's allocations fail beyond bytes. Only Linux can.
func (p *Process) LimitMemory(bytes uint64) {
	// This fails if a lower limit is already in force, which serves as well.
	_ = unix.Prlimit(p.pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: bytes, Max: bytes}, nil)
}
