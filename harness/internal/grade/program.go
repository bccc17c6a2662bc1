package grade

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/rehearse/rehearse/harness/internal/proc"
	"github.com/rehearse/rehearse/harness/judge"
)

const (
	// maxOutput is the most that a program may print during one call.
	maxOutput = 1 << 20
	// maxMemory stops an endless loop that allocates before it hurts the machine.
	maxMemory = 2 << 30
	// What a report shows of a log.
	logLinesShown   = 20
	logColumnsShown = 200
)

// request and answer are the two lines of the protocol.
type request struct {
	Call int        `json:"call"`
	Op   string     `json:"op"`
	Args judge.Args `json:"args"`
}

type answer struct {
	Reply  int             `json:"reply"`
	Result json.RawMessage `json:"result"`
	Error  string          `json:"error"`
}

// A program is a student's running process.
type program struct {
	built   executable
	process *proc.Process
	stdin   *os.File
	output  *output
	calls   int
	// tap is nil unless the judge chooses the program's random bytes.
	tap *tap
}

func startProgram(ctx context.Context, built executable, redisURL string, tapped bool) (_ *program, err error) {
	p := &program{built: built, output: &output{answers: make(chan answer, 1), flooded: make(chan struct{})}}
	cmd := exec.Command(built.command[0], built.command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = built.dir, p.output, p.output
	cmd.Env = append(cmd.Environ(), "REDIS_URL="+redisURL, "NO_COLOR=1", "FORCE_COLOR=0")
	var modules []string
	if tapped {
		if p.tap, err = openTap(); err != nil {
			return nil, err
		}
		cmd.Env, modules = append(cmd.Env, p.tap.variables()...), append(modules, p.tap.dir)
	}
	cmd.Env = append(cmd.Env, built.pythonVariables(modules...)...)
	var theirs *os.File
	if theirs, p.stdin, err = os.Pipe(); err == nil {
		defer func() { _ = theirs.Close() }()
		cmd.Stdin = theirs
		p.process, err = proc.Start(ctx, cmd)
	}
	if err != nil {
		p.stop()
		return nil, err
	}
	p.process.LimitMemory(maxMemory)
	return p, nil
}

func (p *program) stop() {
	if p.process != nil {
		p.process.Kill()
	}
	if p.tap != nil {
		p.tap.remove()
	}
	_ = p.stdin.Close()
}

// ask sends one request and waits for its answer. excused, if not nil, tells
// how much of the time so far does not count towards the limit.
func (p *program) ask(ctx context.Context, op string, args judge.Args, limit time.Duration, excused func() time.Duration) (answer, error) {
	p.calls++
	line, err := json.Marshal(request{Call: p.calls, Op: op, Args: args})
	if err != nil {
		return answer{}, err
	}
	p.output.await(p.calls)
	// A program that does not read must not block the grader; one that has ended is noticed below.
	go func() { _, _ = p.stdin.Write(append(line, '\n')) }()

	late, stop := after(limit, excused)
	defer stop()
	select {
	case a := <-p.output.answers:
		return a, nil
	case <-p.process.Done():
		if len(p.output.answers) > 0 {
			return <-p.output.answers, nil
		}
		select {
		case <-p.output.flooded:
		default:
			return answer{}, p.built.explainExit(p.process.Wait(), p.output.cutTrace())
		}
	case <-p.output.flooded:
	case <-late:
		if p.calls == 1 {
			return answer{}, judge.Mistakef("your program started but did not answer in %v, and was stopped. It must answer each line on stdin, and flush", limit)
		}
		return answer{}, judge.Mistakef("your code did not return in %v, and was stopped. Look for an endless loop, a sleep or a command that blocks", limit)
	case <-ctx.Done():
		return answer{}, context.Cause(ctx)
	}
	return answer{}, judge.Mistakef("your program printed more than %d MiB in one call, and was stopped. Is there a print inside an endless loop?", maxOutput>>20)
}

// after returns a channel that is closed once limit has passed, besides what is excused.
func after(limit time.Duration, excused func() time.Duration) (late <-chan struct{}, stop func()) {
	began := time.Now()
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer stop()
		for left := limit; left > 0; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(left):
			}
			if left = limit - time.Since(began); excused != nil {
				left += excused()
			}
		}
	}()
	return ctx.Done(), stop
}

// output takes a program's stdout and stderr, and parts the answers from the log.
type output struct {
	answers chan answer
	flooded chan struct{}

	mu      sync.Mutex
	awaited int // the number of the call that has no answer yet, or 0
	printed int
	partial []byte
	log     []byte
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.printed > maxOutput {
		return len(p), nil
	}
	for piece := range bytes.Lines(p) {
		if o.partial = append(o.partial, piece...); bytes.HasSuffix(piece, []byte("\n")) {
			o.take(o.partial)
			o.partial = o.partial[:0]
		}
	}
	if o.printed += len(p); o.printed > maxOutput {
		close(o.flooded)
	}
	return len(p), nil
}

func (o *output) take(line []byte) {
	var a answer
	if o.awaited > 0 && json.Unmarshal(line, &a) == nil && a.Reply == o.awaited {
		o.awaited = 0
		o.answers <- a
	} else if len(bytes.TrimSpace(line)) > 0 {
		o.log = append(o.log, line...)
	}
}

func (o *output) await(call int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.awaited = call
}

// forget drops the log of earlier calls.
func (o *output) forget() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.printed <= maxOutput {
		o.log, o.printed = nil, 0
	}
}

// cutTrace returns the log of a program that has ended, and keeps for the
// report only what came before the runtime's own account of the crash.
func (o *output) cutTrace() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	whole := string(o.log) + string(o.partial)
	o.log, o.partial = []byte(withoutTrace(whole)), nil
	return whole
}

// excerpt is the start of the log.
func (o *output) excerpt() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return firstLines(string(o.log)+string(o.partial), logLinesShown)
}

func firstLines(text string, limit int) string {
	var shown strings.Builder
	lines := 0
	for line := range strings.Lines(text) {
		if lines++; lines <= limit {
			fmt.Fprintf(&shown, "%.*s\n", logColumnsShown, strings.TrimRight(line, "\r\n"))
		}
	}
	if lines > limit {
		fmt.Fprintf(&shown, "(and %d more)\n", lines-limit)
	}
	return shown.String()
}
