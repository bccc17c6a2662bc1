// Package program runs other people's programs, and finds those in a page.
package program

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/proc"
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
	// Env is added to the environment.
	Env []string
	// Code, if any, is the text that Command runs, and CodeName the name of its file.
	Code, CodeName string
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

// Start runs a program until it ends, prints too much, or ctx ends.
func Start(ctx context.Context, p Program) (*Running, error) {
	cmd, removeCode, err := p.command()
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	r := &Running{
		stdout: &capture{stop: stop, echo: p.Echo, hide: p.Hide}, stderr: &capture{stop: stop},
		cleanUp: func() { stop(nil); removeCode() },
	}
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.Dir, r.stdout, r.stderr
	cmd.Env = slices.Concat(cmd.Environ(), p.Env, []string{"NO_COLOR=1", "FORCE_COLOR=0"})
	if r.process, err = proc.Start(ctx, cmd); err != nil {
		r.cleanUp()
		return nil, err
	}
	return r, nil
}

// Wait returns what the program printed, the end of its stderr, and how it failed.
func (r *Running) Wait() (stdout, complaint string, err error) {
	defer r.cleanUp()
	if err = r.process.Wait(); err == nil && (r.stdout.flooded || r.stderr.flooded) {
		err = errFlood
	}
	complaint = strings.TrimSpace(r.stderr.finish())
	return r.stdout.finish(), strings.ToValidUTF8(complaint[max(0, len(complaint)-stderrShown):], ""), err
}

// fileArgument stands in a runner for the path of a file that holds the code.
const fileArgument = "{file}"

// command prepares the program. A block's code goes to its runner's stdin,
// unless the runner asks for a file.
func (p Program) command() (cmd *exec.Cmd, cleanUp func(), err error) {
	args := slices.Clone(p.Command)
	if p.Code == "" || !slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, fileArgument) }) {
		cmd = exec.Command(args[0], args[1:]...)
		cmd.Stdin = strings.NewReader(p.Code)
		return cmd, func() {}, nil
	}
	dir, cleanUp, err := proc.TempDir()
	if err != nil {
		return nil, nil, err
	}
	file := filepath.Join(dir, p.CodeName)
	if err := os.WriteFile(file, []byte(p.Code), 0o600); err != nil {
		cleanUp()
		return nil, nil, err
	}
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], fileArgument, file)
	}
	return exec.Command(args[0], args[1:]...), cleanUp, nil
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
