package outside

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// Difference is a command whose documented reply is not the real one.
type Difference struct {
	Command   *command.Command
	Args      []string
	Want, Got *reply.Value
}

// Data lends out the sketch of a key for writing, or nil if it cannot have been there before.
type Data func(key string) *Sketch

// Reveal refines the sketches of a command's keys towards its documented reply.
// It is false if it knows no way to, and then a Possible reply is all that can be asked for.
func Reveal(d Difference, data Data) bool {
	keys := d.Command.Keys(d.Args)
	switch {
	case !d.Command.Accepts(len(d.Args)):
		return false
	case d.Command.Module != "":
		return revealModule(d, data)
	case len(keys) == 0:
		return revealKeyspace(d, data)
	case d.Want.Kind == reply.Error:
		s := data(keys[0])
		return s != nil && strings.HasPrefix(d.Want.Text, "WRONGTYPE") && (kindOf(d.Command) == "string" && s.become("list") || s.become("string"))
	case d.Command.Group == "generic":
		return revealKeys(d, keys, data)
	case d.Command.Name == "MGET":
		for i, v := range d.Want.Items[:min(len(keys), len(d.Want.Items))] {
			if v.IsText() {
				data(keys[i]).setText(v.Text)
			}
		}
		return true
	case d.Command.Name == "XREAD" || d.Command.Name == "XREADGROUP":
		return revealStreams(d, data)
	}
	learn, known := learners[d.Command.Name]
	if !known {
		return false
	}
	if d.Command.Name != "SINTER" { // of the rest, the first key alone can give the reply
		keys = keys[:1]
	}
	for _, key := range keys {
		if s := data(key); s != nil && s.become(kindOf(d.Command)) && !learn(s, d) {
			return false
		}
	}
	return true
}

func kindOf(c *command.Command) string {
	return cmp.Or(map[string]string{"sorted-set": "zset", "geo": "zset", "bitmap": "string", "hyperloglog": "string"}[c.Group], c.Group)
}

func (s *Sketch) setText(text string) {
	if s != nil && s.become("string") {
		s.text, s.whole = text, true
	}
}

// more is by how much the documented number exceeds the real one.
func (d Difference) more() int64 {
	shown, _ := d.Want.AsInt()
	actual, _ := d.Got.AsInt()
	return shown - actual
}

// texts returns the documented items, without dots.
func (d Difference) texts() (texts []string) {
	for _, v := range d.Want.Listed() {
		for _, item := range v.Listed() {
			if item.IsText() || item.Kind == reply.Double {
				texts = append(texts, item.Text)
			}
		}
	}
	return texts
}

func (d Difference) has(option string) bool { return command.IndexOf(d.Args, 2, option) > 0 }

// revealKeys covers the commands that take a key of any type.
func revealKeys(d Difference, keys []string, data Data) bool {
	shown, _ := d.Want.AsInt()
	switch d.Command.Name {
	case "EXISTS", "DEL", "UNLINK", "TOUCH":
		wanted := d.more()
		for _, key := range keys {
			if wanted > 0 && data(key) != nil {
				wanted--
			}
		}
		return true
	case "TYPE", "TTL", "PTTL", "PERSIST", "EXPIRE", "PEXPIRE", "EXPIREAT", "PEXPIREAT", "RENAME", "RENAMENX", "MOVE", "COPY":
	default:
		return false
	}
	switch s := data(keys[0]); {
	case s == nil:
	case d.Command.Lifetime != nil && shown >= 0:
		s.ttlMS = max(s.ttlMS, shown*d.Command.Lifetime.Unit.Milliseconds(), 1)
	case d.Command.Name == "PERSIST":
		s.ttlMS = cmp.Or(s.ttlMS, time.Hour.Milliseconds())
	case d.Command.Name == "TYPE":
		if !slices.Contains([]string{"string", "hash", "list", "set", "zset", "stream"}, d.Want.Text) {
			return !strings.Contains(d.Want.Text, "-") && d.Want.Text != "vectorset" // unless it is a module's
		}
		s.become(d.Want.Text)
	}
	return true
}

func revealKeyspace(d Difference, data Data) bool {
	names := d.texts()
	switch d.Command.Name {
	case "DBSIZE":
		if d.more() > MostElements/10 { // each takes a line
			return false
		}
		for i := range d.more() {
			data(fillerPrefix + strconv.FormatInt(i+1, 10))
		}
		return true
	case "SCAN":
		if len(names) == 0 || names[0] != "0" || d.Args[1] != "0" {
			return false
		}
		names = names[1:]
	case "KEYS", "RANDOMKEY":
	default:
		return false
	}
	for _, name := range names {
		data(name)
	}
	return len(names) <= MostElements
}

func revealStreams(d Difference, data Data) bool {
	for _, key := range d.Command.Keys(d.Args) {
		shown := slices.IndexFunc(d.Want.Items, func(v reply.Value) bool { return len(v.Items) >= 2 && v.Items[0].Text == key })
		if shown < 0 && d.Command.ReadOnly {
			continue
		}
		s := data(key)
		if s == nil || !s.become("stream") {
			continue
		}
		if shown >= 0 {
			learnEntries(s, Difference{Command: d.Command, Want: &d.Want.Items[shown].Items[1]})
		}
		if !d.Command.ReadOnly && d.Got.Kind == reply.Error {
			s.group(d.Args[2])
		}
	}
	return d.Command.ReadOnly || d.Args[len(d.Args)-1] == ">"
}
