package grade

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/internal/timeline"
	"github.com/rehearse/rehearse/harness/judge"
)

var errOldServer = errors.New("grading reads the timers of hash fields, which this server does not have")

// An observer is the grader's own view of the server: one connection that reads
// and seeds keys, and one in MONITOR.
type observer struct {
	lease   *server.Server
	client  *redis.Client
	monitor net.Conn
	feed    *bufio.Reader
	marker  string
}

func openObserver(ctx context.Context, lease *server.Server) (*observer, error) {
	options, err := timeline.ClientOptions(lease.URL())
	if err != nil {
		return nil, err
	}
	monitor, err := lease.Dial(ctx)
	if err != nil {
		return nil, err
	}
	o := &observer{lease: lease, client: redis.NewClient(options), monitor: monitor, feed: bufio.NewReader(monitor), marker: judge.Word() + judge.Word()}
	if err := o.prepare(ctx); err != nil {
		o.close()
		return nil, err
	}
	return o, nil
}

func (o *observer) prepare(ctx context.Context) error {
	if err := o.client.HPExpireTime(ctx, o.marker, "field").Err(); redis.HasErrorPrefix(err, "unknown command") {
		return errOldServer
	}
	if _, err := o.monitor.Write(reply.AppendCommand(nil, []string{"MONITOR"})); err != nil {
		return err
	}
	answer, _, err := reply.Read(o.feed)
	if err == nil && answer.Kind == reply.Error {
		return fmt.Errorf("grading needs MONITOR: %s", answer.Text)
	}
	return err
}

func (o *observer) close() {
	_ = o.client.Close()
	_ = o.monitor.Close()
}

func (o *observer) do(ctx context.Context, commands ...judge.Command) error {
	for _, command := range commands {
		if err := o.client.Do(ctx, command...).Err(); err != nil && !errors.Is(err, redis.Nil) {
			return fmt.Errorf("the judge's %v failed: %w", command[0], err)
		}
	}
	return nil
}

// probe returns the replies to commands as redis-cli prints them. It needs a
// plain connection, since go-redis does not tell a status from a string.
func (o *observer) probe(ctx context.Context, commands []judge.Command) (replies []string, err error) {
	if len(commands) == 0 {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	probing, err := dial(ctx, o.lease)
	if err != nil {
		return nil, err
	}
	for _, command := range commands {
		var args []string
		for _, arg := range command {
			args = append(args, fmt.Sprint(arg))
		}
		answer, err := probing.exchange(args)
		if err != nil {
			return nil, fmt.Errorf("the judge's %s failed: %w", args[0], cmp.Or(ctx.Err(), err))
		}
		replies = append(replies, reply.Format(reply.Terminal, answer))
	}
	return replies, nil
}

// ran returns the commands that Redis has run since ran was last called, those
// inside transactions and scripts included.
func (o *observer) ran(ctx context.Context) (commands [][]string, err error) {
	// MONITOR keeps the order of execution, so the marker ends the list.
	if err := o.client.Echo(ctx, o.marker).Err(); err != nil {
		return nil, err
	}
	for {
		line, _, err := reply.Read(o.feed)
		if err != nil {
			return nil, err
		}
		switch command := monitored(line.Text); {
		case len(command) == 2 && command[1] == o.marker:
			return commands, nil
		case len(command) > 0 && len(commands) < maxCommands:
			commands = append(commands, command)
		}
	}
}

// monitored reads a line such as: 1700000000.123456 [0 lua] "hset" "k" "f" "v".
func monitored(line string) (command []string) {
	for rest := line[strings.Index(line, `] "`)+2:]; strings.HasPrefix(rest, `"`); rest = strings.TrimPrefix(rest, " ") {
		var word string
		word, rest, _ = reply.Unquote(rest)
		command = append(command, word)
	}
	if len(command) > 0 {
		command[0] = strings.ToUpper(command[0])
	}
	return command
}

// stateScript reads everything in one step, so that a state is one moment.
// Times go as strings, since cjson rounds numbers to 14 digits.
const stateScript = `
local function ms(n) return string.format('%d', n) end
local time, keys = redis.call('TIME'), {}
for i, name in ipairs(redis.call('KEYS', '*')) do
  if i > 500 then break end
  local key = {type = redis.call('TYPE', name).ok, deadline = ms(redis.call('PEXPIRETIME', name))}
  if key.type == 'string' then
    key.value = redis.call('GET', name)
  elseif key.type == 'hash' then
    key.fields, key.timers = {}, {}
    local flat = redis.call('HGETALL', name)
    for j = 1, #flat, 2 do
      key.fields[flat[j]] = flat[j + 1]
      local deadline = redis.call('HPEXPIRETIME', name, 'FIELDS', 1, flat[j])[1]
      if deadline > 0 then key.timers[flat[j]] = deadline end
    end
  elseif key.type ~= 'none' then
    key.value = redis.sha1hex(redis.call('DUMP', name))
  end
  if key.type ~= 'none' then keys[name] = key end
end
return cjson.encode({at = ms(time[1] * 1000 + math.floor(time[2] / 1000)), keys = keys})`

func (o *observer) state(ctx context.Context) (judge.State, error) {
	var read struct {
		At   int64 `json:"at,string"`
		Keys map[string]struct {
			Type, Value string
			Deadline    int64 `json:"deadline,string"`
			Fields      map[string]string
			Timers      map[string]float64
		}
	}
	encoded, err := o.client.Eval(ctx, stateScript, nil).Text()
	if err == nil {
		err = json.Unmarshal([]byte(encoded), &read)
	}
	state := judge.State{At: time.UnixMilli(read.At), Keys: map[string]judge.Key{}}
	for name, k := range read.Keys {
		key := judge.Key{Type: k.Type, Value: k.Value, Fields: k.Fields, FieldDeadlines: map[string]time.Time{}}
		if k.Deadline > 0 {
			key.Deadline = time.UnixMilli(k.Deadline)
		}
		for field, deadline := range k.Timers {
			key.FieldDeadlines[field] = time.UnixMilli(int64(deadline))
		}
		state.Keys[name] = key
	}
	return state, err
}
