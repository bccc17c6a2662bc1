package samplerun

import (
	"slices"
	"sync"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/proxy"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/rule"
	"github.com/rehearse/rehearse/harness/internal/state"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

// mostCalls bounds what is kept of a run. Later replies are compared exactly.
const mostCalls = 200_000

// A callID finds a command again in another run: it is the nth of its name.
type callID struct {
	name string
	nth  int
}

// A call is one command of a sample's, with the reply that the sample got.
type call struct {
	rule.Exchange
	id callID
	// offset is how much the sample had printed by then.
	offset int
	// life is what was then left of its first key's lifetime, or 0.
	life time.Duration
	// excuse is set if this server's error says nothing of the page.
	excuse result.Excuse
	// denied is true if Redis could not have given the reply that was wished for, and why may explain it.
	denied bool
	why    string
}

// A tap follows a sample's commands as the steps of a page. Where another reply
// is wished for, it steers and judges by the page's rules, and gives that reply
// if it is legal.
type tap struct {
	wishes map[callID]reply.Value
	// printed says how much the sample has printed so far.
	printed func() int
	// spells reports whether the sample has a command's name in a string.
	spells func(name string) bool
	// typing is how long a person may have taken between two steps, and leeway a program.
	typing, leeway time.Duration

	mu       sync.Mutex
	calls    []call
	counts   map[string]int
	run      *observe.Run
	rules    *rule.Set
	trial    rule.Trial
	began    time.Time
	answered time.Duration
}

func (t *tap) start(server result.Server) {
	t.run, t.counts, t.began = observe.NewRun(&transcript.Page{}, server), map[string]int{}, time.Now()
	t.rules = rule.NewSet(t.run, 0)
	t.trial = rule.Trial{State: state.New(t.run, state.Options{TypingDelay: t.typing}), Run: t.run, NowMS: t.began.UnixMilli()}
}

// A request is a call that is yet to be answered.
type request struct {
	call
	want     *reply.Value
	plan     rule.Plan
	evidence any
}

func (t *tap) handle(step *proxy.Step) error {
	commands, inMulti := step.Commands, len(step.Commands) > 1
	if inMulti {
		commands = commands[1 : len(commands)-1]
	}
	requests, steered, err := t.plan(step, commands, inMulti)
	if err != nil {
		return err
	}
	sent := time.Since(t.began)
	var got reply.Value
	if steered {
		got, err = t.steer(step, requests, inMulti)
	} else {
		got, err = step.Run()
	}
	if err != nil {
		return err
	}
	if got = t.note(step, requests, got, sent); steered {
		step.Answer(got)
	}
	return nil
}

func stepOf(c *command.Command, args []string) transcript.Step {
	return transcript.Step{Command: c, Args: args, Extras: &transcript.Extras{}}
}

// asker lends a step's connection to a rule's Plan, which needs no more of a Wire.
type asker struct {
	rule.Wire
	step *proxy.Step
}

func (a asker) Ask(commands ...[]string) ([]reply.Value, error) { return a.step.Ask(commands...) }

func (t *tap) plan(step *proxy.Step, commands [][]string, inMulti bool) (requests []request, steered bool, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	requests = make([]request, len(commands))
	for i, args := range commands {
		r, c := &requests[i], command.Lookup(args)
		t.counts[c.Name]++
		r.Command, r.Args, r.id = c, args, callID{c.Name, t.counts[c.Name]}
		if len(t.wishes) == 0 || step.Rejected != nil {
			continue
		}
		if want, wished := t.wishes[r.id]; wished {
			r.want = &want
		}
		// Once an id has another name, every command on streams may use it.
		if renamed, _ := t.rules.Substitute(new(stepOf(c, args))); renamed != nil && c.Group == "stream" {
			r.Args, steered = renamed, true
		}
		if r.want == nil && c.Family != command.Streams {
			continue
		}
		at := t.run.Add(stepOf(c, r.Args))
		r.plan, err = t.rules.Plan(&rule.Turn{
			Wire: asker{step: step}, Command: c, Args: r.Args, Want: r.want, Run: t.run, At: at, DB: step.DB(), InMulti: inMulti, RESP3: step.RESP3(),
		})
		// It takes its place when it is answered, which may be after another connection's.
		if t.run.Steps, t.run.Seen, steered = t.run.Steps[:at], t.run.Seen[:at], true; err != nil {
			return nil, false, err
		}
	}
	return requests, steered, nil
}

// steer sends the requests as their plans have it, and returns the step's reply.
func (t *tap) steer(step *proxy.Step, requests []request, inMulti bool) (reply.Value, error) {
	var commands [][]string
	for i := range requests {
		if r := &requests[i]; r.plan.Commands == nil {
			r.plan.Commands = [][]string{r.Args}
		}
		commands = append(commands, requests[i].plan.Commands...)
	}
	count := len(commands)
	if inMulti {
		commands = slices.Concat(step.Commands[:1], commands, step.Commands[len(step.Commands)-1:])
	}
	replies, err := step.Ask(commands...)
	if last := replies[len(replies)-1]; err != nil || inMulti && len(last.Items) != count {
		return last, err
	} else if inMulti {
		replies = last.Items
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	gathered := reply.List()
	for i := range requests {
		r := &requests[i]
		own, got := replies[:len(r.plan.Commands)], replies[0]
		if replies = replies[len(own):]; r.plan.Gather != nil {
			got, r.evidence = r.plan.Gather(own)
		}
		gathered.Items = append(gathered.Items, t.rules.Rename(got))
	}
	if inMulti {
		return gathered, nil
	}
	return gathered.Items[0], nil
}

// note applies a step to the model, and returns its reply with each legal wish granted.
func (t *tap) note(step *proxy.Step, requests []request, got reply.Value, sent time.Duration) reply.Value {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.calls) >= mostCalls {
		return got
	}
	inMulti, seen := len(step.Commands) > 1, observe.Observation{Sent: sent, Received: time.Since(t.began), DB: int32(step.DB())}
	replies := []*reply.Value{&got}
	var ran []observe.Call
	var leeway time.Duration
	if inMulti {
		replies = nil
	}
	for i := range requests {
		r := &requests[i]
		ran = append(ran, observe.Call{Step: len(t.run.Steps), Evidence: r.evidence})
		if inMulti {
			own := new(step.Rejected[i+1])
			if len(got.Items) == len(requests) {
				own = &got.Items[i]
			}
			replies, seen.Replies = append(replies, own), []reply.Value{*own}
			seen.Details = &observe.Details{Calls: []observe.Call{{Step: len(t.run.Steps), Queued: true}}}
			r.excuse = t.excuse(t.apply(stepOf(r.Command, r.Args), seen), own)
		}
		if r.Got = *replies[i]; r.want != nil {
			leeway = max(leeway, r.Leeway(t.leeway))
		}
	}

	last := step.Commands[len(step.Commands)-1]
	final := stepOf(command.Lookup(last), last)
	seen.Replies, seen.Details = []reply.Value{got}, &observe.Details{Calls: ran}
	// Most of a gap is the sample's own sleeping. The rest may be this machine's slowness.
	const slowness = 200 * time.Millisecond
	gap := seen.Received - t.answered
	seen.Waited, t.answered = max(0, gap-slowness), seen.Received
	final.MayPause = gap - seen.Waited + time.Millisecond + leeway
	calls := t.apply(final, seen)
	if inMulti {
		calls = calls[0].Inner
	} else {
		requests[0].excuse = t.excuse(calls, &got)
	}

	offset := t.printed()
	for i := range requests {
		r := &requests[i]
		if t.trial.Begin(); r.want != nil && i < len(calls) {
			if t.trial.Attempt(func() bool { return t.rules.Holds(&t.trial, []reply.Value{*r.want}, calls[i:i+1]) }) {
				*replies[i], r.Got = *r.want, *r.want
			} else {
				r.denied, r.why = true, t.trial.Why()
			}
		}
		if keys := r.Command.Keys(r.Args); len(keys) > 0 {
			if deadline := t.trial.State.DeadlineOf(step.DB(), command.Target{Key: keys[0]}); deadline != nil && deadline.Known() {
				r.life = rule.Millis(t.trial.State.Left(deadline))
			}
		}
		r.offset = offset
		t.calls = append(t.calls, r.call)
	}
	return got
}

func (t *tap) apply(step transcript.Step, seen observe.Observation) []state.Call {
	at := t.run.Add(step)
	t.run.Seen[at] = seen
	return t.trial.State.Apply(at)
}

// excuse is asked right after the step that got the reply.
func (t *tap) excuse(calls []state.Call, got *reply.Value) result.Excuse {
	if got.Kind != reply.Error {
		return result.Excuse{}
	}
	why := t.rules.Excuse(&t.trial, calls, got)
	if call := calls[0]; why.Reason == "" {
		why = rule.Exchange{Command: call.Command, Args: call.Args, Got: *got}.Lacks(!t.spells(call.Args[0]))
	}
	if why.Category == result.Version && calls[0].Command.Group == "connection" { // clients try such commands, and do without
		return result.Excuse{}
	}
	return why
}
