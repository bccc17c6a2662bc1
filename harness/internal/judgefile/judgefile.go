// Package judgefile reads judge.toml, in which a course's author writes the
// checks of an exercise.
package judgefile

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/rehearse/rehearse/harness/internal/tomlfile"
	"github.com/rehearse/rehearse/harness/judge"
)

// file is the content of judge.toml.
type file struct {
	// Keys are patterns for the keys that a program may write, besides those that the checks name.
	Keys []string `toml:"keys"`
	// Skip lists the common rules that the exercise does without.
	Skip []skipped `toml:"skip"`
	// Values are drawn anew for each check, and fill its {{placeholders}}.
	Values map[string]valueRange `toml:"values"`
	Checks []check               `toml:"check"`
}

// A check is one call, or a sequence of Calls. These take their op, args and
// mistake from the check unless they have their own.
type check struct {
	Title string `toml:"title"`
	Claim string `toml:"claim"`
	call
	Calls []call `toml:"call"`
}

// Parse reads a judge.toml.
func Parse(name string, content []byte) (judge.Judge, error) {
	var f file
	if err := tomlfile.Decode(name, content, &f); err != nil {
		return nil, err
	}
	if len(f.Checks) == 0 {
		return nil, fmt.Errorf("%s:1: a judge needs at least one [[check]]", name)
	}
	lines := tomlfile.TableLines(content)["check"]
	var checks judge.Judge
	for i, c := range f.Checks {
		line := 1
		if i < len(lines) {
			line = lines[i]
		}
		at := func(err error) error { return fmt.Errorf("%s:%d: %w", name, line, err) }
		calls, err := c.sequence()
		if err = cmp.Or(err, f.proofread(calls)); err != nil {
			return nil, at(err)
		}
		checks = append(checks, judge.Check{Title: c.Title, Claim: c.Claim, Line: line, Run: func(ctx context.Context, t *judge.T) error {
			err := (&sequence{file: &f, calls: calls, t: t, names: t.Uint64(), numbers: t.Uint64()}).examine(ctx)
			if _, mistaken := errors.AsType[*judge.Mistake](err); err != nil && !mistaken {
				return at(err)
			}
			return err
		}})
	}
	return checks, nil
}

// sequence returns the check's calls, each complete.
func (c check) sequence() ([]call, error) {
	calls := slices.Clone(c.Calls)
	if len(calls) == 0 {
		calls = []call{c.call}
		calls[0].setUp, calls[0].Given = c.Given, nil
	} else if !reflect.DeepEqual(c.call, call{Given: c.Given, Op: c.Op, Args: c.Args, Mistake: c.Mistake}) {
		return nil, errors.New("beside [[check.call]], a check has only title, claim, given, op, args and mistake: move the rest into a call")
	} else {
		calls[0].setUp = c.Given
	}
	raced := 0
	for i := range calls {
		args := map[string]any{}
		maps.Copy(args, c.Args)
		maps.Copy(args, calls[i].Args)
		calls[i].Op, calls[i].Args, calls[i].Mistake = cmp.Or(calls[i].Op, c.Op), args, cmp.Or(calls[i].Mistake, c.Mistake)
		raced += min(1, len(calls[i].Meanwhile))
		switch {
		case c.Title == "" || calls[i].Op == "":
			return nil, errors.New("a check needs a title and an op")
		case calls[i].Op == "hello":
			return nil, errors.New(`the op "hello" is the grader's own`)
		case raced > 1 || len(calls[i].Meanwhile) > 0 && calls[i].Repeat != nil:
			return nil, errors.New("only one call of a check can have meanwhile, and it cannot be repeated")
		}
	}
	if !slices.ContainsFunc(calls, call.judgesAnything) {
		return nil, errors.New("the check would pass anything: give it returns, then, ttl or atomic")
	}
	return calls, nil
}

// proofread fills in every placeholder of a sequence, to find its faults before any student does.
func (f *file) proofread(calls []call) error {
	v := draw(f.Values, judge.NewDice(0), judge.NewDice(0))
	for _, pattern := range f.Keys {
		v.fill(pattern)
	}
	var last *judge.State
	for _, c := range calls {
		if c.repeats(v); c.Repeat != nil {
			v.offer("i", int64(1))
		}
		v.commands(slices.Concat(c.setUp, c.Meanwhile))
		c.request(v, last)
		c.probes(v)
		if last = new(judge.State); v.own[c.Save] || c.Save == "prefix" {
			v.fail(fmt.Errorf("save would replace the value %q", c.Save))
		} else if c.Save != "" {
			v.save(c.Save, json.RawMessage("1"))
		}
		c.expectations(v, make([]string, len(c.Then)))
	}
	return v.fault
}
