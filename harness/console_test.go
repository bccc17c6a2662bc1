package harness

import (
	"strings"
	"testing"
)

func TestWhatIsTypedAtTheConsoleChecksAsATranscript(t *testing.T) {
	s := sessionOn(t, labelledVersion, Config{})
	console, err := s.Console(t.Context())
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
	if got := s.CheckDocument(t.Context(), "saved.redis", []byte(console.Transcript())); verdicts(got) != "ppppppppp" {
		t.Errorf("%s%s", console.Transcript(), describe(got))
	}
}
