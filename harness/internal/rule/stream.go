package rule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/state"
)

// streams is the rule for generated ids and idle times. An entry is added under
// the id that the page shows for it.
type streams struct {
	plain
	// last is the latest id that we chose for each stream.
	last map[state.Key]chosenID
	// Where an id could not be steered, the page's id is another name for the real one.
	toActual, toDocumented map[string]string
	shown                  *shownIDs
	// delivered is the step that first read from a consumer group.
	delivered int
}

type chosenID struct {
	StreamID
	// guessed ids are not on the page, and free ones were left to the server.
	guessed, free bool
}

// ungenerable is why Redis could not have generated the documented id.
type ungenerable string

func (s *streams) Fits(t *Trial, want *reply.Value, c *state.Call) bool {
	if why, _ := c.Evidence.(ungenerable); why != "" {
		return t.Reject(string(why))
	}
	return s.plain.Fits(t, want, c)
}

func (s *streams) Plan(t *Turn) (Plan, error) {
	star, key := t.Command.GeneratedID(t.Args), state.Key{DB: t.DB, Name: t.Args[1]}
	if star == 0 {
		delete(s.last, key) // the server will be asked, if it matters
		return Plan{}, nil
	}
	id, documented := documentedID(t.Want)
	last, err := s.lastID(t, key, id, documented)
	idempotent := command.IndexOf(t.Args[:star], 2, "IDMP") > 0 || command.IndexOf(t.Args[:star], 2, "IDMPAUTO") > 0
	if err != nil || idempotent || last.free { // Redis insists on choosing, or already has
		return s.planAlias(t, key, id, documented), err
	}
	var why ungenerable
	if documented {
		id, why = nearestGenerable(id, last)
	} else {
		if s.shown == nil {
			s.shown = indexIDs(t.Run.Steps)
		}
		id = s.shown.guess(key.Name, last.StreamID, t.Args[star+1:])
	}
	plan := Plan{Commands: [][]string{t.Args}, Guessed: !documented, Gather: func(replies []reply.Value) (reply.Value, any) { return replies[0], why }}
	s.choose(key, chosenID{StreamID: id, guessed: !documented, free: id == StreamID{}})
	if id != (StreamID{}) {
		plan.Commands[0] = slices.Concat(t.Args[:star], []string{id.String()}, t.Args[star+1:])
	}
	if documented && why == "" {
		t.note().Steered = "the entry was added under the documented id"
	}
	return plan, nil
}

func documentedID(want *reply.Value) (StreamID, bool) {
	if want == nil || !want.IsText() {
		return StreamID{}, false
	}
	word, _, _ := strings.Cut(want.Text, " ")
	return ParseStreamID(word)
}

func (s *streams) choose(key state.Key, id chosenID) {
	if s.last == nil {
		s.last = map[state.Key]chosenID{}
	}
	s.last[key] = id
}

// lastID returns the highest id that a stream has had. Our own record will do
// while the page's ids rise as expected; otherwise the server is asked.
func (s *streams) lastID(t *Turn, key state.Key, next StreamID, documented bool) (chosenID, error) {
	last := s.last[key]
	unknown := last.StreamID == StreamID{}
	if last.free || t.InMulti || !unknown && (!documented || next.Compare(last.StreamID) > 0) {
		last.guessed = last.guessed || unknown
		return last, nil
	}
	info, err := t.Ask([]string{"XINFO", "STREAM", key.Name})
	if err != nil {
		return last, err
	}
	var top StreamID
	fields := info[0].Items
	if at := slices.IndexFunc(fields, func(v reply.Value) bool { return v.Text == "last-generated-id" }); at >= 0 && at+1 < len(fields) {
		top, _ = ParseStreamID(fields[at+1].Text)
	}
	addedByScript := documented && top != last.StreamID && next.Compare(top) <= 0 && time.Since(top.time()).Abs() < time.Hour
	return chosenID{StreamID: top, guessed: last.guessed, free: addedByScript}, nil
}

