package command

import (
	"strconv"
	"strings"
	"time"
)

// argument returns the argument at index, counted from the end if negative.
func argument(args []string, index int) string {
	if index < 0 {
		index += len(args)
	}
	if index < 1 || index >= len(args) {
		return ""
	}
	return args[index]
}

// longestWait keeps a page's huge timeout from overflowing a Duration.
const longestWait = 100 * 365 * 24 * time.Hour

func duration(text string, unit time.Duration) (time.Duration, bool) {
	n, err := strconv.ParseFloat(text, 64)
	return time.Duration(min(n*float64(unit), float64(longestWait))), err == nil && n >= 0
}

func timeoutAt(index int, unit time.Duration) func([]string) (time.Duration, bool) {
	return func(args []string) (time.Duration, bool) { return duration(argument(args, index), unit) }
}

func millisAfter(keyword string) func([]string) (time.Duration, bool) {
	return func(args []string) (time.Duration, bool) {
		return duration(argument(args, IndexOf(args, 1, keyword)+1), time.Millisecond)
	}
}

func withoutFlag(read func([]string) (time.Duration, bool)) func([]string) time.Duration {
	return func(args []string) time.Duration {
		if d, ok := read(args); ok {
			return d
		}
		return 0
	}
}

// everyNth takes fields from after the key.
func everyNth(step int) func([]string) []string {
	return func(args []string) []string { return strided(args, 2, step) }
}

// afterFields takes fields from after "FIELDS n".
func afterFields(step int) func([]string) []string {
	return func(args []string) []string {
		if at := IndexOf(args, 2, "FIELDS"); at > 0 {
			count, _ := strconv.Atoi(argument(args, at+1))
			fields := strided(args, at+2, step)
			return fields[:max(0, min(count, len(fields)))]
		}
		return nil
	}
}

func strided(args []string, from, step int) (picked []string) {
	if step == 1 {
		return args[min(from, len(args)):]
	}
	for i := from; i < len(args); i += step {
		picked = append(picked, args[i])
	}
	return picked
}

// GeneratedID returns the index of the "*" for which XADD makes up an id, or 0.
func (c *Command) GeneratedID(args []string) int {
	if c.Name != "XADD" {
		return 0
	}
	for i := 2; i < len(args); i++ {
		switch strings.ToUpper(args[i]) {
		case "*":
			return i
		case "NOMKSTREAM", "KEEPREF", "DELREF", "ACKED":
		case "MAXLEN", "MINID":
			if i++; argument(args, i) == "~" || argument(args, i) == "=" {
				i++
			}
		case "LIMIT", "IDMPAUTO":
			i++
		case "IDMP":
			i += 2
		default:
			return 0
		}
	}
	return 0
}

// unlessSorted is the shape of a geo search, which promises no order unless
// asked to sort. COUNT sorts too, except with ANY.
func unlessSorted(args []string) *Shape {
	has := func(keyword string) bool { return IndexOf(args, 2, keyword) > 0 }
	if has("ASC") || has("DESC") || has("COUNT") && !has("ANY") {
		return scores
	}
	return unordered(scores)
}

func orderedIf(ordered bool, item *Shape) *Shape {
	if ordered {
		return each(item)
	}
	return unordered(item)
}

func shapeUnless(exact bool, shape *Shape) *Shape {
	if exact {
		return nil
	}
	return shape
}
