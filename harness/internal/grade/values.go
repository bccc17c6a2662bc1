package grade

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/judge"
)

// A valueRange is what one of a judge's random values is drawn from: "word",
// whole numbers such as "3..9", or durations such as "2m..9m".
type valueRange struct {
	word, duration bool
	low, high      int64
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *valueRange) UnmarshalText(text []byte) error {
	if r.word = strings.EqualFold(string(text), "word"); r.word {
		return nil
	}
	from, to, _ := strings.Cut(strings.ReplaceAll(string(text), " ", ""), "..")
	low, lowErr := strconv.ParseInt(from, 10, 32)
	high, highErr := strconv.ParseInt(to, 10, 32)
	if lowErr == nil && highErr == nil && low <= high {
		r.low, r.high = low, high
		return nil
	}
	shortest, lowErr := time.ParseDuration(from)
	longest, highErr := time.ParseDuration(to)
	if lowErr != nil || highErr != nil || shortest < time.Minute || longest < shortest || longest-shortest < time.Minute {
		return fmt.Errorf(`%q is not "word", numbers such as "3..9", or durations such as "2m..9m" (from 1m up, and 1m apart)`, text)
	}
	r.duration, r.low, r.high = true, int64(shortest), int64(longest)
	return nil
}

// values are one drawing of a judge's random values. The first fault met in
// using them is kept.
type values struct {
	byName    map[string]any
	durations map[string]time.Duration
	fault     error
}

func draw(ranges map[string]valueRange, prefix string) *values {
	v := &values{byName: map[string]any{"prefix": prefix}, durations: map[string]time.Duration{}}
	for name, r := range ranges {
		switch {
		case name == "prefix":
			v.fail(errors.New(`the value "prefix" is the grader's own`))
		case r.word:
			v.byName[name] = judge.Word()
		case r.duration:
			d := judge.Unusual(time.Duration(r.low), time.Duration(r.high))
			v.durations[name], v.byName[name+"_ms"], v.byName[name+"_s"] = d, d.Milliseconds(), int64(d/time.Second)
		default:
			v.byName[name] = r.low + rand.Int64N(r.high-r.low+1)
		}
	}
	return v
}

func (v *values) fail(err error) {
	if v.fault == nil {
		v.fault = err
	}
}

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{\s*([^{}\s]+)\s*\}\}`) })

func (v *values) lookUp(marked string) any {
	name := placeholder().FindStringSubmatch(marked)[1]
	value, known := v.byName[name]
	if !known {
		v.fail(fmt.Errorf("%s is not a value; there is %s", marked, strings.Join(slices.Sorted(maps.Keys(v.byName)), ", ")))
	}
	return value
}

func (v *values) fill(text string) string {
	return placeholder().ReplaceAllStringFunc(text, func(marked string) string { return fmt.Sprint(v.lookUp(marked)) })
}

// fillValue fills every string in a TOML value. One that is nothing but a
// number's placeholder becomes that number.
func (v *values) fillValue(value any) any {
	switch value := value.(type) {
	case string:
		if value != "" && placeholder().FindString(value) == value {
			return v.lookUp(value)
		}
		return v.fill(value)
	case []any:
		filled := make([]any, len(value))
		for i, item := range value {
			filled[i] = v.fillValue(item)
		}
		return filled
	case map[string]any:
		filled := map[string]any{}
		for name, item := range value {
			filled[v.fill(name)] = v.fillValue(item)
		}
		return filled
	}
	return value
}

// commands reads lines as redis-cli would.
func (v *values) commands(lines []string) (commands []judge.Command) {
	for _, line := range lines {
		args, valid := transcript.Split(v.fill(line))
		if !valid || len(args) == 0 {
			v.fail(fmt.Errorf("%q is not a command as redis-cli takes it", line))
			continue
		}
		// A judge works on keys. It has no business with the server itself.
		if reason := command.Lookup(args).Refusal(args, true); reason != "" {
			v.fail(fmt.Errorf("a judge may not send %q: it reaches beyond the keys", line))
		}
		var words judge.Command
		for _, arg := range args {
			words = append(words, arg)
		}
		commands = append(commands, words)
	}
	return commands
}
