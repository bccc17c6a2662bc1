// Package program runs other people's programs, and finds those in a page.
package program

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/proc"
	"github.com/rehearse/rehearse/harness/lab"
)

const (
	// maxProgramOutput bounds a program's stdout, and its stderr.
	maxProgramOutput = 1 << 20
	// stderrShown is how much of a failed program's stderr is reported.
	stderrShown = 2000
)

// A Program is a command whose stdout is its output.
type Program struct {
	Command []string
	Dir     string
	// Limit, if set, is how long it may run once it has started.
	Limit time.Duration
	// Env is added to the environment.
	Env []string
	// Code, if any, is the text that Command runs.
	Code string
	// File is where Code is written if Command asks for a file.
	File *File
	// AtDefaultAddress, if set, has the program run where Redis's default address
	// leads to these listeners and to nothing else. It takes them over until stop.
	AtDefaultAddress func(listeners ...net.Listener) (stop func())
	// Stdout, if set, takes the output, which is then neither kept nor bounded.
	Stdout *os.File
	// Echo, if set, gets stdout as it is printed, after Hide.
	Echo io.Writer
	Hide func(string) string
}

// Running is a program that has started. The caller must call Wait.
type Running struct {
	process        *proc.Process
	stdout, stderr *capture
	cleanUp        func()
}

// ErrDidNotEnd is the error of a program that passed its Limit.
var ErrDidNotEnd = errors.New("it did not end")

// Start runs a program until it ends, prints too much, or ctx ends.
func Start(ctx context.Context, p Program) (*Running, error) {
	cmd, err := p.command()
	if err != nil {
		return nil, err
	}
	life, stop := context.WithCancelCause(ctx)
	r := &Running{stdout: &capture{stop: stop, echo: p.Echo, hide: p.Hide}, stderr: &capture{stop: stop}, cleanUp: func() { stop(nil) }}
	if cmd.Dir, cmd.Stdout, cmd.Stderr = p.Dir, r.stdout, r.stderr; p.Stdout != nil {
		cmd.Stdout = p.Stdout
	}
	cmd.Env = slices.Concat(cmd.Environ(), p.Env, []string{"NO_COLOR=1", "FORCE_COLOR=0"})
	if p.AtDefaultAddress == nil {
		r.process, err = proc.Start(life, cmd)
	} else {
		var release func()
		cmd.Env = append(cmd.Env, defaultEnv...)
		if r.process, release, err = startAtDefaultAddress(life, cmd, p.AtDefaultAddress); err == nil {
			r.cleanUp = func() { release(); stop(nil) }
		}
	}
	if err != nil {
		r.cleanUp()
		return nil, err
	}
	if p.Limit > 0 {
		late := time.AfterFunc(p.Limit, func() { stop(fmt.Errorf("%w within %s", ErrDidNotEnd, lab.Spell(p.Limit))) })
		context.AfterFunc(life, func() { late.Stop() })
	}
	return r, nil
}

// Wait returns what the program printed, its stderr, and how it failed.
func (r *Running) Wait() (stdout, complaint string, err error) {
	defer r.cleanUp()
	if err = r.process.Wait(); err == nil && (r.stdout.flooded || r.stderr.flooded) {
		err = errFlood
	}
	complaint = strings.TrimSpace(r.stderr.finish())
	return r.stdout.finish(), complaint, err
}

// EndOf is as much of a failed program's stderr as is reported.
func EndOf(complaint string) string {
	return strings.ToValidUTF8(complaint[max(0, len(complaint)-stderrShown):], "")
}

// fileArgument stands in a runner for the path of a file that holds the code.
const fileArgument = "{file}"

// command prepares the program. A block's code goes to its runner's stdin,
// unless the runner asks for a file.
func (p Program) command() (*exec.Cmd, error) {
	args, stdin := slices.Clone(p.Command), p.Code
	if p.Code != "" && slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, fileArgument) }) {
		path, err := p.File.write(p.Code)
		if err != nil {
			return nil, err
		}
		for i := range args {
			args[i], stdin = strings.ReplaceAll(args[i], fileArgument, path), ""
		}
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin = strings.NewReader(stdin)
	return cmd, cmd.Err
}

var errFlood = fmt.Errorf("it printed more than %d MiB", maxProgramOutput>>20)

// capture keeps a program's output, and stops a program that prints too much.
type capture struct {
	stop context.CancelCauseFunc
	// echo, if set, gets whole lines, so that no password is cut in two.
	echo    io.Writer
	hide    func(string) string
	text    []byte
	echoed  int
	flooded bool
}

func (c *capture) Write(p []byte) (int, error) {
	if c.flooded = c.flooded || len(c.text)+len(p) > maxProgramOutput; c.flooded {
		c.stop(errFlood)
		return len(p), nil
	}
	if end := bytes.LastIndexByte(p, '\n'); end >= 0 {
		defer c.echoTo(len(c.text) + end + 1)
	}
	c.text = append(c.text, p...)
	return len(p), nil
}

func (c *capture) echoTo(end int) {
	if c.echo != nil {
		_, _ = io.WriteString(c.echo, c.hide(string(c.text[c.echoed:end]))) // a lost viewer changes no verdict
	}
	c.echoed = end
}

func (c *capture) finish() string {
	c.echoTo(len(c.text))
	return string(c.text)
}
