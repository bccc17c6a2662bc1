package state

import (
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/rehearse/rehearse/harness/internal/observe/observetest"
)

// after returns the model once every step of a page is applied and believed.
func after(t *testing.T, page string, each func(*Model)) *Model {
	t.Helper()
	run := observetest.Run(t, page)
	m := New(run, Options{TypingDelay: 30 * time.Second})
	for at := range run.Steps {
		if m.BelieveAll(m.Apply(at), run.Steps[at].Want); each != nil {
			each(m)
		}
	}
	return m
}

func TestDeadlinesFollowWhatTheServerDid(t *testing.T) {
	type secondsLeft = map[string]int64
	const set = "> SET k v EX 100 | OK | "
	for page, want := range map[string]secondsLeft{
		set + "> SET k w NX EX 5 | (nil)":                                      {"0/k": 100},
		set + "> EXPIRE k 5 GT | (integer) 0":                                  {"0/k": 100},
		set + "> EXPIRE k 5 LT | (integer) 1":                                  {"0/k": 5},
		set + "> SET k w | OK":                                                 {},
		set + "> SET k w KEEPTTL | OK":                                         {"0/k": 100},
		set + "> PERSIST k | (integer) 1":                                      {},
		set + "> RENAME k r | OK":                                              {"0/r": 100},
		set + "> RENAMENX k r | (integer) 0":                                   {"0/k": 100},
		set + "> COPY k c DB 2 | (integer) 1":                                  {"0/k": 100, "2/c": 100},
		set + "> MOVE k 3 | (integer) 1":                                       {"3/k": 100},
		set + "> SWAPDB 0 1 | OK":                                              {"1/k": 100},
		set + "> SELECT 1 | OK | > SET k v EX 7 | OK":                          {"0/k": 100, "1/k": 7},
		set + "> SELECT 1 | OK | > SET k v EX 7 | OK | > FLUSHDB | OK":         {"0/k": 100},
		set + "# @fresh | > PING | PONG":                                       {},
		set + "# wait 40 seconds | > PING | PONG":                              {"0/k": 60},
		set + "# wait 2 minutes | > GET k | (nil)":                             {},
		set + "> MULTI | OK | > EXPIRE k 9 | QUEUED":                           {"0/k": 100},
		set + "> MULTI | OK | > EXPIRE k 9 | QUEUED | > EXEC | 1) (integer) 1": {"0/k": 9},
		set + "> MULTI | OK | > EXPIRE k 9 | QUEUED | > EXEC | (nil)":          {"0/k": 100},
		"> HEXPIRE h 50 FIELDS 2 a b | 1) (integer) 1 | 2) (integer) -2":       {"0/ha": 50},
		// The time that one reply proves has passed for the other key too.
		set + "> SET o v EX 50 | OK | > TTL o | (integer) 30 <> (integer) 50": {"0/k": 80, "0/o": 30},
	} {
		m, got := after(t, page, nil), secondsLeft{}
		for key := range m.TimedKeys() {
			for target, d := range m.Deadlines(key) {
				got[fmt.Sprintf("%d/%s%s", key.DB, key.Name, target.Field)] = m.Left(d) / 1000
			}
		}
		if !maps.Equal(got, want) {
			t.Errorf("%s: %v, want %v", page, got, want)
		}
	}
}

func TestDoubtFollowsTheData(t *testing.T) {
	const first = "> SADD k a | (integer) 1 | "
	for _, tc := range []struct {
		page    string
		key     Key
		doubted bool
	}{
		{first + "> SADD k b | (integer) 1", Key{0, "k"}, true},
		{first + "> SELECT 1 | OK | > SADD k b | (integer) 1", Key{1, "k"}, false},
		{first + "> SUNIONSTORE u k | (integer) 1", Key{0, "u"}, true},
		{first + "> SUNIONSTORE k u | (integer) 0", Key{0, "u"}, false},
		{first + "> RENAME k r | OK", Key{0, "k"}, false},
		{first + "> SUNION u k | 1) \"a\"", Key{0, "u"}, false},
		{first + "> MOVE k 2 | (integer) 1", Key{2, "k"}, true},
		{first + "> DEL k | (integer) 1", Key{0, "k"}, false},
		{first + "> SET k v | OK", Key{0, "k"}, false},
		{first + "> FLUSHALL | OK", Key{0, "k"}, false},
	} {
		m := after(t, tc.page, func(m *Model) {
			if m.Now() == 0 {
				m.Doubt(m.Keys(0), &Doubt{})
			}
		})
		if doubted := m.DoubtOn([]Key{tc.key}) != nil; doubted != tc.doubted {
			t.Errorf("%s: %v in doubt is %t", tc.page, tc.key, doubted)
		}
	}
}

func TestHistoryKnowsEachKeysLastWriter(t *testing.T) {
	m := after(t, "> SET a 1 | OK | > DEL a b | (integer) 1 | > GET c | (nil) | > INCR d | (error) ERR no | > SELECT 1 | OK | > SET e 1 | OK | > FLUSHDB | OK | > PING", nil)
	for key, want := range map[Key]int{{0, "a"}: 1, {0, "b"}: 1, {0, "c"}: -1, {0, "d"}: -1, {0, "e"}: -1, {1, "e"}: 5} {
		if at, written := m.LastWrite(key); written != (want >= 0) || written && at != want {
			t.Errorf("%v: step %d, %t; want %d", key, at, written, want)
		}
	}
	if m.Flushed(0) || !m.Flushed(1) {
		t.Error("only database 1 was flushed")
	}
}
