package judgefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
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
	prefix    string
	now       time.Time
	byName    map[string]any
	durations map[string]time.Duration
	// own holds the names that the judge declares, which come before the grader's.
	own   map[string]bool
	fault error
}

// draw takes the prefix and the words from names, and the numbers from numbers.
func draw(ranges map[string]valueRange, names, numbers judge.Dice) *values {
	v := &values{prefix: names.Prefix(), byName: map[string]any{}, durations: map[string]time.Duration{}, own: map[string]bool{}}
	for _, name := range slices.Sorted(maps.Keys(ranges)) {
		switch r := ranges[name]; {
		case name == "prefix":
			v.fail(errors.New(`the value "prefix" is the grader's own`))
		case r.word:
			v.byName[name] = names.Word()
		case r.duration:
			d := numbers.Unusual(time.Duration(r.low), time.Duration(r.high))
			v.durations[name], v.byName[name+"_ms"], v.byName[name+"_s"] = d, d.Milliseconds(), int64(d/time.Second)
		default:
			v.byName[name] = r.low + numbers.Int64N(r.high-r.low+1)
		}
	}
	for name := range v.byName {
		v.own[name] = true
	}
	v.offer("prefix", v.prefix)
	v.setNow(time.Now())
	return v
}

func (v *values) offer(name string, value any) {
	if !v.own[name] {
		v.byName[name] = value
	}
}

func (v *values) setNow(now time.Time) {
	v.now = now
	v.offer("now_ms", now.UnixMilli())
	v.offer("now_s", now.Unix())
}

// save keeps a result: text and whole numbers as they are, and anything else as JSON.
func (v *values) save(name string, result json.RawMessage) {
	var text *string
	if number, err := strconv.ParseInt(string(result), 10, 64); err == nil {
		v.byName[name] = number
	} else if json.Unmarshal(result, &text) == nil && text != nil {
		v.byName[name] = *text
	} else {
		v.byName[name] = result
	}
}

func (v *values) fail(err error) {
	if v.fault == nil {
		v.fault = err
	}
}

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{[^{}]+\}\}`) })

// lookUp gives what a placeholder stands for: a value, or arithmetic on values.
func (v *values) lookUp(marked string) any {
	text := strings.TrimSpace(marked[2 : len(marked)-2])
	if value, known := v.byName[text]; known {
		return value
	}
	number, err := v.calculate(text)
	if words := strings.Fields(text); err != nil && len(words) > 1 && strings.Contains(text, ",") && !strings.Contains(text, "(") {
		return marked // a table of tables in a script, such as {{1, 2}}
	} else if err != nil {
		v.fail(fmt.Errorf("%s %w", marked, err))
	}
	return number
}

func (v *values) fill(text string) string {
	return placeholder().ReplaceAllStringFunc(text, func(marked string) string {
		value := v.lookUp(marked)
		if result, isJSON := value.(json.RawMessage); isJSON {
			return string(result)
		}
		return fmt.Sprint(value)
	})
}

// duration reads milliseconds, or a duration such as "90s". what names the setting.
func (v *values) duration(what string, setting any) time.Duration {
	value := v.fillValue(setting)
	if ms, isNumber := value.(int64); isNumber {
		value = fmt.Sprint(ms, "ms")
	}
	duration, err := time.ParseDuration(fmt.Sprint(value))
	if err != nil || duration < 0 {
		v.fail(fmt.Errorf(`%s is milliseconds, or a duration such as "90s", and never negative; %v gives %v`, what, setting, value))
	}
	return duration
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

// split reads a line as redis-cli would, and leaves its placeholders unfilled. What
// a program returned thus stays within its argument, whatever it holds.
func (v *values) split(line string) (args []string) {
	var marks []string
	args, valid := transcript.Split(placeholder().ReplaceAllStringFunc(line, func(marked string) string {
		marks = append(marks, marked)
		return standIn
	}))
	if !valid || len(args) == 0 {
		v.fail(fmt.Errorf("%q is not a command as redis-cli takes it", line))
		return []string{"PING"}
	}
	for i := range args {
		for strings.Contains(args[i], standIn) && len(marks) > 0 {
			args[i], marks = strings.Replace(args[i], standIn, marks[0], 1), marks[1:]
		}
	}
	return args
}

// standIn takes the place of a placeholder, whose spaces would split an argument.
const standIn = "{{}}"

func (v *values) commands(lines []string) (commands []judge.Command) {
	for _, line := range lines {
		args := v.split(line)
		for i := range args {
			args[i] = v.fill(args[i])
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
