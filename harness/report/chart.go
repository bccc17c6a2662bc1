package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/harness/result"
)

// The chart's measures, in pixels. Its width is whatever the page gives it.
const (
	commandsHeight = 44
	laneLabel      = 22
	lanePlot       = 42
	laneHeight     = laneLabel + lanePlot + 6
	axisHeight     = 38
	eventsListed   = 400
	// A label's width is estimated for a chart of this many characters across.
	chartCharacters = 64
)

type chart struct {
	markup
	events []result.Event
	endMS  int64
	bottom int
}

func (m markup) chart(timeline *result.Timeline) {
	if timeline == nil || len(timeline.Events) == 0 {
		return
	}
	endMS := max(1, timeline.Events[len(timeline.Events)-1].AtMS)
	bands, omitted := arrange(lanesOf(timeline.Events), endMS)
	c := chart{m, timeline.Events, endMS, commandsHeight + len(bands)*laneHeight}
	m.put(`<figure class="chart"><svg width="100%" height="$" role="img" aria-label="Remaining life of the keys over $">`,
		itoa(c.bottom+axisHeight), span(c.endMS))
	c.axis()
	for i, b := range bands {
		c.band(b, i)
	}
	c.commands()
	m.raw(`</svg><figcaption>Height is the time left to live; each lane has its own scale.`)
	if timeline.Scale != "" {
		m.put(" Time scale: $.", timeline.Scale)
	}
	if omitted > 0 {
		m.put(" Not drawn: $.", count(omitted, "more key"))
	}
	m.raw("</figcaption></figure>")
}

func (c chart) percent(ms int64) float64 { return 100 * float64(ms) / float64(c.endMS) }

func (c chart) x(ms int64) string { return strconv.FormatFloat(c.percent(ms), 'f', 2, 64) + "%" }

// anchor keeps a label at the given place inside the chart.
func anchor(percent float64) string {
	switch {
	case percent < 8:
		return "start"
	case percent > 92:
		return "end"
	}
	return "middle"
}

func (c chart) axis() {
	magnitude := math.Pow(10, math.Floor(math.Log10(max(1, float64(c.endMS)/5))))
	step := int64(magnitude)
	for _, factor := range []int64{2, 5, 10} {
		if c.endMS/step > 5 {
			step = int64(magnitude) * factor
		}
	}
	for at := int64(0); at <= c.endMS; at += step {
		c.put(`<line class="grid" x1="$" x2="$" y1="$" y2="$"/><text class="tick" x="$" y="$" text-anchor="$">$</text>`,
			c.x(at), c.x(at), itoa(c.bottom-6), itoa(c.bottom), c.x(at), itoa(c.bottom+13), anchor(c.percent(at)), span(at))
	}
	free, last := 0.0, ""
	for _, e := range c.events {
		if e.Story != "" && e.Story != last && (e.Note != "" || e.Command != "") && c.label("story", e.AtMS, c.bottom+30, e.Story, &free) {
			last = e.Story
		}
	}
}

// label writes text at a moment, unless the row is taken up to there.
func (c chart) label(class string, ms int64, y int, text string, free *float64) bool {
	text = head(text, 24)
	start, width := c.percent(ms), float64(columns(text)+1)*100/chartCharacters
	side := "start"
	if start+width > 100 {
		start, side = start-width, "end"
	}
	if start < *free {
		return false
	}
	*free = start + width
	c.put(`<text class="$" x="$" y="$" text-anchor="$">$</text>`, class, c.x(ms), itoa(y), side, text)
	return true
}

// commands marks each burst of commands with one line, and names it where
// there is room. Its tooltip has the commands in full.
func (c chart) commands() {
	var free [2]float64
	for _, burst := range bursts(c.events, c.endMS/150) {
		at := burst[0].AtMS
		var full []string
		for _, e := range burst[:min(len(burst), 12)] {
			full = append(full, head(e.Command, lineColumns))
		}
		c.put(`<g class="command"><title>$</title><line x1="$" x2="$" y1="34" y2="$"/><circle cx="$" cy="36" r="3.5"/>`,
			span(at)+"\n"+strings.Join(full, "\n"), c.x(at), c.x(at), itoa(c.bottom-6), c.x(at))
		_ = c.label("name", at, 27, burstName(burst), &free[0]) || c.label("name", at, 12, burstName(burst), &free[1])
		c.raw("</g>")
	}
}

