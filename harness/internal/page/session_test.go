package page

import (
	"bufio"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rehearse/rehearse/harness/internal/config"
	"github.com/rehearse/rehearse/harness/internal/page/pagetest"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/reply/replytest"
	"github.com/rehearse/rehearse/harness/result"
)

// sessionCommands are drawn from, with a key for K, a lifetime for S and a database for D.
var sessionCommands = []string{
	"SET K 1", "SET K 1 EX S", "SET K 2 EX S", "SET K 2 NX EX S", "SET K 3 XX KEEPTTL", "SETEX K S 4", "GETEX K EX S", "GETDEL K", "INCR K", "GET K", "MGET K K",
	"EXPIRE K S", "EXPIRE K S GT", "EXPIRE K S LT", "EXPIRE K S NX", "PERSIST K", "TTL K", "TTL K", "TTL K", "PTTL K", "EXISTS K K", "TYPE K", "DEL K",
	"RENAME K K", "RENAMENX K K", "COPY K K", "COPY K K DB D REPLACE", "MOVE K D", "SELECT D", "SWAPDB D D", "DBSIZE", "KEYS *",
	"SADD s K K K", "SREM s K", "SMEMBERS s", "EXPIRE s S", "HSET h K 1", "HEXPIRE h S FIELDS 1 K", "HTTL h FIELDS 2 K K", "HGET h K", "HGETALL h",
	"MULTI", "EXEC", "EXEC",
}

// passTime moves every deadline by ARGV[1] ms, with none of the engine's code. It declines
// to bring one to the edge of its life, or within ARGV[2] ms past it: a page shows a key
// gone only by the pauses that it states.
const passTime = `
local by, moves = tonumber(ARGV[1]), {}
for db = 0, 2 do
	redis.call('SELECT', db)
	for _, key in ipairs(redis.call('KEYS', '*')) do
		table.insert(moves, {db = db, key = key, left = redis.call('PTTL', key)})
		for _, field in ipairs(key == 'h' and redis.call('HKEYS', key) or {}) do
			table.insert(moves, {db = db, key = key, field = field, left = redis.call('HPTTL', key, 'FIELDS', 1, field)[1]})
		end
	end
end
for _, m in ipairs(moves) do
	if ARGV[2] and m.left >= 0 and m.left < by + 3000 and m.left > by - ARGV[2] then return 0 end
end
for _, m in ipairs(moves) do
	redis.call('SELECT', m.db)
	if m.left >= 0 and m.field then redis.call('HPEXPIRE', m.key, math.max(0, m.left - by), 'FIELDS', 1, m.field)
	elseif m.left >= 0 then redis.call('PEXPIRE', m.key, m.left - by) end
end
return 1`

type client struct {
	net.Conn
	*bufio.Reader
}

func (c client) ask(t *rapid.T, args ...string) reply.Value {
	if _, err := c.Write(reply.AppendCommand(nil, args)); err != nil {
		t.Fatal(err)
	}
	v, _, err := reply.Read(c.Reader)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// stall is how many ms the recording itself may take.
const stall = 3000

// typed is one step of a recorded session.
type typed struct {
	above, command string
	reply          reply.Value
	// delay is all the time that has passed so far and that the page does not state, in ms.
	delay int64
}

func pageOf(session []typed) []byte {
	var page []byte
	for _, step := range session {
		page = fmt.Appendf(page, "%s> %s\n%s\n", step.above, step.command, reply.Format(reply.Terminal, step.reply))
	}
	return page
}

// record types a random session as a person would: with stated pauses, and with delays that the page does not show.
func record(t *rapid.T, person, clock client) (session []typed) {
	person.ask(t, "RESET")
	person.ask(t, "FLUSHALL")
	var delay int64
	for range rapid.IntRange(1, 40).Draw(t, "steps") {
		var step typed
		pause := rapid.SampledFrom([]int{0, 0, 0, 0, 0, 0, 7, 45, 200}).Draw(t, "pause")
		if pause > 0 && clock.ask(t, "EVAL", passTime, "0", strconv.Itoa(pause*1000), strconv.FormatInt(delay+stall, 10)).Text == "1" {
			step.above = fmt.Sprintf("# wait %d seconds\n", pause)
		}
		const quickest = "5" // ms; nobody types two commands in one
		if ms := rapid.SampledFrom([]int64{0, 0, 1300, 11_000, 26_000}).Draw(t, "delay"); ms > 0 && clock.ask(t, "EVAL", passTime, "0", strconv.FormatInt(ms, 10), "1e9").Text == "1" {
			delay += ms
		}
		clock.ask(t, "EVAL", passTime, "0", quickest)
		args := strings.Fields(rapid.SampledFrom(sessionCommands).Draw(t, "command"))
		for i, arg := range args {
			if choices := map[string][]string{"K": {"a", "b", "c"}, "S": {"20", "60", "100", "3600"}, "D": {"0", "1", "2"}}[arg]; choices != nil {
				args[i] = rapid.SampledFrom(choices).Draw(t, arg)
			}
		}
		step.command, step.reply, step.delay = strings.Join(args, " "), person.ask(t, args...), delay
		session = append(session, step)
	}
	return session
}

// impossible returns a reply that no timing could give. A lifetime is only just too long.
func impossible(t *rapid.T, step typed) reply.Value {
	wrong := reply.Clone([]reply.Value{step.reply})[0]
	leaves := slices.DeleteFunc(slices.Collect(wrong.Walk()), func(v *reply.Value) bool { return len(v.Items) > 0 })
	leaf := leaves[rapid.IntRange(0, len(leaves)-1).Draw(t, "value")]
	switch n, _ := leaf.AsInt(); {
	case leaf.Kind != reply.Integer:
		*leaf = reply.String("impossible")
	case n >= 0 && strings.Contains(step.command[:4], "TTL") && step.command[0] != 'P':
		*leaf = reply.Int(n + (step.delay+stall)/1000)
	default:
		*leaf = reply.Int(n + 4_000_000)
	}
	return wrong
}

func TestARecordedSessionPassesAndWithOneImpossibleReplyFails(t *testing.T) {
	s, ctx := checkerOn(t, pagetest.Version, config.Config{}), t.Context()
	srv, err := s.Pool.Acquire(ctx)
	if err != nil {
		t.Fatal(err)
	}
	defer srv.Discard()
	dial := func() client {
		conn, err := srv.Dial(ctx)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		return client{conn, bufio.NewReader(conn)}
	}
	person, clock := dial(), dial()
	replytest.Check(t, func(t *rapid.T) {
		session := record(t, person, clock)
		if got := s.CheckDocument(ctx, "a.redis", pageOf(session)); got.Tally().Pass != len(session) {
			t.Fatalf("a true session:\n%s%s", pageOf(session), pagetest.Describe(got))
		}
		at := rapid.IntRange(0, len(session)-1).Draw(t, "false step")
		session[at].reply = impossible(t, session[at])
		if got := s.CheckDocument(ctx, "a.redis", pageOf(session)); got.Checks[at].Status != result.Fail {
			t.Fatalf("step %d is impossible:\n%s%s", at+1, pageOf(session), pagetest.Describe(got))
		}
	})
}
