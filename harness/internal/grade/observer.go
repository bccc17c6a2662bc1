package grade

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/proxy"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/judge"
)

var errOldServer = errors.New("grading reads the timers of hash fields, which this server does not have")

// An observer is the grader's own view of the server.
type observer struct {
	link *proxy.Link
	// monitor is opened by watch at the first script: nothing else needs it.
	monitor *proxy.Monitor
	watch   func() (*proxy.Monitor, error)
	marker  string
	// ahead is how far the server's clock is ahead of ours, or a little less.
	ahead time.Duration
}

// openObserver returns an observer that lasts as long as ctx.
func openObserver(ctx context.Context, lease *server.Server) (*observer, error) {
	link, err := proxy.Dial(ctx, lease)
	if err != nil {
		return nil, err
	}
	o := &observer{link: link, marker: rand.Text(), watch: func() (*proxy.Monitor, error) { return proxy.Watch(ctx, lease) }}
	answer, err := link.Exchange("HPEXPIRETIME", o.marker, "FIELDS", "1", "field")
	if answer.Kind == reply.Error && strings.Contains(answer.Text, "unknown command") {
		return nil, errOldServer
	}
	return o, err
}

func words(commands []judge.Command) (all [][]string) {
	for _, command := range commands {
		args := make([]string, len(command))
		for i, arg := range command {
			args[i] = fmt.Sprint(arg)
		}
		all = append(all, args)
	}
	return all
}

// probe returns the replies to commands as redis-cli prints them.
func (o *observer) probe(commands []judge.Command) (replies []string, err error) {
	if len(commands) == 0 {
		return nil, nil
	}
	answers, err := o.link.Pipeline(words(commands))
	for _, answer := range answers {
		replies = append(replies, reply.Format(reply.Terminal, answer))
	}
	return replies, err
}

func runsScript(args []string) bool { return command.Lookup(args).RunsScript }

// withScripts calls run, and returns commands with those that each script among
// them ran, after that script.
func (o *observer) withScripts(commands [][]string, run func() error) (ran [][]string, err error) {
	if !slices.ContainsFunc(commands, runsScript) {
		return commands, run()
	}
	if o.monitor == nil {
		if o.monitor, err = o.watch(); err != nil {
			return nil, err
		}
	}
	if _, err := o.scriptsRun(); err != nil { // the grader's own
		return nil, err
	}
	if err := run(); err != nil {
		return nil, err
	}
	bodies, err := o.scriptsRun()
	for _, args := range commands {
		if ran = append(ran, args); runsScript(args) && len(bodies) > 0 {
			ran, bodies = append(ran, bodies[0]...), bodies[1:]
		}
	}
	return ran, err
}

// scriptsRun returns the commands of each script that has run since it was last called.
func (o *observer) scriptsRun() (bodies [][][]string, err error) {
	// MONITOR keeps the order of execution, so the marker ends the list.
	if _, err := o.link.Exchange("ECHO", o.marker); err != nil {
		return nil, err
	}
	for {
		switch ran, err := o.monitor.Next(); {
		case err != nil:
			return nil, err
		case slices.Equal(ran.Args, []string{"ECHO", o.marker}):
			return bodies, nil
		case runsScript(ran.Args):
			bodies = append(bodies, nil)
		case ran.InScript && len(bodies) > 0 && len(bodies[len(bodies)-1]) < maxCommands:
			bodies[len(bodies)-1] = append(bodies[len(bodies)-1], ran.Args)
		}
	}
}

// stateScript reads everything in one step, so that a state is one moment. It
// gives the time, and then for each key its name, type, deadline, content and
// the deadlines of its fields.
const stateScript = `
local state = {redis.call('TIME')}
for i, name in ipairs(redis.call('KEYS', '*')) do
  if i > 500 then break end
  local kind, content, timers = redis.call('TYPE', name).ok, '', {}
  if kind == 'string' then
    content = redis.call('GET', name)
  elseif kind == 'hash' then
    content = redis.call('HGETALL', name)
    for from = 1, #content, 4000 do
      local fields = {}
      for j = from, math.min(from + 3999, #content), 2 do fields[#fields + 1] = content[j] end
      for _, deadline in ipairs(redis.call('HPEXPIRETIME', name, 'FIELDS', #fields, unpack(fields))) do timers[#timers + 1] = deadline end
    end
  elseif kind ~= 'none' then
    content = redis.sha1hex(redis.call('DUMP', name))
  end
  if kind ~= 'none' then state[#state + 1] = {name, kind, redis.call('PEXPIRETIME', name), content, timers} end
end
return state`

// stateAfter runs the judge's commands, and reads every key.
func (o *observer) stateAfter(commands ...judge.Command) (judge.State, error) {
	sent := append(words(commands), []string{"EVAL", stateScript, "0"})
	answers, err := o.link.Pipeline(sent)
	if err != nil {
		return judge.State{}, err
	}
	if i := slices.IndexFunc(answers, func(answer reply.Value) bool { return answer.Kind == reply.Error }); i >= 0 {
		return judge.State{}, fmt.Errorf("the judge's %s failed: %s", sent[i][0], answers[i].Text)
	}
	read := answers[len(commands)].Items
	clock := read[0].Items
	state := judge.State{At: time.UnixMilli(number(clock[0])*1000 + number(clock[1])/1000), Keys: map[string]judge.Key{}}
	o.ahead = time.Until(state.At)
	for _, row := range read[1:] {
		state.Keys[row.Items[0].Text] = keyOf(row.Items[1].Text, number(row.Items[2]), row.Items[3], row.Items[4].Items)
	}
	return state, nil
}

// now is the time on the server's clock, once a state has been read.
func (o *observer) now() time.Time { return time.Now().Add(o.ahead).Truncate(time.Millisecond) }

func keyOf(kind string, deadline int64, content reply.Value, timers []reply.Value) judge.Key {
	key := judge.Key{Type: kind, Value: content.Text, Fields: make(map[string]string, len(timers)), FieldDeadlines: map[string]time.Time{}}
	if deadline > 0 {
		key.Deadline = time.UnixMilli(deadline)
	}
	for i, timer := range timers {
		field := content.Items[2*i].Text
		key.Fields[field] = content.Items[2*i+1].Text
		if deadline := number(timer); deadline > 0 {
			key.FieldDeadlines[field] = time.UnixMilli(deadline)
		}
	}
	return key
}

func number(v reply.Value) int64 {
	n, _ := strconv.ParseInt(v.Text, 10, 64) // the script above gives only numbers here
	return n
}
