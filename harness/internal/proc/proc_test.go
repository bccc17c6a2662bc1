//go:build unix

package proc_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/rehearse/rehearse/harness/internal/proc"
)

// startFamily starts a shell with a child of its own. The function that it
// returns fails unless both are gone, which closes the pipe that they share.
func startFamily(ctx context.Context, t *testing.T, then string) (*proc.Process, func()) {
	t.Helper()
	output, sink, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("sh", "-c", "sleep 120 & echo started; "+then)
	cmd.Stdout = sink
	process, err := proc.Start(ctx, cmd)
	if err != nil {
		t.Fatal(err)
	}
	_ = sink.Close()
	_ = output.SetReadDeadline(time.Now().Add(30 * time.Second))
	if _, err := bufio.NewReader(output).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	return process, func() {
		defer output.Close()
		if _, err := io.ReadAll(output); err != nil {
			t.Errorf("a descendant lives on: %v", err)
		}
	}
}

func TestCancelEndsTheWholeGroup(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	process, wantGone := startFamily(ctx, t, "wait")
	cancel()
	if err := process.Wait(); !errors.Is(err, context.Canceled) {
		t.Errorf("Wait = %v", err)
	}
	wantGone()
}

func TestExitEndsWhatTheChildLeftRunning(t *testing.T) {
	process, wantGone := startFamily(t.Context(), t, "exit 3")
	if exit, ok := errors.AsType[*exec.ExitError](process.Wait()); !ok || exit.ExitCode() != 3 {
		t.Errorf("Wait = %v", process.Wait())
	}
	wantGone()
	process.Kill() // harmless by now
}
