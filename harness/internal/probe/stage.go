package probe

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/proxy"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// A moment is one line of what happened.
type moment struct {
	at time.Time
	// One of these is set: a remark of ours, an HTTP request or answer, or the commands of a step in Redis.
	note, http string
	commands   [][]string
	// by is nil for a remark.
	by *instance
	// view is what was in Redis just after.
	view view
}

// step spells the moment's commands.
func (m moment) step() string {
	var texts []string
	for _, args := range m.commands {
		texts = append(texts, transcript.Join(args))
	}
	return strings.Join(texts, "; ")
}

// verbs names the moment's commands, for a sentence.
func (m moment) verbs() string {
	var verbs []string
	for _, args := range m.commands {
		verbs = append(verbs, args[0])
	}
	return strings.Join(verbs, "; ")
}

// names reports whether a step has one of those ids in an argument.
func names(commands [][]string, ids []string) bool {
	return slices.ContainsFunc(slices.Concat(commands...), func(arg string) bool {
		return slices.ContainsFunc(ids, func(id string) bool { return strings.Contains(arg, id) })
	})
}

// stage records what the app does, and can hold it back.
type stage struct {
	keys *keyspace

	mu        sync.Mutex
	recording bool
	moments   []moment
	latest    view
	lastStep  time.Time
	gate      *gate
}

// A gate holds back one step on a session: the one after the first few.
type gate struct {
	on  *instance
	ids []string
	// after counts down the steps that may still pass.
	after int
	// held gets the step that is held, until open is closed.
	held chan moment
	open chan struct{}
}

// pass lets a step of the app's through, and notes what it left behind.
func (s *stage) pass(from *instance, step *proxy.Step) error {
	if command.Lookup(step.Commands[0]).Timeout != nil { // a worker's wait, which must hold up nothing else
		_, err := step.Run()
		return err
	}
	m := moment{by: from, commands: step.Commands}
	if g := s.gateFor(m); g != nil {
		g.held <- m
		<-g.open
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	stuck := time.AfterFunc(answerLimit, func() { s.keys.fail(fmt.Errorf("the app's %s did not end within %v", m.verbs(), answerLimit)) })
	_, err := step.Run()
	if stuck.Stop(); s.recording {
		s.latest = s.keys.look()
		s.add(m)
	}
	s.lastStep = time.Now()
	return err
}

func (s *stage) gateFor(m moment) *gate {
	s.mu.Lock()
	defer s.mu.Unlock()
	g := s.gate
	if g == nil || g.on != m.by || !names(m.commands, g.ids) {
		return nil
	}
	if g.after--; g.after >= 0 {
		return nil
	}
	s.gate = nil
	return g
}

func (s *stage) setGate(g *gate) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.gate = g
}

// takeDown removes a gate. It is false if that already holds a step.
func (s *stage) takeDown(g *gate) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	standing := s.gate == g
	s.gate = nil
	return standing
}

// beginRecording takes what is in Redis for the app's fixtures, once it has made them.
func (s *stage) beginRecording() {
	s.settle()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.keys.fixtures, s.recording = s.keys.look().deadlines, true
}

func (s *stage) add(m moment) {
	m.at, m.view = time.Now(), s.latest
	s.moments = append(s.moments, m)
}

// tell records an HTTP request or answer.
func (s *stage) tell(by *instance, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.add(moment{by: by, http: text})
}

// remark records what we do ourselves, and returns what is then in Redis.
func (s *stage) remark(text string) view {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.latest = s.keys.look()
	s.add(moment{note: text})
	return s.latest
}

// mark returns the place of the next moment, for since.
func (s *stage) mark() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.moments)
}

func (s *stage) since(mark int) []moment {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.moments[mark:])
}

// Some apps write after they have answered. A request is over once Redis has
// been quiet for a while, and no check fails for lack of a write before lateWrite.
const (
	quiet     = 15 * time.Millisecond
	lateWrite = 400 * time.Millisecond
)

func (s *stage) settle() {
	for start, busy := time.Now(), true; busy && time.Since(start) < lateWrite; {
		time.Sleep(quiet)
		s.mu.Lock()
		busy = time.Since(s.lastStep) < quiet
		s.mu.Unlock()
	}
}

// soon reports whether something holds, now or after a late write.
func soon(holds func() bool) bool {
	if holds() {
		return true
	}
	time.Sleep(lateWrite)
	return holds()
}
