package judgefile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/judge"
)

// mostRepeats keeps a slip in a judge's arithmetic from running for ever.
const mostRepeats = 1000

// A call is one request to the program, with what must follow from it.
type call struct {
	// Elapse is the time that passes before the call: milliseconds, or such as "90s".
	Elapse any `toml:"elapse"`
	// Repeat is how many times the call is made. {{i}} counts them from 1.
	Repeat any `toml:"repeat"`

	Given []string       `toml:"given"`
	Op    string         `toml:"op"`
	Args  map[string]any `toml:"args"`
	// Meanwhile is run in each gap between the program's steps, in turn.
	Meanwhile []string `toml:"meanwhile"`

	// Save names a value that holds the result from here on.
	Save string `toml:"save"`
	// Returns is JSON, which unlike TOML can say null.
	Returns string  `toml:"returns"`
	Then    []probe `toml:"then"`
	// TTL gives, by key, the name of a duration, milliseconds, "kept" or "none".
	TTL    map[string]string `toml:"ttl"`
	Atomic bool              `toml:"atomic"`
	// Mistake is what a student is told when Returns or Then does not hold.
	Mistake string `toml:"mistake"`

	// setUp is what the check gives, before its first call.
	setUp []string
}

// A probe is a command run after the call, with its reply as redis-cli prints it.
type probe struct {
	Command string `toml:"command"`
	Reply   string `toml:"reply"`
	Mistake string `toml:"mistake"`
}

func (c call) judgesAnything() bool {
	return c.Returns != "" || len(c.Then) > 0 || len(c.TTL) > 0 || c.Atomic
}

func (c call) repeats(v *values) int {
	if c.Repeat == nil {
		return 1
	}
	count, isNumber := v.fillValue(c.Repeat).(int64)
	if !isNumber || count < 0 || count > mostRepeats {
		v.fail(fmt.Errorf("repeat is a number from 0 to %d, and %v is not", mostRepeats, c.Repeat))
		return 0
	}
	return int(count)
}

// request returns the call's request. last is what Redis holds, or nil before the first call.
func (c call) request(v *values, last *judge.State) judge.Request {
	request := judge.Request{Op: c.Op, Prefix: v.prefix, Args: judge.Args{}, Continues: last != nil}
	if c.Elapse != nil && last == nil {
		v.fail(errors.New("no time can elapse before the first call: give its keys the TTL that they have left"))
	} else if c.Elapse != nil {
		passed := v.duration("elapse", c.Elapse)
		v.setNow(v.now.Add(passed))
		request.Given = age(*last, passed)
	}
	request.Given = append(request.Given, v.commands(c.Given)...)
	for name, arg := range c.Args {
		request.Args[name] = v.fillValue(arg)
	}
	return request
}

// age returns the commands that bring every deadline nearer, so that nothing is waited for.
func age(state judge.State, passed time.Duration) (commands []judge.Command) {
	for name, key := range state.Keys {
		for field, deadline := range key.FieldDeadlines {
			commands = append(commands, judge.Command{"HPEXPIREAT", name, max(0, deadline.Add(-passed).UnixMilli()), "FIELDS", 1, field})
		}
		if !key.Deadline.IsZero() {
			commands = append(commands, judge.Command{"PEXPIREAT", name, key.Deadline.Add(-passed).UnixMilli()})
		}
	}
	return commands
}

func (c call) probes(v *values) (commands []judge.Command) {
	for _, p := range c.Then {
		commands = append(commands, v.commands([]string{p.Command})...)
	}
	return commands
}

// expectations judge the call, given the replies to its probes.
func (c call) expectations(v *values, probed []string) (all []judge.Expectation) {
	if c.Returns != "" {
		all = append(all, c.returns(v))
	}
	for i, p := range c.Then {
		all = append(all, p.expectation(v, probed[i], c.Mistake))
	}
	for _, key := range slices.Sorted(maps.Keys(c.TTL)) {
		all = append(all, ttlExpectation(v, v.fill(key), c.TTL[key]))
	}
	if c.Atomic {
		all = append(all, judge.Atomic)
	}
	return all
}

func (c call) returns(v *values) judge.Expectation {
	want := json.RawMessage(v.fill(c.Returns))
	if !json.Valid(want) {
		v.fail(fmt.Errorf(`returns must be JSON, such as '3', 'null' or '"text"', not %s`, c.Returns))
	}
	expect := judge.Returns(want, cmp.Or(v.fill(c.Mistake), "your code returned the wrong result"))
	return func(made *judge.Call) error {
		if made.Failure != nil { // an interrupted call may give up
			return nil
		}
		return expect(made)
	}
}

func (p probe) expectation(v *values, got, mistake string) judge.Expectation {
	args, typed, text := v.split(p.Command), v.fill(p.Command), strings.TrimSpace(v.fill(p.Reply))
	want, err := reply.Parse(strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n"))
	if err != nil || text == "" {
		v.fail(fmt.Errorf(`the reply to %s must be as redis-cli prints it, such as '(integer) 1' or '"text"'`, p.Command))
	}
	mistake = cmp.Or(v.fill(cmp.Or(p.Mistake, mistake)), "Redis does not hold what it should")
	return func(*judge.Call) error {
		values, _ := reply.Parse(strings.Split(got, "\n"))
		if slices.Equal(canonical(args, want), canonical(args, values)) {
			return nil
		}
		return &judge.Mistake{Message: mistake + " (seen with " + typed + ")", Want: text, Got: got}
	}
}

// canonical spells a reply's items, sorted if Redis may send them in any order.
func canonical(args []string, values []reply.Value) (items []string) {
	shape := command.Lookup(args).Shape(args)
	if shape == nil || len(values) != 1 || shape.Rule != command.Unordered && shape.Rule != command.Pairs {
		return []string{reply.Format(reply.Terminal, values...)}
	}
	size := 1
	if shape.Rule == command.Pairs {
		size = 2
	}
	for group := range slices.Chunk(values[0].Listed(), size) {
		items = append(items, reply.Format(reply.Terminal, group...))
	}
	return slices.Sorted(slices.Values(items))
}

func ttlExpectation(v *values, key, ttl string) judge.Expectation {
	switch duration, named := v.durations[ttl]; {
	case ttl == "kept":
		return judge.KeepsDeadline(key)
	case ttl == "none":
		return func(made *judge.Call) error {
			if after := made.After.Keys[key]; !after.Exists() || !after.Deadline.IsZero() {
				return judge.Mistakef("%s must exist and have no TTL", key)
			}
			return nil
		}
	case named:
		return judge.Expires(key, judge.Countdown{Length: duration, Setting: ttl, From: v.now})
	case !strings.Contains(ttl, "{{"):
		v.fail(fmt.Errorf(`a ttl is "kept", "none" or the name of a duration in [values], or milliseconds such as "{{2 * window_ms}}"; not %q`, ttl))
	}
	return judge.Expires(key, judge.Countdown{Length: v.duration("a ttl", ttl), Setting: strings.Trim(ttl, "{} "), From: v.now})
}
