// Package outside works out what must have happened off the page for a reply to
// be true: data that was there before, or what another client did. It only
// proposes commands. A replay with them decides whether they explain the page.
package outside

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/rule"
)

// Sketch is a guess at what a key held before the page began.
type Sketch struct {
	// kind is the key's type as TYPE gives it, or "" while nothing tells.
	kind string
	// text is a string's value, or "" if the page has not revealed it.
	text string
	// elements are in order for a list. Those that only make up a count have a filler's name.
	elements []element
	// growAt is where a list takes more elements.
	growAt  int
	fillers int
	ttlMS   int64
	groups  []group
	// whole is true once a reply has shown all that the key holds, and ranked all its members in order.
	whole, ranked bool
	// oldest is true if a stream's known entries are its first.
	oldest bool
}

// element is an item, a member with its score, a field with its value, or an entry with its fields.
type element struct {
	name   string
	values []string
}

// group is a consumer group, with how many entries it has been given.
type group struct {
	name      string
	delivered int
}

// MostElements bounds a sketch, since its commands are meant to be pasted.
const MostElements = 200

const fillerPrefix = "any-"

func isFiller(text string) bool { return strings.HasPrefix(text, fillerPrefix) }

// Clone returns a copy that can be refined on its own. That of nil is empty.
func (s *Sketch) Clone() *Sketch {
	if s == nil {
		return &Sketch{}
	}
	c := *s
	c.elements, c.groups = slices.Clone(s.elements), slices.Clone(s.groups)
	return &c
}

// Whole reports whether the page has shown all that the key holds.
func (s *Sketch) Whole() bool { return s != nil && s.whole }

// Commands returns the commands that make a key as sketched.
func (s *Sketch) Commands(key string) (commands [][]string) {
	if len(s.elements) == 0 && s.kind != "" && s.kind != "string" && s.kind != seriesKind && s.groups == nil {
		s = s.Clone()
		s.grow(1)
	}
	write := []string{map[string]string{"hash": "HSET", "list": "RPUSH", "set": "SADD", "zset": "ZADD"}[s.kind], key}
	switch s.kind {
	case "", "string":
		commands = [][]string{{"SET", key, cmp.Or(s.text, "0")}}
	case "stream":
		commands = s.streamCommands(key)
	case jsonKind, seriesKind, bloomKind, cuckooKind:
		commands = s.moduleCommands(key)
	default:
		for _, e := range s.elements {
			if s.kind == "zset" {
				write = append(write, e.values[0], e.name)
			} else {
				write = append(append(write, e.name), e.values...)
			}
		}
		commands = [][]string{write}
	}
	switch {
	case s.ttlMS%1000 != 0:
		commands = append(commands, []string{"PEXPIRE", key, strconv.FormatInt(s.ttlMS, 10)})
	case s.ttlMS > 0:
		commands = append(commands, []string{"EXPIRE", key, strconv.FormatInt(s.ttlMS/1000, 10)})
	}
	return commands
}

func (s *Sketch) streamCommands(key string) (commands [][]string) {
	type entry struct {
		id     rule.StreamID
		fields []string
	}
	var entries []entry
	filler := rule.StreamID{MS: 1}
	for _, e := range s.elements {
		if id, known := rule.ParseStreamID(e.name); known && s.oldest && id.Compare(filler) > 0 {
			filler = id
		}
	}
	for _, e := range s.elements {
		id, known := rule.ParseStreamID(e.name)
		if !known {
			filler.Sequence++
			id = filler
		}
		entries = append(entries, entry{id, e.values})
	}
	slices.SortFunc(entries, func(a, b entry) int { return a.id.Compare(b.id) })
	for _, e := range entries {
		commands = append(commands, append([]string{"XADD", key, e.id.String()}, e.fields...))
	}
	for _, g := range s.groups {
		if commands = append(commands, []string{"XGROUP", "CREATE", key, g.name, "0", "MKSTREAM"}); g.delivered > 0 {
			commands = append(commands, []string{"XREADGROUP", "GROUP", g.name, "someone", "COUNT", strconv.Itoa(g.delivered), "STREAMS", key, ">"})
		}
	}
	return commands
}

// become gives the sketch a type, unless it has another.
func (s *Sketch) become(kind string) bool {
	s.kind = cmp.Or(s.kind, kind)
	return s.kind == kind
}

// grow adds elements that only make up a count.
func (s *Sketch) grow(count int64) bool {
	if count <= 0 || int64(len(s.elements))+count > MostElements {
		return false
	}
	for range count {
		s.fillers++
		filler := element{name: fillerPrefix + strconv.Itoa(s.fillers)}
		filler.values = map[string][]string{"hash": {"0"}, "zset": {"-inf"}, "stream": {"any", "0"}}[s.kind]
		if s.kind == "list" {
			s.elements = slices.Insert(s.elements, s.growAt, filler)
		} else {
			s.elements = append(s.elements, filler)
		}
	}
	return true
}

// put gives the sketch an element, in place of a filler if it has one. With no
// values, an element that is there keeps its own.
func (s *Sketch) put(name string, values ...string) {
	at := slices.IndexFunc(s.elements, func(e element) bool { return e.name == name })
	if at >= 0 && values == nil {
		return
	}
	if at < 0 {
		at = slices.IndexFunc(s.elements, func(e element) bool { return isFiller(e.name) })
	}
	if at < 0 {
		at, s.elements = len(s.elements), append(s.elements, element{})
	}
	if values == nil {
		values = map[string][]string{"hash": {"0"}, "zset": {strconv.Itoa(at + 1)}, "stream": {"any", "0"}}[s.kind]
	}
	s.elements[at] = element{name, values}
}

func (s *Sketch) has(name string) bool {
	return slices.ContainsFunc(s.elements, func(e element) bool { return e.name == name })
}

func (s *Sketch) valueOf(name string) string {
	for _, e := range s.elements {
		if e.name == name && e.values != nil {
			return e.values[0]
		}
	}
	return ""
}

func (s *Sketch) group(name string) *group {
	at := slices.IndexFunc(s.groups, func(g group) bool { return g.name == name })
	if at < 0 {
		at, s.groups = len(s.groups), append(s.groups, group{name: name})
	}
	return &s.groups[at]
}
