package result

// The exit codes of every command that reports.
const (
	ExitOK         = 0 // nothing false or unverified
	ExitFalse      = 1 // something is false
	ExitCouldNot   = 2 // could not run, or found nothing to check
	ExitUnverified = 3 // nothing false, but something unverified
)

// Tally counts checks by verdict. A tolerated check counts as Tolerated alone,
// and any other that the baseline knows as Known alone.
type Tally struct {
	Pass, Fail, Ran, Skipped, Unverified, Known, Tolerated int
	// Errors counts the cases that could not be read or run.
	Errors int
}

// Checks is the number of checks counted.
func (t Tally) Checks() int {
	return t.Pass + t.Fail + t.Ran + t.Skipped + t.Unverified + t.Known + t.Tolerated
}

// ExitCode is the exit code that the counted results call for. A false claim
// outranks a case that could not run: it is the news that matters more.
func (t Tally) ExitCode() int {
	switch {
	case t.Fail > 0:
		return ExitFalse
	case t.Errors > 0 || t.Checks() == 0:
		return ExitCouldNot
	case t.Unverified > 0:
		return ExitUnverified
	}
	return ExitOK
}

// Add counts the cases in.
func (t *Tally) Add(cases ...Case) {
	for _, c := range cases {
		if c.ErrorKnown {
			t.Known++
		} else if c.Error != "" {
			t.Errors++
		}
		for i := range c.Checks {
			t.count(&c.Checks[i])
		}
	}
}

func (t *Tally) count(c *Check) {
	switch {
	case c.Tolerated && c.Status == Unverified:
		t.Tolerated++
	case c.Known:
		t.Known++
	case c.Status == Pass:
		t.Pass++
	case c.Status == Fail:
		t.Fail++
	case c.Status == Ran:
		t.Ran++
	case c.Status == Skipped:
		t.Skipped++
	default:
		t.Unverified++
	}
}

// Tally counts the case's checks.
func (c Case) Tally() (t Tally) {
	t.Add(c)
	return t
}

// Tally counts the checks of every case.
func (r Run) Tally() (t Tally) {
	t.Add(r.Cases...)
	return t
}

// Tally counts the checks of every run.
func (r *Report) Tally() (t Tally) {
	for _, run := range r.Runs {
		t.Add(run.Cases...)
	}
	return t
}

// ExitCode is the process's exit code for this report.
func (r *Report) ExitCode() int { return r.Tally().ExitCode() }
