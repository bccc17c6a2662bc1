package grade

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/tomlfile"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/judge"
)

// judgeFile is the content of judge.toml.
type judgeFile struct {
	// Values are drawn anew for each check, and fill its {{placeholders}}.
	Values map[string]valueRange `toml:"values"`
	Checks []fileCheck           `toml:"check"`
}

type fileCheck struct {
	Title string `toml:"title"`
	Claim string `toml:"claim"`

	Given []string       `toml:"given"`
	Op    string         `toml:"op"`
	Args  map[string]any `toml:"args"`
	// Meanwhile is run in each gap between the program's steps, in turn.
	Meanwhile []string `toml:"meanwhile"`

	// Returns is JSON, which unlike TOML can say null.
	Returns string      `toml:"returns"`
	Then    []fileProbe `toml:"then"`
	// TTL gives, by key, the name of a duration, "kept" or "none".
	TTL    map[string]string `toml:"ttl"`
	Atomic bool              `toml:"atomic"`
	// Mistake is what a student is told when Returns or Then does not hold.
	Mistake string `toml:"mistake"`
}

// A fileProbe is a command run after the call, with its reply as redis-cli prints it.
type fileProbe struct {
	Command string `toml:"command"`
	Reply   string `toml:"reply"`
	Mistake string `toml:"mistake"`
}

// ParseJudge reads a judge.toml.
func ParseJudge(name string, content []byte) (judge.Judge, error) {
	var file judgeFile
	if err := tomlfile.Decode(name, content, &file); err != nil {
		return nil, err
	}
	if len(file.Checks) == 0 {
		return nil, fmt.Errorf("%s:1: a judge needs at least one [[check]]", name)
	}
	lines := tomlfile.TableLines(content)["check"]
	var checks judge.Judge
	for i, check := range file.Checks {
		line := 1
		if i < len(lines) {
			line = lines[i]
		}
		at := func(err error) error { return fmt.Errorf("%s:%d: %w", name, line, err) }
		if _, _, err := check.prepare(draw(file.Values, "")); err != nil {
			return nil, at(err)
		}
		checks = append(checks, judge.Check{Title: check.Title, Claim: check.Claim, Line: line, Run: func(ctx context.Context, t *judge.T) error {
			err := check.run(ctx, t, draw(file.Values, t.Prefix))
			if _, mistaken := errors.AsType[*judge.Mistake](err); err != nil && !mistaken {
				return at(err)
			}
			return err
		}})
	}
	return checks, nil
}

func (c fileCheck) run(ctx context.Context, t *judge.T, v *values) error {
	request, expectations, err := c.prepare(v)
	if err != nil {
		return err
	}
	if meanwhile := request.Interruption; meanwhile != nil {
		return t.Race(ctx, request, *meanwhile, expectations...)
	}
	return t.Try(ctx, request, expectations...)
}

// prepare fills in the check's placeholders, and finds every fault in it.
func (c fileCheck) prepare(v *values) (request judge.Request, expectations []judge.Expectation, err error) {
	switch {
	case c.Title == "" || c.Op == "":
		return request, nil, errors.New("a check needs a title and an op")
	case c.Op == "hello":
		return request, nil, errors.New(`the op "hello" is the grader's own`)
	case c.Returns == "" && len(c.Then) == 0 && len(c.TTL) == 0 && !c.Atomic:
		return request, nil, errors.New("the check would pass anything: give it returns, then, ttl or atomic")
	}
	request = judge.Request{Op: c.Op, Args: judge.Args{}, Given: v.commands(c.Given)}
	for name, arg := range c.Args {
		request.Args[name] = v.fillValue(arg)
	}
	if len(c.Meanwhile) > 0 {
		story := "another client sends " + v.fill(strings.Join(c.Meanwhile, ", then "))
		request.Interruption = &judge.Interruption{Story: story, Commands: v.commands(c.Meanwhile)}
	}
	if c.Returns != "" {
		expectations = append(expectations, c.returns(v))
	}
	for i, probe := range c.Then {
		request.Probes = append(request.Probes, v.commands([]string{probe.Command})...)
		expectations = append(expectations, probe.expectation(v, i, c.Mistake))
	}
	for _, key := range slices.Sorted(maps.Keys(c.TTL)) {
		expectations = append(expectations, ttlExpectation(v, v.fill(key), c.TTL[key]))
	}
	if c.Atomic {
		expectations = append(expectations, judge.Atomic())
	}
	return request, expectations, v.fault
}

func (c fileCheck) returns(v *values) judge.Expectation {
	want := json.RawMessage(v.fill(c.Returns))
	if !json.Valid(want) {
		v.fail(fmt.Errorf(`returns must be JSON, such as '3', 'null' or '"text"', not %s`, c.Returns))
	}
	expect := judge.Returns(want, cmp.Or(v.fill(c.Mistake), "your code returned the wrong result"))
	return func(call *judge.Call) error {
		if call.Failure != nil { // an interrupted call may give up
			return nil
		}
		return expect(call)
	}
}

func (p fileProbe) expectation(v *values, index int, mistake string) judge.Expectation {
	typed, text := v.fill(p.Command), strings.TrimSpace(v.fill(p.Reply))
	want, err := reply.Parse(strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n"))
	if err != nil || text == "" {
		v.fail(fmt.Errorf(`the reply to %s must be as redis-cli prints it, such as '(integer) 1' or '"text"'`, p.Command))
	}
	mistake = cmp.Or(v.fill(cmp.Or(p.Mistake, mistake)), "Redis does not hold what it should")
	return func(call *judge.Call) error {
		got := call.Probed[index]
		args, _ := transcript.Split(typed)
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
	switch ttl {
	case "kept":
		return judge.KeepsDeadline(key, key, "It must stay as it was")
	case "none":
		return func(call *judge.Call) error {
			if after := call.After.Keys[key]; !after.Exists() || !after.Deadline.IsZero() {
				return judge.Mistakef("%s must exist and have no TTL", key)
			}
			return nil
		}
	}
	duration, known := v.durations[ttl]
	if !known {
		v.fail(fmt.Errorf(`a ttl is "kept", "none" or the name of a duration in [values], not %q`, ttl))
	}
	return judge.Expires(key, duration, ttl)
}
