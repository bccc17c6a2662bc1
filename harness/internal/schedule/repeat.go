package schedule

import (
	"cmp"
	"slices"

	"github.com/rehearse/rehearse/harness/result"
)

// maxRepeat is the limit of Options.Repeat.
const maxRepeat = 10_000

// mergeRepeat adds the nth run of a case to the earlier ones. Each check keeps
// its worst verdict, so a flake fails the run and shows how it failed.
func mergeRepeat(sofar, latest result.Case, n int) result.Case {
	if n == 1 {
		sofar, sofar.Checks = latest, nil
	} else {
		sofar.Error, sofar.Seconds = cmp.Or(sofar.Error, latest.Error), sofar.Seconds+latest.Seconds
	}
	for _, note := range latest.Notes {
		if !slices.Contains(sofar.Notes, note) {
			sofar.Notes = append(sofar.Notes, note)
		}
	}
	type identity struct {
		file, title string
		line        int
	}
	places := map[identity][]int{}
	for i, c := range sofar.Checks {
		id := identity{c.File, c.Title, c.Line}
		places[id] = append(places[id], i)
	}
	for _, c := range latest.Checks {
		id := identity{c.File, c.Title, c.Line}
		if len(places[id]) == 0 {
			c.Repeats = &result.Repeats{}
			sofar.Checks, places[id] = append(sofar.Checks, c), []int{len(sofar.Checks)}
		}
		kept := &sofar.Checks[places[id][0]]
		places[id], c.Repeats = places[id][1:], kept.Repeats
		switch c.Status {
		case result.Fail:
			if c.Repeats.Failed++; kept.Status != result.Fail {
				*kept, sofar.Output, sofar.Timeline = c, latest.Output, latest.Timeline
			}
		case result.Unverified:
			if c.Repeats.Unverified++; kept.Status != result.Fail {
				*kept = c
			}
		default:
		}
	}
	for _, c := range sofar.Checks {
		c.Repeats.Runs = n
	}
	return sofar
}
