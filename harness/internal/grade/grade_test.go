package grade

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness/internal/judgefile"
	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/internal/server/servertest"
	"github.com/rehearse/rehearse/harness/judge"
	"github.com/rehearse/rehearse/harness/result"
)

// The test binary doubles as a student's program, which saves a build for each
// way to behave.
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "student" {
		student(os.Args[2])
		return
	}
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0")
	os.Exit(m.Run())
}

func student(behaviour string) {
	if behaviour == "child" {
		listener, _ := net.Listen("tcp", "127.0.0.1:0")
		fmt.Println(listener.Addr())
		time.Sleep(time.Hour)
	}
	options, _ := redis.ParseURL(os.Getenv("REDIS_URL"))
	options.MaxRetries, options.ReadTimeout = -1, -1
	client := redis.NewClient(options)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var asked request
		_ = json.Unmarshal(lines.Bytes(), &asked)
		answer := map[string]any{"reply": asked.Call}
		if asked.Op == "hello" {
			answer["error"] = "unknown op"
		} else if value, err := behave(context.Background(), client, behaviour, asked.Args); err != nil {
			answer["error"] = err.Error()
		} else {
			answer["result"] = value
		}
		line, _ := json.Marshal(answer)
		fmt.Printf("%s\r\n", line)
	}
}

const countScript = `local n = redis.call('INCR', KEYS[1]) redis.call('PEXPIRE', KEYS[1], ARGV[1], 'NX') return n`

var hits = map[string]int{}

func behave(ctx context.Context, client *redis.Client, behaviour string, args judge.Args) (any, error) {
	key := fmt.Sprint(args["prefix"], args["user"])
	window, _ := args["window_ms"].(float64)
	switch behaviour {
	case "chatty":
		fmt.Println(`{"reply": 99, "result": "not an answer"}`)
		fmt.Fprintln(os.Stderr, "สวัสดี")
		fallthrough
	case "right":
		return redis.NewScript(countScript).Run(ctx, client, []string{key}, int64(window)).Result()
	case "stray key":
		return client.Eval(ctx, `redis.call('SET', KEYS[2], 1) `+countScript, []string{key, key + ":last"}, int64(window)).Result()
	case "walks the keys":
		client.Keys(ctx, "*")
		return behave(ctx, client, "right", args)
	case "hides errors":
		if n, err := behave(ctx, client, "right", args); err == nil {
			return n, nil
		}
		return 1, nil
	case "remembers":
		if hits[key]++; hits[key] > 1 {
			return hits[key], nil
		}
		return behave(ctx, client, "right", args)
	case "leaves a command running":
		go client.BLPop(ctx, 0, "nothing")
		time.Sleep(100 * time.Millisecond)
		return 1, nil
	case "dawdles":
		time.Sleep(100 * time.Millisecond)
		return 1, nil
	case "two steps":
		n := client.Incr(ctx, key).Val()
		return n, client.ExpireNX(ctx, key, time.Duration(window)*time.Millisecond).Err()
	case "sliding", "lost update":
		n, err := client.Get(ctx, key).Int()
		if err != nil && !errors.Is(err, redis.Nil) {
			return nil, err
		}
		ttl := time.Duration(window) * time.Millisecond
		if n > 0 && behaviour == "lost update" {
			ttl = redis.KeepTTL
		}
		return n + 1, client.Set(ctx, key, n+1, ttl).Err()
	case "inline":
		conn, _ := net.Dial("tcp", client.Options().Addr)
		fmt.Fprintf(conn, "\r\nSET %s \"1\"\r\n", key)
		_, err := bufio.NewReader(conn).ReadString('\n')
		return 1, err
	case "no write":
		return 1, nil
	case "wrong result":
		return "1", nil
	case "panic":
		fmt.Println("about to")
		panic("boom")
	case "exit":
		os.Exit(7)
	case "flood":
		for {
			fmt.Print(strings.Repeat("x", 1000))
		}
	case "command loop":
		for {
			client.Get(ctx, key)
		}
	case "blocked":
		return nil, client.BLPop(ctx, 0, key).Err()
	case "endless script":
		return nil, client.Eval(ctx, "while true do end", nil).Err()
	case "config":
		return nil, client.ConfigSet(ctx, "maxmemory", "1").Err()
	case "hang with a child":
		child := exec.Command(os.Args[0], "student", "child")
		address, _ := child.StdoutPipe()
		_ = child.Start()
		line, _ := bufio.NewReader(address).ReadString('\n')
		fmt.Print(line)
		time.Sleep(time.Hour)
	}
	return nil, fmt.Errorf("no behaviour %s", strconv.Quote(behaviour))
}

