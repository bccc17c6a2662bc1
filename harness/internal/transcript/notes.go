package transcript

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/document"
)

// notePause takes any passing of time that a remark tells of.
func (r *reader) notePause(remark string) { r.addPause(pauseIn(remark)) }

func (r *reader) addPause(p pause) {
	if p.any() {
		next := r.next()
		next.Pause, next.MayPause = min(next.Pause+p.stated, someTime), max(next.MayPause, p.hinted)
	}
}

// noteTimeNear reads a remark on a step's own lines. "After 5 seconds" on a read
// is about this step; "wait 5 seconds" may be about this one or the next.
func (r *reader) noteTimeNear(step *Step, remark string) {
	p := pauseIn(remark)
	if !p.any() || step.Command.Timeout != nil {
		return
	}
	if lower := strings.ToLower(remark); p.stated > 0 && step.Command.ReadOnly && step.Want == nil && (strings.Contains(lower, "after") || strings.Contains(lower, "later")) {
		step.extras().Pause += p.stated
		return
	}
	step.extras().MayPause = max(step.MayPause, p.longest())
	r.next().MayPause = max(r.next().MayPause, p.longest())
}

func (r *reader) noteAside(text string) {
	r.notePause(text)
	r.noteClient(text)
	if lower := strings.ToLower(text); strings.Contains(lower, "server") && strings.Contains(lower, "restarted") {
		r.next().Launch = &Launch{} // redis-cli connects anew
	}
}

// noteClient follows a label such as "Client B:" or "# terminal 2" to that connection.
func (r *reader) noteClient(text string) {
	const longestLabel = 60
	if len(text) > longestLabel || r.namedByDirective {
		return
	}
	label := strings.TrimPrefix(strings.ToLower(strings.TrimLeft(text, "#/*-=([ \t")), "in ")
	rest, ok := cutAnyPrefix(label, "client", "connection", "terminal", "客户端", "终端")
	mark := strings.TrimLeft(rest, " #")
	end := strings.IndexAny(mark+" ", " :：*)]-=(")
	if after := strings.TrimLeft(mark[end:], " *-="); ok && isClientMark(mark[:end]) && (after == "" || strings.ContainsAny(after[:1], ":()]") || strings.HasPrefix(after, "：")) {
		r.connName = mark[:end]
	}
}

// saysItContinues reports whether the words that lead to a block tie it to the one before.
func saysItContinues(lead []document.Line) bool {
	for _, l := range slices.Backward(lead) {
		if hasText(l) {
			return strings.HasPrefix(l.Text, "Then") || containsAny(" "+strings.ToLower(l.Text),
				" continu", " the same ", " again", " already", " previous", " existing", " to it", " more:",
				"继续", "再", "接着", "同一", "刚才", "さらに", "もう一度", "다시", "อีก")
		}
	}
	return false
}

// noteProse reads the sentences just above a step for passing time.
func (r *reader) noteProse() {
	const reach = 6
	var lines []string
	for _, l := range slices.Backward(r.prose) {
		if len(lines) < reach && (lines != nil || hasText(l)) {
			lines = slices.Insert(lines, 0, l.Text)
		}
	}
	p := pauseInProse(lines)
	// It may count from the write and not from a read since, or tell of the pause that the block states.
	if !r.page.Steps[len(r.page.Steps)-1].Command.Writes || r.pending != nil && r.pending.Wait+r.pending.Pause > 0 {
		p = pause{hinted: p.longest()}
	}
	r.addPause(p)
}
