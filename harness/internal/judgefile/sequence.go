package judgefile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/judge"
)

// A sequence is the calls of one check, with the seeds of its values.
type sequence struct {
	*file
	calls          []call
	t              *judge.T
	names, numbers uint64
	latest         twist
}

// A twist is what goes wrong in one run of a sequence. The zero value is nothing.
type twist struct {
	// afterStep is the gap in which the call that has a meanwhile is interrupted.
	afterStep int
	// failStep is the step that fails in the call of index failCall, where the run ends.
	failCall, failStep int
}

func (s *sequence) examine(ctx context.Context) error {
	err := s.eachWay(ctx)
	_, err = s.t.BlameMemory(ctx, err, func() error {
		_, err := s.run(ctx, s.latest)
		return err
	})
	return err
}

func (s *sequence) eachWay(ctx context.Context) error {
	if slices.ContainsFunc(s.calls, func(c call) bool { return len(c.Meanwhile) > 0 }) {
		for gap := 1; ; gap++ {
			if last, err := s.run(ctx, twist{afterStep: gap}); err != nil || last == nil {
				return err
			}
		}
	}
	if _, err := s.run(ctx, twist{}); err != nil {
		return err
	}
	if s.keeps(memory) { // the same keys, emptied behind the program's back
		if _, err := s.run(ctx, twist{}); err != nil {
			return err
		}
	}
	for i := 0; i < len(s.calls) && s.keeps(faults); i++ {
		err := judge.EachFault(func(failStep int) (*judge.Call, error) { return s.run(ctx, twist{failCall: i, failStep: failStep}) })
		if err != nil {
			return err
		}
	}
	return nil
}

// run makes the calls on an emptied server, and returns the last. There is none
// if the call to be interrupted had no such gap.
func (s *sequence) run(ctx context.Context, tw twist) (made *judge.Call, err error) {
	if s.latest = tw; !s.keeps(memory) { // a program that may remember never meets a name twice
		s.names = s.t.Uint64()
	}
	v, number := draw(s.Values, judge.NewDice(s.names), judge.NewDice(s.numbers)), 0
	var last *judge.State
	for index, c := range s.calls {
		for i := range c.repeats(v) {
			if c.Repeat != nil {
				v.offer("i", int64(i+1))
			}
			request := c.request(v, last)
			if last == nil {
				request.Given = append(v.commands(s.calls[0].setUp), request.Given...)
			}
			if index == tw.failCall {
				request.FailStep = tw.failStep
			}
			made, err = s.make(ctx, c, v, request, tw.afterStep)
			if number++; made == nil || err != nil || made.Failure != nil || request.FailStep > 0 {
				return made, s.place(err, number, request)
			}
			last = &made.After
		}
	}
	return made, v.fault
}

// place says which call of several a mistake was made in.
func (s *sequence) place(err error, number int, request judge.Request) error {
	if number == 1 && len(s.calls) == 1 && s.calls[0].Repeat == nil {
		return err
	}
	return judge.Reword(err, "", fmt.Sprintf(" (call %d of the check, %s)", number, request.Op))
}

// make makes one call and judges it.
func (s *sequence) make(ctx context.Context, c call, v *values, request judge.Request, afterStep int) (*judge.Call, error) {
	raced, interrupted := len(c.Meanwhile) > 0, false
	other := judge.Interruption{Story: "another client sends " + v.fill(strings.Join(c.Meanwhile, ", then ")), Commands: v.commands(c.Meanwhile)}
	request.Probes, request.Meanwhile = c.probes(v), func(sofar *judge.Call, _ judge.Step) judge.Interruption {
		if !raced || len(sofar.Steps) != afterStep {
			return judge.Interruption{}
		}
		interrupted = true
		return other
	}
	if v.fault != nil {
		return nil, v.fault
	}
	made, err := s.t.Call(ctx, request)
	if err != nil || raced && !interrupted {
		return nil, err
	}
	if c.Save != "" {
		v.save(c.Save, made.Result)
	}
	switch _, failed := made.FirstStep(func(step judge.Step) bool { return step.Failed }); {
	case made.Failure != nil && failed:
		return made, nil
	case made.Failure != nil && !raced:
		err = made.Failure
	default:
		err = made.Meets(s.around(v, c.expectations(v, made.Probed))...)
	}
	if mistake, ok := errors.AsType[*judge.Mistake](err); ok {
		mistake.Call = made
	}
	return made, cmp.Or(v.fault, err)
}