func bursts(events []result.Event, withinMS int64) (list [][]result.Event) {
	for _, e := range events {
		if e.Command == "" {
			continue
		}
		if last := len(list) - 1; last >= 0 && e.AtMS-list[last][0].AtMS <= withinMS {
			list[last] = append(list[last], e)
		} else {
			list = append(list, []result.Event{e})
		}
	}
	return list
}

// burstName prefers a command that sets a lifetime, since that shapes the
// chart. One event may hold a whole transaction, joined by semicolons.
func burstName(burst []result.Event) string {
	best, others := "", -1
	for _, e := range burst {
		for command := range strings.SplitSeq(e.Command, "; ") {
			name, _, _ := strings.Cut(strings.ToUpper(command), " ")
			if others++; best == "" || best == "MULTI" || best == "WATCH" || strings.HasSuffix(name, "EXPIRE") {
				best = name
			}
		}
	}
	if others > 0 {
		best += " …" // not a count, which would read as an argument
	}
	return best
}

func (c chart) band(b *band, row int) {
	l := b.lanes[0]
	top := commandsHeight + row*laneHeight
	scale := "no expiry"
	if l.longestMS > 0 {
		scale = "up to " + span(l.longestMS)
	}
	c.put(`<g class="lane hue$"><text class="key" x="4" y="$">$<tspan class="tick" dx="8">$</tspan></text>`,
		itoa(b.family%5), itoa(top+laneLabel-7), b.label(), scale)
	c.put(`<svg y="$" height="$" width="100%" viewBox="0 0 1000 100" preserveAspectRatio="none"><path class="grid" d="M0 100H1000"/>`,
		itoa(top+laneLabel), itoa(lanePlot))
	for _, s := range l.stretches {
		class, path := "life", ""
		for _, p := range s.points {
			height := 100.0
			if p.leftMS == result.NoExpiry {
				class = "life forever"
			} else {
				height = 100 * float64(p.leftMS) / float64(max(1, l.longestMS))
			}
			path += fmt.Sprintf("L%.1f %.1f", 10*c.percent(p.atMS), 100-height)
		}
		start, end := 10*c.percent(s.points[0].atMS), 10*c.percent(s.last().atMS)
		c.put(`<path class="area $" d="$"/><path class="$" d="$"/>`,
			class, fmt.Sprintf("M%.1f 100%sL%.1f 100Z", start, path, end), class, "M"+path[1:])
	}
	c.raw("</svg>")
	free := 0.0
	for _, s := range l.stretches {
		if s.ending != "" {
			c.put(`<circle class="end $" cx="$" cy="$" r="4"/>`, s.ending, c.x(s.last().atMS), itoa(top+laneLabel+lanePlot))
			c.label("ending "+s.ending, s.last().atMS, top+laneLabel+lanePlot-9, "\u00a0"+s.ending, &free)
		}
	}
	c.raw("</g>")
}

func (m markup) events(timeline *result.Timeline) {
	if timeline == nil {
		return
	}
	m.raw(`<table class="events">`)
	listed := 0
	for _, e := range timeline.Events {
		if e.Command == "" && e.Note == "" {
			continue
		}
		if listed++; listed <= eventsListed {
			m.put(`<tr><td>$</td><td>$</td><td><em>$</em> <code>$</code></td></tr>`,
				fmt.Sprintf("%.2f s", float64(e.AtMS)/1000), e.Story, e.Note, head(e.Command, titleColumns))
		}
	}
	if listed > eventsListed {
		m.put(`<tr><td colspan="3">and $</td></tr>`, count(listed-eventsListed, "more event"))
	}
	m.raw("</table>")
}
