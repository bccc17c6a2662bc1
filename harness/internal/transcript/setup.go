package transcript

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/result"
)

// Setup is a block of commands that shows no reply. It may be what the reader is
// to type first, or only an illustration, so it is run if the page needs it.
type Setup struct {
	// Before is the index of the step that follows it.
	Before int
	Steps  []Step
}

const (
	leftAsUsage = "a usage line, not an example"
	leftAsSetup = "commands with no reply, which the rest of the page does not need"
)

// WithSetups returns the page with the chosen set-ups among its steps.
func (p *Page) WithSetups(chosen func(index int) bool) *Page {
	with := &Page{Strict: p.Strict, Prompt: p.Prompt, LeftAlone: slices.Clone(p.LeftAlone)}
	next, fresh := 0, false
	for i, setup := range p.Setups {
		if !chosen(i) {
			continue
		}
		with.LeftAlone = slices.DeleteFunc(with.LeftAlone, func(o result.Omission) bool { return o.Line == setup.Steps[0].Line })
		if setup.Before > next {
			with.appendSteps(p.Steps[next:setup.Before], fresh)
			fresh = false
		}
		// An empty server that was asked for above the set-up starts with the set-up.
		with.appendSteps(setup.Steps, fresh)
		next, fresh = setup.Before, fresh || setup.Steps[0].Fresh
	}
	with.appendSteps(p.Steps[next:], fresh)
	return with
}

func (p *Page) appendSteps(steps []Step, alreadyFresh bool) {
	first := len(p.Steps)
	if p.Steps = append(p.Steps, steps...); alreadyFresh && len(steps) > 0 {
		p.Steps[first].Amend().Fresh = false
	}
}

// Amend gives a copied step Extras of its own, and returns them for writing.
func (s *Step) Amend() *Extras {
	s.Extras = new(*s.Extras)
	return s.Extras
}

// setAside takes out of the steps of one block those that are no example: usage
// lines, and all of them if the block may be set-up. It reports whether any is left.
func (r *reader) setAside(from int, mayBeSetup bool, lead string) bool {
	steps := r.page.Steps[from:]
	silent := !slices.ContainsFunc(steps, func(s Step) bool {
		return s.Hidden() || len(s.Shown) > 0 && s.Certainty != Possible || s.Action == Unread
	})
	least := leastUsage(lead)
	isUsage := func(s Step) bool {
		return s.Action == Send && !s.Hidden() && (len(s.Shown) == 0 || s.Certainty != Sure) && usageOf(&s) >= least
	}
	if slices.ContainsFunc(steps, isUsage) && silent { // the lines beside a usage line are usage too
		least = min(least, command.AllNamed)
	}
	for i := range steps {
		if isUsage(steps[i]) {
			r.leaveAlone(steps[i].Line, 1, leftAsUsage)
			r.handOn(&steps[i], steps[i+1:])
		}
	}
	steps = slices.DeleteFunc(steps, isUsage)
	r.page.Steps = r.page.Steps[:from+len(steps)]
	allNamed := !slices.ContainsFunc(steps, func(s Step) bool { return usageOf(&s) < command.AllNamed })
	if len(steps) == 0 || !silent || !mayBeSetup && !allNamed {
		return len(steps) > 0
	}
	r.leaveAlone(steps[0].Line, len(steps), leftAsSetup)
	r.handOn(&steps[0], nil)
	if steps[0].Skip == "" {
		setup := Setup{Before: from, Steps: slices.Clone(steps)}
		for i := range setup.Steps {
			setup.Steps[i].Amend().Optional = true
		}
		r.page.Setups = append(r.page.Setups, setup)
	}
	r.page.Steps = r.page.Steps[:from]
	return false
}

// handOn passes what a step that is set aside was to start with to the next one.
func (r *reader) handOn(step *Step, later []Step) {
	if !step.Fresh && step.Wait+step.Pause+step.MayPause == 0 {
		return
	}
	next := r.next
	if len(later) > 0 {
		next = later[0].extras
	}
	to := next()
	to.Fresh, to.Wait, to.Pause, to.MayPause = to.Fresh || step.Fresh, to.Wait+step.Wait, to.Pause+step.Pause, max(to.MayPause, step.MayPause)
	step.Wait, step.Pause = 0, 0
}

func usageOf(step *Step) command.Usage {
	switch {
	case command.IsAnyCommandsSyntax(step.Args), step.Command == command.Unknown && step.Unrunnable.Category == result.Placeholder:
		return command.Template
	case step.Command == command.Unknown:
		return command.Example
	}
	return step.Command.UsageOf(step.Args)
}

// leastUsage is how much a line must read as syntax to be taken for it. Less
// will do where the words that lead to its block announce syntax.
func leastUsage(lead string) command.Usage {
	lead = strings.ToLower(lead)
	if containsAny(lead, "syntax", "synopsis", "语法", "語法", "命令格式", "構文", "書式", "문법", "구문", "ไวยากรณ์") && !containsAny(lead, "example", "示例", "实例", "例子", "예제") {
		return command.PartlyNamed
	}
	return command.Template
}
