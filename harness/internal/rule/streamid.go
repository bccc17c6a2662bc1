package rule

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/transcript"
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

// Compare orders two ids.
func (id StreamID) Compare(other StreamID) int {
	return cmp.Or(cmp.Compare(id.MS, other.MS), cmp.Compare(id.Sequence, other.Sequence))
}

func (id StreamID) time() time.Time { return time.UnixMilli(int64(min(id.MS, 1<<50))) }

// nearestGenerable returns id if Redis could have generated it after last. If
// not, it says why, and returns an id under which later steps still find an entry.
func nearestGenerable(id StreamID, last chosenID) (nearest StreamID, why ungenerable) {
	switch {
	case id == StreamID{last.MS, last.Sequence + 1}:
		return id, ""
	case id.Compare(last.StreamID) <= 0:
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

// shownIDs holds the ids that a page shows for each stream, sorted.
type shownIDs struct {
	all map[string][]StreamID
	// byEntry has those shown with each set of fields, and given by no XADD.
	byEntry map[[2]string][]StreamID
}

func indexIDs(steps []transcript.Step) *shownIDs {
	index := &shownIDs{all: map[string][]StreamID{}, byEntry: map[[2]string][]StreamID{}}
	given := map[string]bool{}
	for _, step := range steps {
		if step.Command.Group != "stream" {
			continue
		}
		replies := reply.List(step.Want...)
		for _, key := range step.Command.Keys(step.Args) {
			for v := range replies.Walk() {
				if id, ok := ParseStreamID(v.Text); ok {
					index.all[key], given[v.Text] = append(index.all[key], id), given[v.Text] || step.Command.Name == "XADD"
				}
				if id, fields, ok := AsEntry(v); ok && !given[v.Items[0].Text] {
					entry := [2]string{key, strings.Join(fields, "\x00")}
					index.byEntry[entry] = append(index.byEntry[entry], id)
				}
			}
		}
	}
	for key, ids := range index.all {
		index.all[key] = slices.Compact(slices.SortedFunc(slices.Values(ids), StreamID.Compare))
	}
	for entry, ids := range index.byEntry {
		index.byEntry[entry] = slices.Compact(slices.SortedFunc(slices.Values(ids), StreamID.Compare))
	}
	return index
}

// AsEntry reads a documented value as an entry: an id and its fields.
func AsEntry(v *reply.Value) (id StreamID, fields []string, ok bool) {
	if len(v.Items) < 2 || !v.Items[1].IsAggregate() {
		return id, nil, false
	}
	id, ok = ParseStreamID(v.Items[0].Text)
	for _, item := range v.Items[1].Items {
		if item.Kind != reply.Elision {
			fields = append(fields, item.Text)
		}
	}
	return id, fields, ok
}

// guess chooses an id for an XADD whose reply the page leaves out: the one that
// it later shows with those fields, else one below the next that it shows.
func (s *shownIDs) guess(key string, last StreamID, fields []string) StreamID {
	above := func(ids []StreamID) StreamID {
		at, found := slices.BinarySearchFunc(ids, last, StreamID.Compare)
		if found {
			at++
		}
		if at < len(ids) {
			return ids[at]
		}
		return StreamID{}
	}
	if id := above(s.byEntry[[2]string{key, strings.Join(fields, "\x00")}]); id != (StreamID{}) {
		return id
	}
	switch next := above(s.all[key]); {
	case next.MS <= 1:
		return StreamID{}
	case last != StreamID{}:
		return StreamID{last.MS, last.Sequence + 1}
	default:
		return StreamID{MS: next.MS - 1}
	}
}
