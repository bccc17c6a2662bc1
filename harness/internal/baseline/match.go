package baseline

import (
	"maps"
	"slices"

	"github.com/rehearse/rehearse/harness/result"
)

// markKnown spends the known entries on a case's problems, each entry once, and
// returns how many of each it took. A failure takes only a failure's entry.
func markKnown(c *result.Case, known map[problem]int) (spent map[problem]int) {
	e := newEntries(known)
	if c.Error != "" {
		c.ErrorKnown = e.spend(errorProblem(c))
	}
	// The closest matches go first, so that a looser one never takes their entry.
	rounds := []func(*result.Check) bool{
		e.sameFailure,
		e.formerFailure,
		func(check *result.Check) bool { return !check.Tolerated && e.stillUnverified(check) },
		e.stillUnverified,
	}
	for round, covers := range rounds {
		for i := range c.Checks {
			if check := &c.Checks[i]; hasProblem(check) && (round == 0 || !check.Known) {
				check.Known = covers(check)
			}
		}
	}
	return e.spent
}

// entries are the known problems of one case on one server, as they are spent.
type entries struct {
	known, spent map[problem]int
	// failures lists the entries of each false step, whatever its actual reply was.
	failures map[problem][]problem
	// beforePremise is set once a listed failure turns out to rest on a premise.
	// The page was then replayed without it, so later actual replies may differ.
	beforePremise bool
}

func newEntries(known map[problem]int) *entries {
	e := &entries{known: known, spent: map[problem]int{}, failures: map[problem][]problem{}}
	for _, p := range slices.SortedFunc(maps.Keys(known), problem.compare) {
		if p.Status == string(result.Fail) {
			e.failures[p.withAnyReply()] = append(e.failures[p.withAnyReply()], p)
		}
	}
	return e
}

func (e *entries) spend(p problem) bool {
	if e.spent[p] >= e.known[p] {
		return false
	}
	e.spent[p]++
	return true
}

func (e *entries) sameFailure(check *result.Check) bool {
	if check.Status != result.Fail {
		return false
	}
	p := checkProblem(check)
	return e.spend(p) || e.spend(p.withAnyReply())
}

// formerFailure covers a step that is listed as false, and is now unverified or,
// after a premise, false in another way.
func (e *entries) formerFailure(check *result.Check) bool {
	if check.Status == result.Fail && !e.beforePremise {
		return false
	}
	asFailure := *check
	asFailure.Status, asFailure.Got = result.Fail, ""
	step := checkProblem(&asFailure)
	for ; len(e.failures[step]) > 0; e.failures[step] = e.failures[step][1:] {
		if e.spend(e.failures[step][0]) {
			e.beforePremise = e.beforePremise || check.Category.IsPremise()
			return true
		}
	}
	return false
}

func (e *entries) stillUnverified(check *result.Check) bool {
	return check.Status == result.Unverified && e.spend(checkProblem(check))
}
