package scenario

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/judge"
)

// A Session is the key that a call is about.
type Session struct {
	Prefix, ID, Key string
	draw            *judge.Draw
}

// Name draws a session's prefix and id.
func Name(d *judge.Draw) Session {
	s := Session{Prefix: d.Names.Prefix(), draw: d}
	if d.Has(oddPrefix) {
		s.Prefix = "App:" + strings.TrimSuffix(s.Prefix, ":") + "_"
	}
	return s.Sibling()
}

// Sibling draws another id under the same prefix. It is one that a cookie can hold.
func (s Session) Sibling() Session {
	d := s.draw
	switch s.ID = d.Names.Word(); {
	case d.Has(mixedCaseID):
		s.ID = "-" + s.ID + "_" + strings.ToUpper(d.Names.Word())
	case d.Has(starredID):
		s.ID += "*"
	case d.Has(punctuatedID):
		s.ID += "[a]?:{b}'%d+/.="
	case d.Has(prefixedID):
		s.ID = s.Prefix + s.ID
	case d.Has(longID):
		s.ID = strings.Repeat("x", 200-len(s.ID)) + s.ID
	}
	s.Key = s.Prefix + s.ID
	return s
}

// The fields that other clients write, and that have timers.
const (
	sharedField = "cart"
	timedField  = "captcha"
)

// tasksFields are those to which a task gives a meaning.
var tasksFields = []string{"userId", "lastSeen", "createdAt", "lastActivity"}

// Fields returns the content of a session: the fields given, and more.
func (s Session) Fields(given map[string]string) map[string]string {
	d := s.draw
	// One field has a random name, so that no solution can list them all.
	fields := map[string]string{"userId": d.Word(), sharedField: d.Word(), d.Word(): "on"}
	if d.Has(Bare) {
		fields = map[string]string{"userId": fields["userId"]}
	}
	maps.Copy(fields, given)
	switch {
	case d.Has(OddValues):
		maps.Copy(fields, map[string]string{
			"name": `O'Brien said "hi"`, "Name": "สวัสดี 🙂", "path": `C:\new\table`, "note": "", "bio": " two\r\nlines\t\x00 ",
			"pin": "007", "ratio": "1.50", "card": "12345678901234567890", "admin": "false", "prefs": `{"a": [1, null]}`,
			"it's a name": "]] %s $1 a=b,c;d|e *", "_meta.v:2": "0",
		})
	case d.Has(MoreFields):
		for _, name := range append(strings.Fields("role csrf id ttl expires _created token theme sudoReason ip agent locale"), d.Literals()...) {
			if !slices.Contains(tasksFields, name) {
				fields[name] = d.Word()
			}
		}
	case d.Has(Large):
		fields["blob"] = strings.Repeat(d.Word(), 3500)
		for i := range 1100 {
			fields[fmt.Sprint("item", i)] = strconv.Itoa(i)
		}
	}
	if d.Has(Anonymous) {
		delete(fields, "userId")
	}
	return fields
}

// Store puts the session in Redis as a hash, with a part left of its whole life.
func (s Session) Store(fields map[string]string, life time.Duration) {
	d := s.draw
	if s.StoreOthers(fields["userId"]); d.Has(Missing) {
		return
	}
	d.World.SetFields(s.Key, fields)
	if d.Has(Timed) || d.Has(Large) {
		for name, length := range map[string]time.Duration{timedField: d.Unusual(2*time.Minute, 4*time.Minute), "trusted": 2*life + time.Hour} {
			d.World.SetField(s.Key, name, "yes")
			d.World.ExpireField(s.Key, name, judge.Countdown{Length: length})
		}
	}
	if d.Has(fieldEnding) {
		d.World.SetField(s.Key, timedField, "yes")
		d.World.ExpireField(s.Key, timedField, judge.Countdown{Length: lastMoment})
	}
	s.Age(life)
}

const (
	// lastMoment is a time left that TTL calls 0.
	lastMoment = 480 * time.Millisecond
	// JustNow is the shortest time ago at which a timer's start cannot be put down to rounding.
	JustNow = 1200 * time.Millisecond
)

// Age leaves the session's key a part of its whole life.
func (s Session) Age(life time.Duration) {
	d := s.draw
	left := d.Between(life/5, life/3)
	switch {
	case d.Has(noTTL):
		return
	case d.Has(JustRenewed):
		left = life - JustNow
	case d.Has(LongerLeft):
		left = d.Between(2*life, 3*life)
	case d.Has(aboutToEnd):
		left = lastMoment
	}
	d.World.Expire(s.Key, judge.Countdown{Length: left})
}

// StoreOthers puts in Redis the keys that the call must leave alone.
func (s Session) StoreOthers(user string) {
	d := s.draw
	var others []string
	switch {
	case d.Has(Crowded):
		for range 120 {
			others = append(others, s.Prefix+d.Word())
		}
	case d.Has(Neighbours):
		others = []string{s.Key + "2", s.Key + ":" + sharedField, s.Key[:len(s.Key)-1], "other:" + s.ID}
	case d.Has(starredID):
		others = []string{strings.TrimSuffix(s.Key, "*") + "2"}
	case d.Has(mixedCaseID):
		others = []string{strings.ToLower(s.Key)}
	}
	for _, key := range others {
		d.World.SetField(key, "userId", user)
		d.World.Expire(key, judge.Countdown{Length: time.Hour})
	}
}
