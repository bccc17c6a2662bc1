package probe

import (
	"regexp"
	"slices"
	"strings"
)

// layout is where an app keeps its sessions, as two logins showed it.
type layout struct {
	shapes []shape
	// shared holds the targets that both logins met, such as counters and indexes.
	shared map[target]bool
	// cookies names those without which a browser is signed out.
	cookies []string
}

// A shape is how the app names one key, or one field, of every session.
type shape struct {
	db int
	// hash is the key that holds such fields, or "" for keys.
	hash string
	// The id stands between prefix and suffix, and has that many colons of its own.
	prefix, suffix string
	colons         int
	// fixed is true if every login uses the one name, which is then the prefix.
	fixed bool
}

func (s shape) idOf(t target) (id string, ok bool) {
	if t.db != s.db || (t.field != "") != (s.hash != "") || s.hash != "" && s.hash != t.key {
		return "", false
	}
	if s.fixed {
		return s.prefix, t.name() == s.prefix
	}
	id, starts := strings.CutPrefix(t.name(), s.prefix)
	id, ends := strings.CutSuffix(id, s.suffix)
	return id, starts && ends && id != "" && strings.Count(id, ":") == s.colons
}

// The parts of a name that surround an id. Two ids may start or end alike by chance.
var (
	namePrefix = regexp.MustCompile(`^.*(?:[:|{#]|[A-Za-z]{3}[_./-])`)
	nameSuffix = regexp.MustCompile(`[:|}#].*$`)
)

// shapeOf compares a target of one login with the most similar of another's.
func shapeOf(t target, others []target) shape {
	s, name := shape{db: t.db, fixed: slices.Contains(others, t)}, t.name()
	if t.field != "" {
		s.hash = t.key
	}
	if s.fixed {
		s.prefix = name
		return s
	}
	for _, other := range others {
		start, end, twin := 0, 0, other.name()
		for start < min(len(name), len(twin)) && name[start] == twin[start] {
			start++
		}
		for start+end < min(len(name), len(twin)) && name[len(name)-1-end] == twin[len(twin)-1-end] {
			end++
		}
		prefix, suffix := namePrefix.FindString(name[:start]), nameSuffix.FindString(name[len(name)-end:])
		if (other.field == "") == (t.field == "") && len(prefix+suffix) > len(s.prefix+s.suffix) {
			s.prefix, s.suffix = prefix, suffix
		}
	}
	s.colons = strings.Count(name[len(s.prefix):len(name)-len(s.suffix)], ":")
	return s
}

// holders returns the targets that keep some browser signed in, and the ids in their names.
func (l *layout) holders(v view) (targets []target, ids []string) {
	for _, t := range v.targets() {
		for _, s := range l.shapes {
			if id, ok := s.idOf(t); ok && (s.fixed || !l.shared[t]) {
				targets, ids = append(targets, t), append(ids, id)
				break
			}
		}
	}
	return targets, ids
}

// shortestTelling is the length from which an id is not in a name by chance.
const shortestTelling = 8

// parts returns the holders, and the other keys that are named after their sessions.
func (l *layout) parts(v view) []target {
	targets, ids := l.holders(v)
	for _, key := range wholeKeys(v) {
		if !slices.Contains(targets, key) && slices.ContainsFunc(ids, func(id string) bool { return len(id) >= shortestTelling && strings.Contains(key.key, id) }) {
			targets = append(targets, key)
		}
	}
	return targets
}
