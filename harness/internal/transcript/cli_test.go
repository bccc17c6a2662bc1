package transcript_test

import (
	"bufio"
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/reply/replytest"
	"github.com/rehearse/rehearse/harness/internal/server/servertest"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// realCLI returns a way to type into redis-cli, and a plain connection to the same server.
func realCLI(t *testing.T) (cli func(input string, flags ...string) string, send func(args ...string) reply.Value) {
	t.Helper()
	binary := servertest.Binary(t, "8.8.0")
	srv, err := servertest.Open(t, binary).Acquire(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(srv.Discard)
	address, _ := url.Parse(srv.URL())
	conn, err := srv.Dial(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	reader := bufio.NewReader(conn)
	return func(input string, flags ...string) string {
			cmd := exec.CommandContext(t.Context(), filepath.Join(filepath.Dir(binary), "redis-cli"), append([]string{"-h", address.Hostname(), "-p", address.Port()}, flags...)...)
			cmd.Stdin = strings.NewReader(input + "\n")
			out, err := cmd.Output()
			if err != nil {
				t.Fatal(err)
			}
			return strings.TrimSuffix(string(out), "\n")
		}, func(args ...string) reply.Value {
			_, _ = conn.Write(reply.AppendCommand(nil, args))
			v, _, err := reply.Read(reader)
			if err != nil {
				t.Fatal(err)
			}
			return v
		}
}

func TestArgumentsSplitAsInRedisCLI(t *testing.T) {
	cli, _ := realCLI(t)
	pieces := rapid.SampledFrom([]string{`"`, `"`, `'`, `'`, `\`, `\`, " ", " ", "\t", "a", "n", "x", "4", "f", "#", "ไ", `\x41`, `\'`, `""`})
	replytest.Check(t, func(t *rapid.T) {
		line := `EVAL "return ARGV" 0 ` + strings.Join(rapid.SliceOfN(pieces, 0, 10).Draw(t, "pieces"), "")
		want := transcript.InvalidArguments
		if args, valid := transcript.Split(line); valid {
			echoed := reply.List()
			for _, arg := range args[3:] {
				echoed.Items = append(echoed.Items, reply.String(arg))
			}
			want = reply.Format(reply.Terminal, echoed)
		}
		if got := cli(line, "--no-raw"); got != want {
			t.Fatalf("%s\nredis-cli: %s\nwe: %s", line, got, want)
		}
	})
}

// lua returns an expression that a script can return to give the reply v.
func lua(v reply.Value) string {
	var parts []string
	for i, item := range v.Items {
		switch {
		case v.Kind == reply.Set:
			parts = append(parts, fmt.Sprintf("[%d]=true", i+1)) // a script's set has only scalars
		case v.Kind == reply.Map && i%2 == 1:
			parts = append(parts, "["+lua(v.Items[i-1])+"]="+lua(item))
		case v.Kind == reply.Array:
			parts = append(parts, lua(item))
		}
	}
	var text string
	for _, c := range []byte(v.Text) {
		text += fmt.Sprintf(`\%03d`, c)
	}
	return map[reply.Kind]string{
		reply.Nil: "redis.call('GET','none') or {}", reply.Bulk: "'" + text + "'", reply.Status: "{ok='" + text + "'}", reply.Error: "{err='" + text + "'}",
		reply.Integer: v.Text, reply.Bool: v.Text, reply.Double: "{double=" + v.Text + "}",
		reply.Array: "{" + strings.Join(parts, ",") + "}", reply.Set: "{set={" + strings.Join(parts, ",") + "}}", reply.Map: "{map={" + strings.Join(parts, ",") + "}}",
	}[v.Kind]
}

func TestRepliesPrintAndReadAsInRedisCLI(t *testing.T) {
	cli, send := realCLI(t)
	replytest.Check(t, func(t *rapid.T) {
		script := "redis.setresp(3) return " + lua(replytest.Value().Draw(t, "reply"))
		protocol := rapid.SampledFrom([]string{"2", "3"}).Draw(t, "protocol")
		send("HELLO", protocol)
		actual := send("EVAL", script, "0")
		printed := cli("EVAL "+reply.Quote(script)+" 0", "--no-raw", "-"+protocol)
		printed, _, _ = strings.Cut(printed, "\n(0.") // how long a slow call took
		if ours := reply.Format(reply.Terminal, actual); ours != printed {
			t.Fatalf("redis-cli:\n%s\nwe:\n%s", printed, ours)
		}
		if read, err := reply.Parse(strings.Split(printed, "\n")); err != nil || !cmp.Equal(read, []reply.Value{actual}, cmpopts.EquateEmpty()) {
			t.Fatalf("%s\nreads as\n%s\n%v", printed, reply.Format(reply.Terminal, read...), err)
		}
	})
}

func TestOtherStylesPrintAsInRedisCLI(t *testing.T) {
	cli, send := realCLI(t)
	send("HELLO", "3")
	send("HSET", "h", "a b", `"<1>"`)
	send("ZADD", "z", "1.5", "m")
	for flag, style := range map[string]reply.Style{"--raw": reply.Raw, "--csv": reply.CSV, "--json": reply.JSON} {
		for _, line := range []string{"HGETALL h", "MGET none none", "ZRANGE z 0 -1 WITHSCORES", "HLEN h", "PING", "KEYS none"} {
			if ours, printed := reply.Format(style, send(strings.Fields(line)...)), cli(line, flag, "-3"); ours != printed {
				t.Errorf("%s %s: redis-cli prints %q, we %q", flag, line, printed, ours)
			}
		}
	}
}
