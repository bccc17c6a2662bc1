// Command rehearse keeps Redis courses and docs true.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/redis/go-redis/v9/logging"
	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/harness/result"
)

// exitCode ends the process with that code and no further message.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// exitInterrupted is what a shell reports for a process ended by Ctrl-C.
const exitInterrupted = 130

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	// Nearly all that a run allocates stays in use, so collecting early only
	// wastes time. This puts it off; never touched, it takes no real memory.
	defer runtime.KeepAlive(make([]byte, 48<<20))
	logging.Disable() // go-redis would log to stderr the connections that labs cut on purpose

	root := &cobra.Command{
		Use:           "rehearse",
		Short:         "Replay redis-cli transcripts and run Redis labs on a real server",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	cobra.EnableCommandSorting = false
	for _, audience := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"For authors and CI:", []*cobra.Command{newCheckCommand(), newRecordCommand(), newAuditCommand(), newNewCommand()}},
		{"For students:", []*cobra.Command{newLabCommand(), newStartCommand(), newLearnCommand(), newGradeCommand(), newProbeCommand(), newQuizCommand(), newServeCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: audience.title, Title: audience.title})
		for _, command := range audience.commands {
			command.GroupID = audience.title
			root.AddCommand(command)
		}
	}
	root.AddCommand(newDoctorCommand())
	err := root.ExecuteContext(ctx)
	if err == nil {
		return result.ExitOK
	}
	if ctx.Err() != nil {
		return exitInterrupted
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	fmt.Fprintln(os.Stderr, "rehearse:", err)
	return result.ExitCouldNot
}
