package transcript_test

import (
	"strings"
	"testing"

	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// outline spells what became of each line: "command = reply", "?unread", or "-" for one left alone.
func outline(page *transcript.Page) string {
	var parts []string
	for _, step := range page.Steps {
		if step.Action == transcript.Unread {
			parts = append(parts, "?"+step.Text)
		} else {
			parts = append(parts, strings.Join(step.Args, " ")+" = "+strings.ReplaceAll(reply.Format(reply.Raw, step.Want...), "\n", ","))
		}
	}
	for range page.LeftAlone {
		parts = append(parts, "-")
	}
	return strings.Join(parts, "; ")
}

func TestEveryLineIsACommandAReplyOrARemark(t *testing.T) {
	for block, want := range map[string]string{
		"redis> MULTI\nOK\n(TX)> INCR n\nQUEUED":           "MULTI = OK; INCR n = QUEUED",
		"users> GET k\n\"v\"":                              "GET k = v",
		"user:1> GET k\n\"v\"":                             "GET k = v",
		"mysql> SELECT 1;\n1":                              "",
		"Redis >= 6\nmaxclients:10000   -> note":           "",
		"redis> INCR n  # (integer) 2":                     "INCR n = 2",
		"redis> INCR n  #\u00a0(integer) 2":                "INCR n = 2",
		"redis> INCR n => 1":                               "INCR n = 1",
		"redis> INCR n\nResult: (integer) 1":               "INCR n = 1",
		"redis> INCR n\n```\nOutput:\n```\n(integer) 1":    "INCR n = 1",
		"redis> INCR n\nThe server counts:\n(integer) 1":   "INCR n = 1",
		"redis> INCR n\n(integer) 1\n(0.50s) slow":         "INCR n = 1",
		"redis> MGET a b\n*2\n$1\nx\n:7":                   "MGET a b = x,7",
		"redis> MGET a b\n1. \"x\"\n2. \"y\"":              "MGET a b = x,y",
		"redis> PING\nPONG\nredis GET k\n\"v\"":            "PING = PONG; GET k = v",
		"redis> PING\nPONG\nSome words here.\n(integer) 3": "PING = PONG; ?(integer) 3",
		"redis> ZCOUNT key min max":                        "-",
		"redis> LTRIM LIST_NAME FIRST_INDEX LAST_INDEX":    "-",
		"RPUSH l a\n```\n```\nredis> LLEN l\n(integer) 1":  "LLEN l = 1; -",
		"redis> ACL SETUSER ann (+get ~a*) on\nOK":         "ACL SETUSER ann (+get ~a*) on = OK",
	} {
		_, page, err := read("a.md", "```\n"+block+"\n```\n")
		if err != nil {
			t.Fatal(err)
		}
		if got := outline(page); got != want {
			t.Errorf("%q: %q, want %q", block, got, want)
		}
	}
}
