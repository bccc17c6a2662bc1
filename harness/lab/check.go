package lab

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/harness/result"
)

// Waited checks that got equals want, as a fact seen after real time passed.
// claim is an id from course.toml, or "". The title names the check: a broken
// variant says by title which check it must fail.
func (t *T) Waited(claim, title string, got, want any) {
	t.check(result.Waited, claim, title, got, want)
}

// Inspected is Waited for a fact that was read without waiting.
func (t *T) Inspected(claim, title string, got, want any) {
	t.check(result.Inspected, claim, title, got, want)
}

// Seeded is Waited for a fact about state written as if time had passed.
func (t *T) Seeded(claim, title string, got, want any) {
	t.check(result.Seeded, claim, title, got, want)
}

// Helper marks the calling function as one whose checks and probes are
// reported at its caller's line.
func (t *T) Helper() {
	var pc [1]uintptr
	runtime.Callers(2, pc[:])
	frame, _ := runtime.CallersFrames(pc[:]).Next()
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.Contains(t.helpers, frame.Function) {
		t.helpers = append(t.helpers, frame.Function)
	}
}

func (t *T) check(evidence result.Evidence, claim, title string, got, want any) {
	check := result.Check{
		Title: title, Claim: claim, Evidence: evidence, Status: result.Pass,
		Want: fmt.Sprintf("%+v", want), Got: fmt.Sprintf("%+v", got),
	}
	if !cmp.Equal(widen(got), widen(want)) {
		check.Status = result.Fail
		if check.Want == check.Got {
			check.Want, check.Got = fmt.Sprintf("%T %#[1]v", want), fmt.Sprintf("%T %#[1]v", got)
		}
	}
	check.File, check.Line = t.caller(2)

	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ctx.Err() == nil {
		t.checks = append(t.checks, check)
	}
}

// widen lets the constant 1 equal the int64 that go-redis returns.
func widen(value any) any {
	if v := reflect.ValueOf(value); v.Kind() == reflect.Int {
		return v.Int()
	}
	return value
}

// caller is the lab's own line, skip calls above the function that asks.
func (t *T) caller(skip int) (file string, line int) {
	var pcs [16]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(skip+2, pcs[:])])
	t.mu.Lock()
	defer t.mu.Unlock()
	for {
		frame, more := frames.Next()
		if !more || !slices.Contains(t.helpers, frame.Function) {
			return frame.File, frame.Line
		}
	}
}
