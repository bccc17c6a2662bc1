package outside

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/rule"
)

// A learner refines the sketch of a command's first key. It is false if the reply
// is of a sort that no sketch can give.
type learner func(*Sketch, Difference) bool

var learners = byName(map[string]learner{
	"GET GETEX GETDEL GETSET INCR INCRBY DECR DECRBY": learnText,
	"SET":     func(_ *Sketch, d Difference) bool { return !d.has("GET") },
	"ZINCRBY": learnIncrement,
	"STRLEN":  learnLength,
	"HLEN LLEN SCARD ZCARD XLEN LPUSH RPUSH LPUSHX RPUSHX":            learnCount,
	"HGET HMGET HINCRBY HGETEX HGETDEL":                               learnFields,
	"HGETALL":                                                         learnPairs,
	"HKEYS SMEMBERS SUNION SDIFF SINTER SPOP SRANDMEMBER":             learnMembers,
	"HEXISTS HDEL SISMEMBER SREM ZREM XDEL":                           learnNamed,
	"HSET SADD ZADD":                                                  learnOverwritten,
	"ZRANK ZREVRANK":                                                  func(s *Sketch, _ Difference) bool { return s.ranked },
	"LRANGE LINDEX LPOP RPOP LMOVE RPOPLPUSH":                         learnItems,
	"ZSCORE ZMSCORE":                                                  learnScores,
	"ZRANGE ZREVRANGE ZRANGEBYSCORE ZREVRANGEBYSCORE ZPOPMIN ZPOPMAX": learnRanking,
	"XRANGE XREVRANGE":                                                learnEntries,
	"XACK":                                                            learnPending,
	"XGROUP_CREATE":                                                   func(*Sketch, Difference) bool { return true },
	"XGROUP_DESTROY XGROUP_SETID XGROUP_CREATECONSUMER XGROUP_DELCONSUMER": func(s *Sketch, d Difference) bool { return s.group(d.Args[3]) != nil },
})

func byName(groups map[string]learner) map[string]learner {
	each := map[string]learner{}
	for names, learn := range groups {
		for name := range strings.FieldsSeq(names) {
			each[strings.ReplaceAll(name, "_", " ")] = learn
		}
	}
	return each
}

// shifted returns the value that old must have had for the real reply to be the
// documented one: the page may have counted it up since.
func shifted(old string, want, got *reply.Value) string {
	before, errOld := strconv.ParseInt(cmp.Or(old, "0"), 10, 64)
	shown, errWant := strconv.ParseInt(want.Text, 10, 64)
	actual, errGot := strconv.ParseInt(got.Text, 10, 64)
	if errOld != nil || errWant != nil || errGot != nil || actual == before {
		return want.Text
	}
	return strconv.FormatInt(before+shown-actual, 10)
}

func learnText(s *Sketch, d Difference) bool {
	s.setText(shifted(s.text, d.Want, d.Got))
	return true
}

func learnLength(s *Sketch, d Difference) bool {
	length, _ := d.Want.AsInt()
	if length > 0 && length <= MostElements && !s.whole {
		s.text = strings.Repeat("x", int(length))
	}
	return length <= MostElements
}

func learnCount(s *Sketch, d Difference) bool { return s.grow(d.more()) || d.more() <= 0 }

func learnFields(s *Sketch, d Difference) bool {
	fields, shown, actual := d.Args[2:3], d.Want.Listed(), d.Got.Listed()
	if d.Command.Fields != nil {
		fields = d.Command.Fields(d.Args)
	}
	for i := range min(len(fields), len(shown), len(actual)) {
		if shown[i].Kind != reply.Nil && shown[i].Text != actual[i].Text {
			s.put(fields[i], shifted(s.valueOf(fields[i]), &shown[i], &actual[i]))
		}
	}
	return true
}

func learnPairs(s *Sketch, d Difference) bool {
	actual := map[string]string{}
	for pair := range slices.Chunk(d.Got.Items, 2) {
		actual[pair[0].Text] = pair[len(pair)-1].Text
	}
	for pair := range slices.Chunk(d.texts(), 2) {
		if value, there := actual[pair[0]]; len(pair) == 2 && (!there || value != pair[1]) {
			s.put(pair[0], shifted(s.valueOf(pair[0]), new(reply.String(pair[1])), new(reply.String(value))))
		}
	}
	s.whole = !reply.Contains(d.Want.Items, reply.Elision)
	return len(s.elements) <= MostElements
}

func learnMembers(s *Sketch, d Difference) bool {
	there := Difference{Want: d.Got}.texts()
	for _, member := range d.texts() {
		if !slices.Contains(there, member) || d.Command.Pick != nil {
			s.put(member)
		}
	}
	s.whole = s.whole || d.Command.Name == "SMEMBERS" && !reply.Contains(d.Want.Items, reply.Elision)
	return len(s.elements) <= MostElements
}

