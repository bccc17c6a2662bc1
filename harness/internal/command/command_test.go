package command

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestEveryTipOfTheServerIsCovered(t *testing.T) {
	// Tagged as varying, but one page on one clean server always gets the same.
	settled := []string{"OBJECT ENCODING", "XTRIM"}
	tipped := 0
	for _, d := range describeAll(t) {
		args := append(strings.Fields(d.name), "key", "*", "a", "b")
		c, tips, flags := Lookup(args), d.info.Items[7], d.info.Items[2]
		if d.name == "COMMAND" {
			c = Lookup(args[:1])
		}
		if has(flags, "blocking") && c.Timeout == nil {
			t.Errorf("%s can block, but the table does not know its timeout", d.name)
		}
		if has(flags, "admin") && c.Scope == KeysOnly {
			t.Errorf("%s is an admin command, but the table would reuse its server", d.name)
		}
		if !has(tips, "nondeterministic_output") && !has(tips, "nondeterministic_output_order") {
			continue
		}
		tipped++
		covered := c.Varies(args) || c.MinIdle != nil || c.Refusal(args, false) != "" || c.Group == "cluster"
		if covered == slices.Contains(settled, d.name) {
			t.Errorf("%s: the server says that its reply varies; covered by the table: %v", d.name, covered)
		}
	}
	if tipped < 60 {
		t.Errorf("only %d commands carry a tip", tipped)
	}
}

func TestKeysAgreeWithTheServer(t *testing.T) {
	send := dial(t)
	for _, line := range []string{
		"GET k", "mset a 1 b 2", "BLPOP a b 0", "ZUNIONSTORE out 2 a b WEIGHTS 1 2", "XREAD COUNT 1 STREAMS a b 0 0",
		"EVAL script 2 a b c", "OBJECT ENCODING k", "LMPOP 2 a b LEFT", "MSETEX 2 a 1 b 2 EX 5", "RENAME a b",
	} {
		args := strings.Fields(line)
		var want []string
		for _, key := range send(append([]string{"COMMAND", "GETKEYS"}, args...)...).Items {
			want = append(want, key.Text)
		}
		if got := Lookup(args).Keys(args); len(want) == 0 || !cmp.Equal(got, want) {
			t.Errorf("%s: keys %q, the server says %q", line, got, want)
		}
	}
}

func TestRefusal(t *testing.T) {
	const never, onBorrowed, always = "sent", "refused on a borrowed server", "refused"
	for line, want := range map[string]string{
		"GET|k":                                  never,
		"config|get|maxmemory":                   never,
		"EVAL|return redis.call('get','k')|0":    never,
		"EVAL|return redis.sha1hex('')|0":        never,
		"REPLICAOF|no|one":                       onBorrowed,
		"CONFIG|SET|maxmemory-policy|noeviction": onBorrowed,
		"CONFIG|SET|save|":                       onBorrowed,
		"CONFIG|GET|*":                           onBorrowed,
		"FUNCTION|FLUSH":                         onBorrowed,
		"ACL|SETUSER|a":                          onBorrowed,
		"EVAL|return redis.call(ARGV[1])|0|x":    onBorrowed,
		"EVAL|redis.call('MIG'..'RATE')|0":       onBorrowed,
		"EVAL|local r = redis r.call('x')|0":     onBorrowed,
		"replicaof|example.com|6379":             always,
		"MIGRATE|example.com|6379|k|0|10":        always,
		"CONFIG|SET|hz|10|DIR|/tmp":              always,
		"CONFIG|SET|bind|0.0.0.0":                always,
		"CONFIG|SET|appendonly|yes":              always,
		"MODULE|LOAD|x.so":                       always,
		"EVAL|redis.pcall(\"migrate\", 1)|0":     always,
		"search.CLUSTERSET|a":                    always,
		"TIMESERIES.clusterset|a":                always,
		"_FT.DEBUG|GC_STOP_SCHEDULE":             always,
		"JSON.DEBUG|MEMORY|k":                    never,
		"FT.CONFIG|SET|TIMEOUT|1":                onBorrowed,
		"SHUTDOWN":                               always,
		"CLIENT|REPLY|off":                       always,
	} {
		args, got := strings.Split(line, "|"), never
		if c := Lookup(args); c.Refusal(args, false) != "" {
			got = always
		} else if c.Refusal(args, true) != "" {
			got = onBorrowed
		}
		if got != want {
			t.Errorf("%s is %s, want %s", line, got, want)
		}
	}
}

func TestNearest(t *testing.T) {
	for line, want := range map[string]string{"SCRAD k": "SCARD", "gte k": "GET", "CONFIG GTE x": "CONFIG GET", "JSON.GTE k": "JSON.GET", "frobnicate": ""} {
		if got := Nearest(strings.Fields(line)); got != want {
			t.Errorf("Nearest(%s) = %q, want %q", line, got, want)
		}
	}
}
