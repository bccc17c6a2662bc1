package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/rehearse/rehearse/harness/result"
)

// A TimelineWriter prints a timeline event by event, so that a running lab can
// be watched. Under each command it shows the lifetimes that it changed, and
// under each note all of them.
type TimelineWriter struct {
	w       io.Writer
	opts    Options
	last    result.Event
	longest map[lifeID]int64
}

type lifeID struct{ key, field string }

func idOf(l result.Life) lifeID { return lifeID{l.Key, l.Field} }

func (id lifeID) String() string {
	name := head(id.key, 40)
	if id.field != "" {
		name += " › " + head(id.field, 24)
	}
	return oneLine(name)
}

// NewTimelineWriter returns a TimelineWriter that prints to w.
func NewTimelineWriter(w io.Writer, opts Options) *TimelineWriter {
	return &TimelineWriter{w: w, opts: opts, longest: map[lifeID]int64{}}
}

// WriteTimeline prints a finished timeline.
func WriteTimeline(w io.Writer, timeline *result.Timeline, opts Options) error {
	if timeline == nil {
		return nil
	}
	if timeline.Scale != "" {
		if _, err := fmt.Fprintln(w, "Time scale:", oneLine(timeline.Scale)); err != nil {
			return err
		}
	}
	writer := NewTimelineWriter(w, opts)
	for _, event := range timeline.Events {
		if err := writer.Event(event); err != nil {
			return err
		}
	}
	return nil
}

func (p *printer) timeline(timeline *result.Timeline) {
	var text strings.Builder
	_ = WriteTimeline(&text, timeline, p.Options) // a Builder takes everything
	label := "timeline"
	for line := range strings.Lines(text.String()) {
		p.row(label, strings.TrimSuffix(line, "\n"))
		label = ""
	}
}

const (
	barCells   = 12
	livesShown = 8
	// jitterMS is how far two readings of one deadline may lie apart.
	jitterMS = 25
)

// Event prints the next event. A look at the keys that finds no news prints nothing.
func (t *TimelineWriter) Event(e result.Event) error {
	var text strings.Builder
	p := &printer{w: &text, Options: t.opts}
	stamp := fmt.Sprintf("%7.2f s  ", float64(e.AtMS)/1000)
	indent := strings.Repeat(" ", len(stamp))
	if e.Story != "" {
		stamp += "[" + oneLine(e.Story) + "] "
	}
	emit := func(parts ...string) {
		p.line(p.paint(dim, stamp), strings.Join(parts, ""))
		stamp = indent
	}
	if e.Note != "" {
		emit(p.paint(cyan, "# "+oneLine(head(e.Note, remarkColumns))))
	}
	if e.Command != "" {
		emit(oneLine(head(e.Command, lineColumns)))
	}
	news := t.news(p, e)
	for i, line := range news {
		if i == livesShown {
			emit("  ", p.paint(dim, ellipsis+" "+count(len(news)-i, "more key")))
			break
		}
		emit("  ", line)
	}
	t.last = e
	_, err := io.WriteString(t.w, text.String())
	return err
}

func (t *TimelineWriter) news(p *printer, e result.Event) (lines []string) {
	before := make(map[lifeID]int64, len(t.last.Lives))
	for _, life := range t.last.Lives {
		before[idOf(life)] = life.RemainingMS
	}
	for _, life := range e.Lives {
		id := idOf(life)
		was, existed := before[id]
		delete(before, id)
		t.longest[id] = max(t.longest[id], life.RemainingMS)
		if !existed || e.Note != "" || deadlineMoved(was, life.RemainingMS, e.AtMS-t.last.AtMS) {
			lines = append(lines, t.gauge(p, life))
		}
	}
	for _, life := range t.last.Lives {
		if _, gone := before[idOf(life)]; gone {
			lines = append(lines, p.paint(dim, strings.Repeat("░", barCells))+" "+idOf(life).String()+" "+p.paint(yellow, "gone"))
		}
	}
	return lines
}

func deadlineMoved(wasMS, nowMS, elapsedMS int64) bool {
	if wasMS == result.NoExpiry || nowMS == result.NoExpiry {
		return wasMS != nowMS
	}
	drift := nowMS - (wasMS - elapsedMS)
	return max(drift, -drift) > jitterMS
}

func (t *TimelineWriter) gauge(p *printer, life result.Life) string {
	filled := barCells
	if life.RemainingMS != result.NoExpiry {
		filled = int(0.5 + barCells*float64(max(0, life.RemainingMS))/float64(max(1, t.longest[idOf(life)])))
	}
	return p.paint(green, strings.Repeat("█", filled)) + p.paint(dim, strings.Repeat("░", barCells-filled)) +
		" " + idOf(life).String() + " " + p.paint(dim, Lifetime(life.RemainingMS))
}

// Lifetime puts a [result.Life]'s RemainingMS into words, such as "1.5 s left".
func Lifetime(remainingMS int64) string {
	if remainingMS == result.NoExpiry {
		return "no expiry"
	}
	return span(remainingMS) + " left"
}

// span writes milliseconds in the largest unit that keeps them readable.
func span(ms int64) string {
	value, unit := float64(ms), "ms"
	switch {
	case ms >= 72*3_600_000:
		value, unit = value/86_400_000, "days"
	case ms >= 3_600_000:
		value, unit = value/3_600_000, "h"
	case ms >= 120_000:
		value, unit = value/60_000, "min"
	case ms >= 1000:
		value, unit = value/1000, "s"
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", value), ".0") + " " + unit
}