// planAlias leaves the id to the server, and makes the page's stand for it.
func (s *streams) planAlias(t *Turn, key state.Key, id StreamID, documented bool) Plan {
	s.choose(key, chosenID{free: true})
	if documented && s.toActual == nil {
		s.toActual, s.toDocumented = map[string]string{}, map[string]string{}
	}
	if documented {
		t.note().Steered = "the documented id stands for the one that the server chose"
	}
	return Plan{Commands: [][]string{t.Args}, Guessed: !documented, Gather: func(replies []reply.Value) (reply.Value, any) {
		if actual := replies[0]; documented && actual.Kind == reply.Bulk && s.toActual[id.String()] == "" && s.toDocumented[actual.Text] == "" {
			s.toActual[id.String()], s.toDocumented[actual.Text] = actual.Text, id.String()
		}
		return replies[0], nil
	}}
}

// Rename gives the ids in a real reply the page's names for them.
func (s *Set) Rename(v reply.Value) reply.Value {
	if s.streams.toDocumented == nil {
		return v
	}
	if documented, ok := s.streams.toDocumented[v.Text]; ok {
		v.Text = documented
	}
	for i, item := range v.Items {
		v.Items[i] = s.Rename(item)
	}
	return v
}

func (s *streams) Before(t *Turn) error {
	if len(s.last) > 0 {
		s.forgetReplaced(t)
	}
	for _, r := range t.Runs {
		if r.Command.MinIdle == nil {
			continue
		}
		if r.Command.Name == "XREADGROUP" && s.delivered < 0 {
			s.delivered = t.At
		}
		if err := s.ageEntries(t, r); err != nil {
			return err
		}
	}
	return nil
}

func (*streams) After(*Turn) error { return nil }

// forgetReplaced drops our record of the streams that a command may start anew.
func (s *streams) forgetReplaced(t *Turn) {
	if t.Command.Name == "XSETID" && len(t.Args) > 1 {
		delete(s.last, state.Key{DB: t.DB, Name: t.Args[1]})
	}
	for _, effect := range t.Command.AppendEffects(nil, t.Args, nil) {
		switch effect.Op {
		case command.Replace, command.Move, command.Copy:
			delete(s.last, state.Key{DB: t.DB, Name: effect.Key})
			delete(s.last, state.Key{DB: t.DB, Name: effect.To})
		case command.FlushDB, command.FlushAll, command.Swap:
			clear(s.last)
		default:
		}
	}
}

// ageEntries makes the pending entries that the page shows claimed as idle as
// the command asks, if that much time can have passed.
func (s *streams) ageEntries(t *Turn, r Request) error {
	idle := r.Command.MinIdle(r.Args)
	if idle == 0 || s.delivered < 0 || r.Want == nil || !r.Command.Accepts(len(r.Args)) {
		return nil
	}
	m, err := t.State()
	if err != nil {
		return err
	}
	if _, most := m.Clock.Between(s.delivered, t.At); idle.Milliseconds() > most {
		return nil
	}
	group := r.Args[2] // in each of these commands
	for _, key := range r.Command.Keys(r.Args) {
		for _, id := range shownTexts(r.Want) {
			if _, ok := ParseStreamID(id); !ok {
				continue
			}
			pending, err := t.Aside([]string{"XPENDING", key, group, id, id, "1"})
			if err != nil {
				return err
			}
			if len(pending[0].Items) != 1 || len(pending[0].Items[0].Items) != 4 {
				continue
			}
			owner, deliveries := pending[0].Items[0].Items[1].Text, pending[0].Items[0].Items[3].Text
			t.note().Steered = fmt.Sprintf("the entries shown were made idle for %v", idle)
			if _, err := t.Aside([]string{"XCLAIM", key, group, owner, "0", id, "IDLE", strconv.FormatInt(idle.Milliseconds()+1, 10), "RETRYCOUNT", deliveries, "JUSTID"}); err != nil {
				return err
			}
		}
	}
	return nil
}
