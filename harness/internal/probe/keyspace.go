package probe

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rehearse/rehearse/harness/internal/proxy"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/result"
)

// A target is a key, or one field of a hash.
type target struct {
	db         int
	key, field string
}

func (t target) whole() target { return target{db: t.db, key: t.key} }
func (t target) name() string  { return cmp.Or(t.field, t.key) }

func (t target) String() string {
	if t.field != "" {
		return "the field " + strconv.Quote(t.field) + " of " + strconv.Quote(t.key)
	}
	return strconv.Quote(t.key)
}

// command spells a command for a key, or its namesake for a field.
func (t target) command(name string, args ...string) []string {
	if t.field != "" {
		return slices.Concat([]string{"H" + name, t.key}, args, []string{"FIELDS", "1", t.field})
	}
	return append([]string{name, t.key}, args...)
}

// A view is what the app has in Redis at one moment, in Unix milliseconds on the server's clock.
type view struct {
	now int64
	// at is that moment on our own clock.
	at time.Time
	// deadlines has result.NoExpiry for a target that has none.
	deadlines map[target]int64
}

func (v view) has(t target) bool { return v.deadlines[t] != 0 }

// left is how long a target has to live, or result.NoExpiry.
func (v view) left(t target) int64 {
	if v.deadlines[t] == result.NoExpiry {
		return result.NoExpiry
	}
	return max(0, v.deadlines[t]-v.now)
}

func (v view) targets() []target {
	return slices.SortedFunc(maps.Keys(v.deadlines), func(a, b target) int {
		return cmp.Or(a.db-b.db, strings.Compare(a.key, b.key), strings.Compare(a.field, b.field))
	})
}

// keyspace looks at Redis and steers it, behind the app's back. After a failure it sees nothing.
type keyspace struct {
	mu   sync.Mutex
	link *proxy.Link
	fail func(error)
	// fixtures are the keys that the app made as it started. They are left alone.
	fixtures map[target]int64
}

// each sends one command for each target, in its database, and returns the replies.
func (k *keyspace) each(targets []target, command func(target) []string) []reply.Value {
	var commands [][]string
	for _, t := range targets {
		commands = append(commands, []string{"SELECT", strconv.Itoa(t.db)}, command(t))
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	replies, err := k.link.Pipeline(commands)
	if err != nil {
		k.fail(err)
	}
	own := make([]reply.Value, len(targets))
	for i := range len(replies) / 2 {
		own[i] = replies[2*i+1]
	}
	return own
}

func (k *keyspace) ask(args ...string) reply.Value {
	return k.each([]target{{}}, func(target) []string { return args })[0]
}

var databaseLine = regexp.MustCompile(`(?m)^db(\d+):`)

func (k *keyspace) look() view {
	var databases, keys []target
	for _, line := range databaseLine.FindAllStringSubmatch(k.ask("INFO", "keyspace").Text, -1) {
		db, _ := strconv.Atoi(line[1])
		databases = append(databases, target{db: db})
	}
	for i, listed := range k.each(databases, func(target) []string { return []string{"KEYS", "*"} }) {
		for _, name := range listed.Items {
			if key := (target{db: databases[i].db, key: name.Text}); k.fixtures[key] == 0 {
				keys = append(keys, key)
			}
		}
	}
	all := slices.Clone(keys)
	for i, fields := range k.each(keys, func(key target) []string { return key.command("HKEYS") }) { // an error for any other type
		for _, field := range fields.Items {
			all = append(all, target{keys[i].db, keys[i].key, field.Text})
		}
	}
	v := view{at: time.Now(), deadlines: map[target]int64{}}
	for i, deadline := range k.each(all, func(t target) []string { return t.command("PEXPIRETIME") }) {
		if at, told := deadline.Listed()[0].AsInt(); !told { // fields have no deadlines before Redis 7.4
			v.deadlines[all[i]] = result.NoExpiry
		} else if at >= result.NoExpiry {
			v.deadlines[all[i]] = at
		}
	}
	if clock := k.ask("TIME").Items; len(clock) == 2 {
		seconds, _ := strconv.ParseInt(clock[0].Text, 10, 64)
		micros, _ := strconv.ParseInt(clock[1].Text, 10, 64)
		v.now = seconds*1000 + micros/1000
	}
	return v
}

// advance brings every deadline forward, as if that many milliseconds had passed.
func (k *keyspace) advance(ms int64) {
	v := k.look()
	timed := slices.DeleteFunc(v.targets(), func(t target) bool { return v.left(t) == result.NoExpiry })
	k.each(timed, func(t target) []string {
		return t.command("PEXPIREAT", strconv.FormatInt(max(1, v.deadlines[t]-ms), 10))
	})
}

func (k *keyspace) remove(targets ...target) {
	k.each(targets, func(t target) []string {
		if t.field != "" {
			return []string{"HDEL", t.key, t.field}
		}
		return t.command("DEL")
	})
}

func wholeKeys(v view) []target {
	return slices.DeleteFunc(v.targets(), func(t target) bool { return t.field != "" })
}

// save returns a function that puts the keys back as they are now, deadlines included.
func (k *keyspace) save() (restore func()) {
	v, payloads := k.look(), map[target]string{}
	keys := wholeKeys(v)
	for i, payload := range k.each(keys, func(key target) []string { return key.command("DUMP") }) {
		payloads[keys[i]] = payload.Text
	}
	return func() {
		k.remove(wholeKeys(k.look())...)
		k.each(keys, func(key target) []string {
			return key.command("RESTORE", strconv.FormatInt(max(0, v.deadlines[key]), 10), payloads[key], "ABSTTL")
		})
	}
}
