package transcript

import (
	"strings"
)

// notePause takes any passing of time that a remark tells of.
func (r *reader) notePause(remark string) {
	if stated, hinted := pauseIn(remark); stated > 0 || hinted > 0 {
		next := r.next()
		next.Pause, next.MayPause = min(next.Pause+stated, someTime), max(next.MayPause, hinted)
	}
}

func (r *reader) noteAside(text string) {
	r.notePause(text)
	r.noteClient(text)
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

// noteProse reads the sentences just above a step. They may tell of time
// passing, but too loosely to insist on it.
func (r *reader) noteProse() {
	const reach = 6
	for _, l := range r.prose[max(0, len(r.prose)-reach):] {
		if stated, hinted := pauseIn(l.Text); stated > 0 || hinted > 0 {
			r.next().MayPause = max(r.next().MayPause, stated, hinted)
		}
	}
	r.prose = nil
}
