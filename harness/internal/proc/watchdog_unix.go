//go:build unix

package proc

import (
	"io"
	"os/exec"
	"strings"
	"sync"
	"syscall"
)

// A chore is something that the watchdog does once this process is gone.
type chore struct{ kind, target string }

const (
	killGroup    = "kill"
	removeFolder = "remove"
)

// watchdogScript keeps the latest complete list of chores, and does them when
// its input ends. The kernel closes that pipe however this process dies.
const watchdogScript = `
trap '' HUP INT TERM
IFS='
'
set -f
while read -r line; do
	if [ "$line" = end ]; then chores=$next next=; else next=$next$line$IFS; fi
done
for chore in $chores; do
	case $chore in kill\ *) kill -s KILL -- "-${chore#* }" ;; esac
done
for chore in $chores; do
	case $chore in remove\ *) rm -rf -- "${chore#* }" ;; esac
done`

var watchdog struct {
	sync.Mutex
	chores map[chore]bool
	input  io.Writer
}

// afterDeath has a chore done when this process ends, unless forget is called first.
func afterDeath(kind, target string) (forget func()) {
	if strings.Contains(target, "\n") {
		return func() {} // the watchdog would read a different path
	}
	c := chore{kind, target}
	tellWatchdog(func() { watchdog.chores[c] = true })
	return func() { tellWatchdog(func() { delete(watchdog.chores, c) }) }
}

func tellWatchdog(change func()) {
	watchdog.Lock()
	defer watchdog.Unlock()
	if watchdog.chores == nil {
		watchdog.chores, watchdog.input = map[chore]bool{}, startWatchdog()
	}
	change()
	var list strings.Builder
	for c := range watchdog.chores {
		list.WriteString(c.kind + " " + c.target + "\n")
	}
	_, _ = io.WriteString(watchdog.input, list.String()+"end\n")
}

// startWatchdog returns the watchdog's input. A machine with no shell goes without.
func startWatchdog() io.Writer {
	cmd := exec.Command("/bin/sh", "-c", watchdogScript, "rehearse-watchdog")
	cmd.Dir, cmd.Env = "/", []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return io.Discard
	}
	return input
}

func removeAfterDeath(dir string) (forget func()) { return afterDeath(removeFolder, dir) }
