package console

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/harness/internal/page"
	"github.com/rehearse/rehearse/harness/internal/page/pagetest"
	"github.com/rehearse/rehearse/harness/internal/server/servertest"
)

func TestWhatIsTypedAtTheConsoleChecksAsATranscript(t *testing.T) {
	s := page.Checker{Pool: servertest.Open(t, servertest.Binary(t, pagetest.Version))}
	console, err := Open(t.Context(), s.Pool, s.ReplayOptions())
	if err != nil {
		t.Fatal(err)
	}
	defer console.Close()
	for _, typed := range []struct{ line, prints, prompt string }{
		{`SET <k> "a b" EX 100`, "OK", "> "},
		{"REPLICAOF 127.0.0.1 1", "(not run) REPLICAOF would reach another host", "> "},
		{"BLPOP q 0", "(not run) this would block for ever", "> "},
		{"SADD s a b c", "(integer) 3", "> "},
		{"SPOP s", `"`, "> "},
		{"XADD log * a 1", `"1`, "> "},
		{"SELECT 2", "OK", "[2]> "},
		{"MULTI", "OK", "[2](TX)> "},
		{"INCR n", "QUEUED", "[2](TX)> "},
		{"EXEC", "1) (integer) 1", "[2]> "},
		{`GET "n`, "Invalid argument(s)", "[2]> "},
	} {
		if got := console.Type(t.Context(), typed.line); !strings.HasPrefix(got, typed.prints) || console.Prompt() != consoleAddress+typed.prompt {
			t.Errorf("%s printed %s, then %s", typed.line, got, console.Prompt())
		}
	}
	if lives, err := console.Lives(t.Context()); err != nil || len(lives) != 1 || lives[0].Key != "n" {
		t.Errorf("the keys of database 2: %v, %v", lives, err)
	}
	if got := s.CheckDocument(t.Context(), "saved.redis", []byte(console.Transcript())); pagetest.Verdicts(got) != "ppppppppp" {
		t.Errorf("%s%s", console.Transcript(), pagetest.Describe(got))
	}
}

func TestAKilledServerIsNamed(t *testing.T) {
	s := page.Checker{Pool: servertest.Open(t, servertest.Binary(t, pagetest.Version))}
	console, err := Open(t.Context(), s.Pool, s.ReplayOptions())
	if err != nil {
		t.Fatal(err)
	}
	_, pid, _ := strings.Cut(console.Type(t.Context(), "INFO server"), "process_id:")
	pid, _, _ = strings.Cut(pid, "\n")
	if err := killProcess(pid); err != nil {
		t.Fatal(err)
	}
	if got := console.Type(t.Context(), "PING"); !strings.Contains(got, "the connection was lost") {
		t.Errorf("after the kill: %s", got)
	}
	if got := console.Type(t.Context(), "PING"); got != "PONG" {
		t.Errorf("on the next server: %s", got)
	}
	console.Close()
}

func killProcess(pid string) error {
	id, err := strconv.Atoi(pid)
	if err != nil {
		return err
	}
	process, err := os.FindProcess(id)
	if err != nil {
		return err
	}
	return process.Kill()
}