// learnNamed covers a reply that counts how many of the members named were there.
func learnNamed(s *Sketch, d Difference) bool {
	wanted := d.more()
	for _, member := range d.Args[2:] {
		if wanted > 0 && !s.has(member) {
			s.put(member)
			wanted--
		}
	}
	return true
}

// learnOverwritten covers a reply that counts how many of the members given were new.
func learnOverwritten(s *Sketch, d Difference) bool {
	given := d.Args[2:]
	if is, _ := d.Command.IsOption(given[0]); is {
		return false
	}
	wanted := -d.more()
	for group := range slices.Chunk(given, d.Command.Repeats) {
		member := group[0]
		if s.kind == "zset" {
			member = group[len(group)-1]
		}
		if wanted > 0 && !s.has(member) {
			s.put(member)
			wanted--
		}
	}
	return true
}

// learnItems first makes a list long enough, and on a later replay names the
// fillers that turn up where the page shows items.
func learnItems(s *Sketch, d Difference) bool {
	if reply.Contains(d.Want.Items, reply.Elision) {
		return false
	}
	shown, actual := d.texts(), Difference{Want: d.Got}.texts()
	if lacking := len(shown) - len(actual); lacking > 0 {
		start := 0
		if d.Command.ReadOnly && len(actual) == 0 {
			start, _ = strconv.Atoi(d.Args[2])
		}
		return s.grow(int64(lacking + max(0, start-len(s.elements), -start-len(s.elements)-lacking)))
	}
	for i := range min(len(shown), len(actual)) {
		if at := slices.IndexFunc(s.elements, func(e element) bool { return e.name == actual[i] && isFiller(e.name) }); at >= 0 {
			fromRight := strings.HasPrefix(d.Command.Name, "RPOP") || len(d.Args) > 2 && strings.HasPrefix(d.Args[2], "-") || d.Command.Name == "LMOVE" && strings.EqualFold(d.Args[3], "RIGHT")
			if s.elements[at].name = shown[i]; !fromRight {
				s.growAt = max(s.growAt, at+1)
			}
		}
	}
	s.whole = s.whole || slices.Equal(d.Args[2:], []string{"0", "-1"})
	return true
}

func learnScores(s *Sketch, d Difference) bool {
	for i, score := range d.Want.Listed() {
		if 2+i < len(d.Args) && score.Kind != reply.Nil {
			s.put(d.Args[2+i], score.Text)
		}
	}
	return true
}

func learnIncrement(s *Sketch, d Difference) bool {
	before, _ := strconv.ParseFloat(s.valueOf(d.Args[3]), 64)
	actual, _ := strconv.ParseFloat(d.Got.Text, 64)
	shown, err := strconv.ParseFloat(d.Want.Text, 64)
	s.put(d.Args[3], strconv.FormatFloat(before+shown-actual, 'f', -1, 64))
	return err != nil || s.whole || !s.ranked // scores that only keep an order are ours
}

func learnRanking(s *Sketch, d Difference) bool {
	shown := d.texts()
	fromTheStart := len(d.Args) < 4 || d.Args[2] == "0" || strings.HasSuffix(d.Args[2], "inf")
	byScore := strings.HasSuffix(d.Command.Name, "BYSCORE") || d.has("BYSCORE")
	all := !byScore && len(d.Args) > 3 && d.Args[2] == "0" && d.Args[3] == "-1" && !reply.Contains(d.Want.Items, reply.Elision)
	s.ranked = s.ranked || all
	switch {
	case d.has("LIMIT") || d.has("BYLEX") || len(shown) > MostElements:
		return false
	case d.has("WITHSCORES") || !d.Command.ReadOnly:
		for pair := range slices.Chunk(shown, 2) {
			s.put(pair[0], pair[len(pair)-1])
		}
		s.whole = s.whole || all
		return fromTheStart || byScore
	case strings.HasPrefix(d.Command.Name, "ZREV") || d.has("REV"):
		slices.Reverse(shown)
	}
	for _, member := range shown {
		s.put(member)
	}
	return fromTheStart && !byScore && len(s.elements) == len(shown)
}

func learnEntries(s *Sketch, d Difference) bool {
	s.oldest = s.oldest || d.Command.Name != "XREVRANGE"
	for i := range d.Want.Items {
		if id, fields, ok := rule.AsEntry(&d.Want.Items[i]); ok && len(fields)%2 == 0 && len(fields) > 0 {
			s.put(id.String(), fields...)
		}
	}
	return len(s.elements) <= MostElements
}

func learnPending(s *Sketch, d Difference) bool {
	for _, id := range d.Args[3:min(len(d.Args), 3+int(max(0, min(d.more(), MostElements))))] {
		s.put(id)
	}
	s.group(d.Args[2]).delivered = len(s.elements)
	return true
}
