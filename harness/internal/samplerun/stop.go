package samplerun

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/program"
	"github.com/rehearse/rehearse/harness/internal/proxy"
	"github.com/rehearse/rehearse/harness/internal/sample"
	"github.com/rehearse/rehearse/harness/result"
)

// A stop is where and why a run, or one of a file's examples, ended early.
type stop struct {
	result.Check
	// place is 0 if it is not known.
	place int
	// stated is true if the page says that the code ends so.
	stated bool
}

func (r *reading) stops() (stops []stop) {
	for at, record := range r.records {
		if record.Kind == sample.Crash {
			stops = append(stops, r.stopAt(cmp.Or(record.Places...), record.Text, at))
		}
	}
	end := len(r.records)
	switch {
	case r.stopped == nil:
	case errors.Is(r.stopped, program.ErrDidNotEnd), errors.Is(r.stopped, errFlood):
		s := r.stopAt(0, "", end)
		if s.Status == result.Fail {
			s.Excuse(result.Excuse{Category: result.Broken, Reason: "the sample was stopped: " + r.stopped.Error()})
			s.Hint = "a comment such as \"@timeout 2m\" gives it longer"
		}
		stops = append(stops, s)
	case end > 0 && r.records[end-1].Kind == sample.Err && stops == nil: // as after log.Fatal
		stops = append(stops, r.stopAt(cmp.Or(r.records[end-1].Places...), r.records[end-1].Text, end-1))
	case stops == nil:
		stops = append(stops, r.stopAt(sample.PlaceIn(r.complaint), cmp.Or(gist(r.complaint), r.stopped.Error()), end))
	}
	return stops
}

var (
	stackFrame  = compiled(`^\s+at |^Node\.js v|^# |^exit status |^\s*$`)
	namedSample = compiled(`^\S*(?:rehearse_sample\.go|main\.\w+):\d+:(?:\d+:)? `)
	errorLine   = compiled(`^\w*Error\b`)
)

// gist is the part of a runner's complaint that says what is wrong.
func gist(complaint string) string {
	const mostShown = 6
	lines := slices.DeleteFunc(strings.Split(complaint, "\n"), stackFrame().MatchString)
	if at := slices.IndexFunc(lines, errorLine().MatchString); at >= 0 {
		lines = lines[at : at+1]
	}
	for i, line := range lines {
		lines[i] = namedSample().ReplaceAllString(line, "")
	}
	return program.EndOf(strings.Join(lines[:min(len(lines), mostShown)], "\n"))
}

func (r *reading) stopAt(place int, text string, record int) stop {
	if place > len(r.Lines) {
		place = 0
	}
	s := stop{place: place}
	s.Check = result.Check{
		File: r.File, Line: r.LineAt(place), Title: r.TitleAt(place), Status: result.Fail, Varies: true,
		Reason: "the sample crashes", Got: strings.TrimSpace(text),
	}
	for i, f := range r.findings {
		s.stated = s.stated || r.Claims[i].Raises && f.outcome == holds && f.shown.first == record
	}
	why, hint := r.excuseIn(text + "\n" + r.complaint)
	if why.Reason == "" {
		why = r.excuseFor(shown{first: record, last: record})
	}
	if s.Hint = hint; why.Reason != "" {
		s.Excuse(why)
	}
	return s
}

var (
	unreachable = compiled(`ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|Error -?\d+ connecting to|dial (?:tcp|udp|unix)|Name or service not known|` +
		`Temporary failure in name resolution|Network is unreachable|Connection refused|MaxRetriesPerRequestError|Redis Cluster cannot be connected|No master found|Failed to refresh slots`)
	noSuchMethod = compiled(`has no attribute '([a-z]+)\w*'|\.(\w+) is not a function|has no field or method (\w+)`)
)

// excuseIn reads an error for a cause that lies in this machine, and not in the page.
func (r *reading) excuseIn(text string) (why result.Excuse, hint string) {
	if missing := program.Missing(text); missing != "" {
		why, _ = program.Excuse(fmt.Errorf("%w: %s", program.ErrMissing, missing))
		return why, "install it where the runner finds it from the page's folder"
	}
	if _, reason, refused := strings.Cut(text, proxy.Refused); refused {
		reason, _, _ = strings.Cut(reason, "\n")
		return result.Excuse{Category: result.Unsafe, Reason: reason}, ""
	}
	if unreachable().MatchString(text) {
		return result.Excuse{Category: result.Topology, Reason: "the sample needs a server other than the one on localhost:6379", Needs: "another server"}, ""
	}
	// A client may lag behind the newest commands. It will not lack an old one.
	const recent = "8.0"
	if found := noSuchMethod().FindStringSubmatch(text); found != nil {
		if c := command.Lookup([]string{cmp.Or(found[1:]...)}); command.Older(recent, c.Since) {
			return result.Excuse{Category: result.Program, Reason: fmt.Sprintf("the installed client has no %s, which came with Redis %s", c.Name, c.Since)}, "install a newer one"
		}
	}
	return result.Excuse{}, ""
}

// lastComplaint is the first line of what the sample last said on stderr.
func (r *reading) lastComplaint() string {
	for _, record := range slices.Backward(r.records) {
		if line, _, _ := strings.Cut(strings.TrimSpace(record.Text), "\n"); record.Kind == sample.Err && line != "" {
			return "it complains: " + line
		}
	}
	return ""
}
