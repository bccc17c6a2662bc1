//go:build unix

package proc

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// A chore is something that the watchdog does once this process is gone.
type chore struct{ kind, target string }

const (
	killGroup    = "kill"
	moveContent  = "move"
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
	case $chore in move\ *)
		both=${chore#* }
		from=${both%%//*}
		if [ -f "$from" ]; then cat <"$from" >"/${both#*//}" && rm -f "$from" || exit; fi ;;
	esac
done
for chore in $chores; do
	case $chore in remove\ *) rm -rf -- "${chore#* }" ;; esac
done`

// The watchdog runs only while it has chores.
var watchdog struct {
	sync.Mutex
	chores  []chore
	input   io.Writer
	dismiss func()
}

// afterDeath has a chore done when this process ends, unless forget is called first.
func afterDeath(kind, target string) (forget func()) {
	if strings.Contains(target, "\n") {
		return func() {} // the watchdog would read a different path
	}
	c := chore{kind, target}
	watchdog.Lock()
	defer watchdog.Unlock()
	if len(watchdog.chores) == 0 {
		watchdog.input, watchdog.dismiss = startWatchdog()
	}
	setChores(append(watchdog.chores, c))
	return sync.OnceFunc(func() {
		watchdog.Lock()
		defer watchdog.Unlock()
		i := slices.Index(watchdog.chores, c)
		if setChores(slices.Delete(watchdog.chores, i, i+1)); len(watchdog.chores) == 0 {
			watchdog.dismiss()
		}
	})
}

func setChores(chores []chore) {
	watchdog.chores = chores
	var list strings.Builder
	for _, c := range chores {
		list.WriteString(c.kind + " " + c.target + "\n")
	}
	_, _ = io.WriteString(watchdog.input, list.String()+"end\n")
}

// startWatchdog does nothing on a machine with no shell.
func startWatchdog() (input io.Writer, dismiss func()) {
	cmd := exec.Command("/bin/sh", "-c", watchdogScript, "rehearse-watchdog")
	cmd.Dir, cmd.Env = "/", []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	pipe, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return io.Discard, func() {}
	}
	return pipe, func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
}

// RemoveAfterDeath has a file or folder removed if this process dies before it calls forget.
func RemoveAfterDeath(path string) (forget func()) { return afterDeath(removeFolder, path) }

// MoveAfterDeath has the content of one file written into another, ahead of any
// removal, if this process dies before it calls forget. Both paths are clean and absolute.
func MoveAfterDeath(from, into string) (forget func()) {
	return afterDeath(moveContent, from+"/"+into) // no clean path holds the two slashes
}
