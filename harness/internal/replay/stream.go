package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// StreamID is the id of a stream entry. The zero value is none.
type StreamID struct{ MS, Sequence uint64 }

// ParseStreamID reads an id as Redis prints it.
func ParseStreamID(text string) (StreamID, bool) {
	ms, sequence, _ := strings.Cut(text, "-")
	var id StreamID
	var errMS, errSequence error
	id.MS, errMS = strconv.ParseUint(ms, 10, 64)
	id.Sequence, errSequence = strconv.ParseUint(sequence, 10, 64)
	padded := len(ms) > 1 && ms[0] == '0' || len(sequence) > 1 && sequence[0] == '0'
	return id, errMS == nil && errSequence == nil && !padded && id != StreamID{}
}

func (id StreamID) String() string { return fmt.Sprintf("%d-%d", id.MS, id.Sequence) }

func (id StreamID) compare(other StreamID) int {
	return cmp.Or(cmp.Compare(id.MS, other.MS), cmp.Compare(id.Sequence, other.Sequence))
}

// streamIDs follows the ids in one server's streams.
type streamIDs struct {
	// last is the latest id that we chose for each stream.
	last map[string]chosenID
	// Where an id could not be steered, the page's id is another name for the real one.
	toActual, toDocumented map[string]string
}

type chosenID struct {
	StreamID
	// guessed ids are not on the page, and free ones were left to the server.
	guessed, free bool
}

func (s *streamIDs) note(key string, id chosenID) {
	if s.last == nil {
		s.last = map[string]chosenID{}
	}
	s.last[key] = id
}

func (s *streamIDs) forgetDeleted(c *command.Command, args []string) {
	switch {
	case len(s.last) == 0:
	case c.Name == "FLUSHALL", c.Name == "FLUSHDB":
		clear(s.last)
	case c.Name == "DEL", c.Name == "UNLINK", c.Name == "XSETID", c.Name == "RENAME":
		for _, key := range c.Keys(args) {
			delete(s.last, key)
		}
	}
}

// alias makes the page's id stand for the real one, unless either is taken.
func (s *streamIDs) alias(documented, actual string) {
	if s.toActual == nil {
		s.toActual, s.toDocumented = map[string]string{}, map[string]string{}
	}
	if s.toActual[documented] == "" && s.toDocumented[actual] == "" {
		s.toActual[documented], s.toDocumented[actual] = actual, documented
	}
}

func (s *streamIDs) rename(v *reply.Value) {
	if documented, ok := s.toDocumented[v.Text]; ok {
		v.Text = documented
	}
	for i := range v.Items {
		s.rename(&v.Items[i])
	}
}

// planEntry adds an entry under the id that the page shows for it.
func (p *player) planEntry(c *conn, i int, want *reply.Value, args []string) (plan, error) {
	star, key := p.steps[i].Command.GeneratedID(args), args[1]
	last, call := p.ids.last[key], Call{Step: i}
	if star == 0 {
		delete(p.ids.last, key) // the server will be asked, if it matters
		c.queue(args...)
		return plan{call: call, count: 1}, nil
	}
	var id StreamID
	documented := false
	if want != nil && want.IsText() {
		id, documented = ParseStreamID(firstWord(want.Text))
	}
	idempotent := command.IndexOf(args[:star], 2, "IDMP") > 0 || command.IndexOf(args[:star], 2, "IDMPAUTO") > 0
	if idempotent || last.free { // Redis insists on choosing, or already has
		return p.planAlias(c, call, id, documented, args), nil
	}
	// Our own record of the stream will do while ids rise as expected.
	if unknown := (last.StreamID == StreamID{}); !c.inMulti && (unknown || documented && id.compare(last.StreamID) <= 0) {
		top, err := p.topID(c, i, key)
		if err != nil {
			return plan{}, err
		}
		if documented && top != last.StreamID && id.compare(top) <= 0 && time.Since(top.time()).Abs() < time.Hour { // a script added that entry
			return p.planAlias(c, call, id, true, args), nil
		}
		last.StreamID = top
	} else if unknown {
		last.guessed = true
	}
	if call.Guessed = !documented; documented {
		id, call.Unsteerable = nearestGenerable(id, last)
	} else {
		id = p.guessID(key, last.StreamID, args[star+1:])
	}
	if id == (StreamID{}) {
		return p.planAlias(c, call, id, false, args), nil
	}
	if documented && call.Unsteerable == "" {
		p.seen[i].details().Steered = "the entry was added under the documented id"
	}
	p.ids.note(key, chosenID{StreamID: id, guessed: call.Guessed})
	c.queue(slices.Concat(args[:star], []string{id.String()}, args[star+1:])...)
	return plan{call: call, count: 1, gather: func(replies []reply.Value, _ *Call) reply.Value { return replies[0] }}, nil
}

