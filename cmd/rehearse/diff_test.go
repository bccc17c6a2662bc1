//go:build unix

package main

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"
)

func TestADiffIsSafeOnATerminalAndExactInAPipe(t *testing.T) {
	const page = "# \x1b]0;title\x07 \u009b2J \r over\n> ECHO a\n\"\x1b[31m\"\n"
	t.Chdir(t.TempDir())
	if err := os.WriteFile("a.redis", []byte(page), 0o600); err != nil {
		t.Fatal(err)
	}
	diff := func() *exec.Cmd { return exec.CommandContext(t.Context(), "rehearse", "check", "--diff", "a.redis") }

	onTerminal := diff()
	onTerminal.Env = append(os.Environ(), "TERM=dumb") // no colours of our own
	terminal, err := pty.Start(onTerminal)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	shown, _ := io.ReadAll(terminal) // Linux ends it with an error
	_ = onTerminal.Wait()            // the page is false
	text := strings.ReplaceAll(string(shown), "\r\n", "\n")
	if strings.ContainsAny(text, "\x1b\x07\u009b\r") || !strings.Contains(text, `-"\x1b[31m"`+"\n"+`+"a"`) {
		t.Errorf("the terminal got %q", text)
	}

	piped, _ := diff().Output()
	patch := exec.CommandContext(t.Context(), "patch", "a.redis")
	patch.Stdin = bytes.NewReader(piped)
	said, err := patch.CombinedOutput()
	if patched, _ := os.ReadFile("a.redis"); string(patched) != strings.Replace(page, "\x1b[31m", "a", 1) {
		t.Errorf("patch made %q: %v: %s", patched, err, said)
	}
}
