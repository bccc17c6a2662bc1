package match

import (
	"strings"
	"testing"
	"time"

	"github.com/rehearse/rehearse/harness/internal/observe/observetest"
	"github.com/rehearse/rehearse/harness/internal/page/pagetest"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/state"
	"github.com/rehearse/rehearse/harness/result"
)

func judged(t *testing.T, page string) Judgement {
	t.Helper()
	return Judge(observetest.Run(t, page), Options{
		Options: state.Options{TypingDelay: 30 * time.Second}, Now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), Casual: true, Mend: true,
	})
}

const (
	timed   = "> SET k v EX 100 | OK | "
	unknown = "(error) ERR unknown command"
)

func TestVerdicts(t *testing.T) {
	for _, tc := range []struct{ page, verdicts, mention string }{
		{`> SET k 1 | OK | > GET k | "1"`, "pp", ""},
		{`> SET k 1 | OK | > GET k | (integer) 1 <> "1"`, "pf", ""},
		{"> SET k 1 |  <> OK", "r", ""},
		{"> SET k |  <> (error) ERR wrong number of arguments", "f", "shows no reply"},
		{`> SMEMBERS s | 1) "a" <> 1) "b" | 2) "b" <> 2) "a"`, "p", ""},
		{`> LRANGE l 0 -1 | 1) "a" <> 1) "b" | 2) "b" <> 2) "a"`, "f", "never creates"},
		{`> SMEMBERS s | 1) "a" <> 1) "b" | 2) "c" <> 2) "a"`, "f", `"c"`},
		{`> GET k | "<@v>" <> "a" | > GET k | "<@v>" <> "b"`, "pf", ""},
		{timed + "> TTL k | (integer) 70 <> (integer) 100", "pp", ""},
		{timed + "> TTL k | (integer) 69 <> (integer) 100", "pf", "# wait"},
		{timed + "> TTL k | (integer) 101 <> (integer) 100", "pf", "more than the 1m40s set on line 1"},
		{timed + "> TTL k | (integer) 90 <> (integer) 100 | > TTL k | (integer) 95 <> (integer) 100", "ppf", "line 3 rules out"},
		{timed + "# wait 1 minute | > TTL k | (integer) 41 <> (integer) 40", "pf", "1m0s has passed"},
		{timed + "> EXPIRE k 5 GT | (integer) 0 | > TTL k | (integer) 5 <> (integer) 100", "ppf", ""},
		{timed + "> MULTI | OK | > TTL k | QUEUED | > EXEC | 1) (integer) 60 <> 1) (integer) 100", "pppp", ""},
		{"> STE k v | OK <> " + unknown + ` | > GET k | "v" <> (nil)`, "ff", "follows from the failure on line 1"},
		{"> JSON.SET k $ 1 | OK <> " + unknown + " | > EXISTS k | (integer) 1 <> (integer) 0", "uu", "depends on line 1"},
		{"> JSON.SET k $ 1 | OK <> " + unknown + " | > EXISTS k | (integer) 0", "uu", "depends on line 1"},
		{"> JSON.SET k $ 1 | OK <> " + unknown + " | > SELECT 1 | OK | > EXISTS k | (integer) 1 <> (integer) 0", "upf", ""},
		{"> INCR n  # 3 |  <> (integer) 1", "u", "may be a remark"},
	} {
		got := result.Case{Checks: judged(t, tc.page).Checks}
		if pagetest.Verdicts(got) != tc.verdicts || !strings.Contains(pagetest.Describe(got), tc.mention) {
			t.Errorf("%s: want %s and %q%s", tc.page, tc.verdicts, tc.mention, pagetest.Describe(got))
		}
	}
}

func TestTheLastStepIsMendedOrRefused(t *testing.T) {
	for page, want := range map[string]string{
		`> SET k a | OK | > GET k | "b" <> "a"`:                                                      `"a"`,
		timed + "> TTL k | (integer) 80 <> (integer) 100 | > TTL k | (integer) 500 <> (integer) 100": "(integer) 80",
		`> GET k | "v" <> (nil)`:                                                                     illustration,
		`> SET name a | OK | > GET names | "a" <> (nil)`:                                             illustration,
		"> GTE k | (nil) <> " + unknown:                                                              `"unknown command" is never recorded`,
		"> SET k | OK <> (error) ERR wrong number":                                                   "an error is never recorded in place of a documented success",
		`> SET k | OK <> (error) ERR wrong number | > APPEND k b | (integer) 2 <> (integer) 1`:       "mend line 1 first",
	} {
		j := judged(t, page)
		fix := j.Fixes[len(j.Checks)-1]
		if got := fix.Refusal + reply.Format(reply.Terminal, fix.Replies...); got != want {
			t.Errorf("%s: %s, want %s", page, got, want)
		}
	}
}