func (id StreamID) time() time.Time { return time.UnixMilli(int64(min(id.MS, 1<<50))) }

// nearestGenerable returns id if Redis could have generated it after last. If
// not, it says why, and returns an id under which later steps still find an entry.
func nearestGenerable(id StreamID, last chosenID) (nearest StreamID, why string) {
	switch {
	case id == StreamID{last.MS, last.Sequence + 1}:
		return id, ""
	case id.compare(last.StreamID) <= 0:
		return StreamID{MS: last.MS + 1}, "ids only grow, and the stream already has one at least that high"
	case time.Until(id.time()) > 24*time.Hour:
		return StreamID{}, "a generated id starts with the time in milliseconds, and this one is in the future"
	case id.Sequence == 0 || last.guessed:
		return id, ""
	}
	if nearest = (StreamID{MS: id.MS}); id.MS == last.MS {
		nearest.Sequence = last.Sequence + 1
	}
	return nearest, "a generated id ends in -0, unless it counts on from one of the same millisecond"
}

func firstWord(text string) string {
	word, _, _ := strings.Cut(text, " ")
	return word
}

func (p *player) planAlias(c *conn, call Call, id StreamID, documented bool, args []string) plan {
	p.ids.note(args[1], chosenID{free: true})
	c.queue(args...)
	call.Guessed = !documented
	if documented {
		p.ids.alias("", "") // from here on, steps wait for each other's ids
		p.seen[call.Step].details().Steered = "the documented id stands for the one that the server chose"
	}
	return plan{call: call, count: 1, gather: func(replies []reply.Value, _ *Call) reply.Value {
		if documented && replies[0].Kind == reply.Bulk {
			p.ids.alias(id.String(), replies[0].Text)
		}
		return replies[0]
	}}
}

// topID asks for the highest id that a stream has had.
func (p *player) topID(c *conn, i int, key string) (StreamID, error) {
	if err := p.barrier(i); err != nil {
		return StreamID{}, err
	}
	info, err := c.askOne("XINFO", "STREAM", key)
	at := slices.IndexFunc(info.Items, func(v reply.Value) bool { return v.Text == "last-generated-id" })
	if at < 0 || at+1 == len(info.Items) {
		return StreamID{}, err
	}
	top, _ := ParseStreamID(info.Items[at+1].Text)
	return top, err
}

// streamIndex holds the ids that a page shows for each stream.
type streamIndex struct {
	// ids are sorted.
	ids map[string][]StreamID
	// entries are the ids shown with each set of fields, and given by no XADD.
	entries map[[2]string][]StreamID
}

// guessID chooses an id for an XADD whose reply the page leaves out: the one
// that it later shows with those fields, else one below the next that it shows.
func (p *player) guessID(key string, last StreamID, fields []string) StreamID {
	if p.streams.entries == nil {
		p.indexStreams()
	}
	above := func(ids []StreamID) StreamID {
		at, found := slices.BinarySearchFunc(ids, last, StreamID.compare)
		if found {
			at++
		}
		if at < len(ids) {
			return ids[at]
		}
		return StreamID{}
	}
	if id := above(p.streams.entries[[2]string{key, strings.Join(fields, "\x00")}]); id != (StreamID{}) {
		return id
	}
	switch next := above(p.streams.ids[key]); {
	case next.MS <= 1:
		return StreamID{}
	case last != StreamID{}:
		return StreamID{last.MS, last.Sequence + 1}
	default:
		return StreamID{MS: next.MS - 1}
	}
}

func (p *player) indexStreams() {
	index := streamIndex{ids: map[string][]StreamID{}, entries: map[[2]string][]StreamID{}}
	given := map[string]bool{}
	for _, step := range p.steps {
		if step.Command.Group != "stream" {
			continue
		}
		all := reply.List(step.Want...)
		for _, key := range step.Command.Keys(step.Args) {
			for v := range all.Walk() {
				if id, ok := ParseStreamID(v.Text); ok {
					index.ids[key], given[v.Text] = append(index.ids[key], id), given[v.Text] || step.Command.Name == "XADD"
				}
				if len(v.Items) != 2 || !v.Items[1].IsAggregate() || given[v.Items[0].Text] {
					continue
				}
				if id, ok := ParseStreamID(v.Items[0].Text); ok {
					entry := [2]string{key, strings.ReplaceAll(reply.Format(reply.Raw, v.Items[1]), "\n", "\x00")}
					index.entries[entry] = append(index.entries[entry], id)
				}
			}
		}
	}
	for key, ids := range index.ids {
		index.ids[key] = slices.Compact(slices.SortedFunc(slices.Values(ids), StreamID.compare))
	}
	for entry, ids := range index.entries {
		index.entries[entry] = slices.Compact(slices.SortedFunc(slices.Values(ids), StreamID.compare))
	}
	p.streams = index
}
