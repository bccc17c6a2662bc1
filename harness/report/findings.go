package report

import "github.com/rehearse/rehearse/harness/result"

// A finding is a check together with the later ones that only follow from it.
type finding struct {
	*result.Check
	KnockOns []*result.Check
}

// findings lists the checks that wanted picks, with knock-ons folded under
// their cause. A check never folds under a milder one: a failure that counts
// must not hide behind a known or an unverified one.
func findings(c *result.Case, wanted func(*result.Check) bool) []finding {
	var list []finding
	type place struct {
		file string
		line int
	}
	holder := map[place]int{}
	for i := range c.Checks {
		check := &c.Checks[i]
		if !wanted(check) {
			continue
		}
		at, found := holder[place{check.File, check.Cause}]
		if found && check.Cause != 0 && gravity(check) > 0 && gravity(check) <= gravity(list[at].Check) {
			list[at].KnockOns = append(list[at].KnockOns, check)
		} else {
			at = len(list)
			list = append(list, finding{Check: check})
		}
		if gravity(check) > 0 {
			holder[place{check.File, check.Line}] = at
		}
	}
	return list
}

// gravity is 0 for a check that is no problem, and more for each earlier group.
func gravity(c *result.Check) int { return int(theRest - groupOf(c)) }