const counterJudge = `
[values]
user = "word"
seen = "3..90"
window = "10m..50m"

[[check]]
title = "opens a window"
op = "hit"
args = { user = "{{user}}", window_ms = "{{window_ms}}" }
returns = "1"
then = [{ command = "GET {{prefix}}{{user}}", reply = '"1"', mistake = "the hit was not stored" }]
ttl = { "{{prefix}}{{user}}" = "window" }
atomic = true

[[check]]
title = "keeps the window"
given = ["SET {{prefix}}{{user}} {{seen}} EX 200", "SADD tags a b c"]
op = "hit"
args = { user = "{{user}}", window_ms = "{{window_ms}}" }
then = [{ command = "SMEMBERS tags", reply = """
1) "c"
2) "a"
3) "b"
""" }]
ttl = { "{{prefix}}{{user}}" = "kept", tags = "none" }

[[check]]
title = "loses no hit"
given = ["SET {{prefix}}{{user}} 5 EX 200"]
op = "hit"
args = { user = "{{user}}", window_ms = "{{window_ms}}" }
meanwhile = ["INCR {{prefix}}{{user}}"]
then = [{ command = "GET {{prefix}}{{user}}", reply = '"7"' }]
mistake = "a hit was lost"
`

func gradeBehaviour(t *testing.T, pool *server.Pool, behaviour string, limit time.Duration, settings ...string) result.Case {
	t.Helper()
	checks, err := judgefile.Parse("judge.toml", []byte(strings.Join(settings, "\n")+counterJudge))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	self, _ := os.Executable()
	if err := os.WriteFile(filepath.Join(dir, "main.test"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	runner := func(string) []string { return []string{self, "student", behaviour} }
	graded := Run(t.Context(), pool, Submission{Dir: dir, Judge: checks, Runner: runner, CallLimit: limit})
	if graded.Error != "" {
		t.Fatal(graded.Error)
	}
	return graded
}

func wantMistake(t *testing.T, graded result.Case, mistake string) {
	t.Helper()
	last := graded.Checks[len(graded.Checks)-1]
	if mistake == "" && graded.Tally().Pass != 3 || mistake != "" && (last.Status != result.Fail || !strings.Contains(last.Reason, mistake)) {
		t.Errorf("got %s: %s\nwant the mistake %q", last.Status, last.Reason, mistake)
	}
}

func TestVerdicts(t *testing.T) {
	t.Parallel()
	pool := servertest.Pool(t)
	for behaviour, mistake := range map[string]string{
		"right":          "",
		"wrong result":   "returned the wrong result",
		"inline":         "has no TTL",
		"no write":       "the hit was not stored (seen with GET",
		"two steps":      "your INCR and your EXPIRE are separate steps",
		"sliding":        "the TTL of the key moved",
		"lost update":    "a hit was lost",
		"exit":           "ended without answering: exit status 7",
		"flood":          "printed more than 1 MiB",
		"command loop":   "more than 5000 commands",
		"stray key":      "which the task does not ask for",
		"walks the keys": "KEYS walks every key",
		"hides errors":   "with an error, and you did not pass it on",
		"remembers":      "carries something over",
	} {
		t.Run(behaviour, func(t *testing.T) {
			t.Parallel()
			graded := gradeBehaviour(t, pool, behaviour, time.Minute)
			wantMistake(t, graded, mistake)
			if encoded, _ := json.Marshal(graded); len(encoded) > 10_000 {
				t.Errorf("the report takes %d bytes", len(encoded))
			}
		})
	}
}

func TestJudgeCanLiftCommonRules(t *testing.T) {
	t.Parallel()
	pool := servertest.Pool(t)
	for behaviour, setting := range map[string]string{
		"stray key": `keys = ["{{prefix}}{{user}}:*"]`, "walks the keys": `skip = ["whole-server"]`,
		"hides errors": `skip = ["errors"]`, "remembers": `skip = ["Memory"]`,
	} {
		wantMistake(t, gradeBehaviour(t, pool, behaviour, time.Minute, setting), "")
	}
}

func TestCommandLeftRunningIsStopped(t *testing.T) {
	t.Parallel()
	wantMistake(t, gradeBehaviour(t, servertest.Pool(t), "leaves a command running", time.Second), "left a command running")
}

func TestManySlowCallsAreStopped(t *testing.T) {
	t.Parallel()
	const slow = "[[check]]\ntitle = 'slow'\nop = 'hit'\n[[check.call]]\nrepeat = 1000\nreturns = '1'\n[[check.call]]\n"
	graded := gradeBehaviour(t, servertest.Pool(t), "dawdles", 300*time.Millisecond, slow)
	if reason := graded.Checks[0].Reason; !strings.Contains(reason, "7.2s together") && !strings.Contains(reason, "did not return in") {
		t.Errorf("got %+v", graded.Checks)
	}
}

func TestOtherOutputIsTheLog(t *testing.T) {
	t.Parallel()
	graded := gradeBehaviour(t, servertest.Pool(t), "chatty", time.Minute)
	wantMistake(t, graded, "")
	if want := `{"reply": 99, "result": "not an answer"}` + "\nสวัสดี\n"; graded.Output != want {
		t.Errorf("the log is %q, want %q", graded.Output, want)
	}
}

func TestPanicIsReportedWithoutItsTrace(t *testing.T) {
	t.Parallel()
	graded := gradeBehaviour(t, servertest.Pool(t), "panic", time.Minute)
	wantMistake(t, graded, "your program crashed: panic: boom")
	if graded.Output != "about to\n" {
		t.Errorf("the log is %q", graded.Output)
	}
}

func TestTimelineShowsTheRace(t *testing.T) {
	t.Parallel()
	var story []string
	for _, event := range gradeBehaviour(t, servertest.Pool(t), "lost update", time.Minute).Timeline.Events {
		story = append(story, strings.Fields(event.Note + event.Command)[0])
		if left := event.Lives[0].RemainingMS; left <= 0 || left > 200_000 {
			t.Errorf("%+v does not show the key's TTL", event)
		}
	}
	if got := strings.Join(story, " "); got != "the GET meanwhile, SET your" {
		t.Errorf("the timeline is: %s", got)
	}
}

func TestStuckProgramsAreStopped(t *testing.T) {
	t.Parallel()
	pool := servertest.Pool(t)
	for _, behaviour := range []string{"blocked", "endless script", "hang with a child"} {
		t.Run(behaviour, func(t *testing.T) {
			t.Parallel()
			graded := gradeBehaviour(t, pool, behaviour, time.Second)
			wantMistake(t, graded, "did not return in 1s")
			// The child holds a port for as long as it lives.
			address := strings.TrimSpace(graded.Output)
			for deadline := time.Now().Add(10 * time.Second); address != ""; time.Sleep(10 * time.Millisecond) {
				conn, err := net.Dial("tcp", address)
				if err != nil {
					return
				}
				if _ = conn.Close(); time.Now().After(deadline) {
					t.Fatal("the program's child is still running")
				}
			}
		})
	}
}

func TestBorrowedServerIsSpared(t *testing.T) {
	t.Parallel()
	own, err := servertest.Pool(t).Acquire(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(own.Discard)
	borrowed := servertest.Open(t, own.URL())
	wantMistake(t, gradeBehaviour(t, borrowed, "config", time.Minute), "rehearse does not pass this on")
	wantMistake(t, gradeBehaviour(t, borrowed, "right", time.Minute), "")
}

func TestOldServerGivesNoVerdict(t *testing.T) {
	t.Parallel()
	graded := gradeBehaviour(t, servertest.Open(t, servertest.Binary(t, "7.2.11")), "right", time.Minute)
	if len(graded.Checks) != 1 || graded.Checks[0].Status != result.Unverified || graded.Checks[0].Needs != "7.4" {
		t.Errorf("got %+v", graded.Checks)
	}
}
