package result

import "testing"

func TestExitCode(t *testing.T) {
	of := func(checks ...Check) Case { return Case{Checks: checks} }
	for name, tc := range map[string]struct {
		cases []Case
		want  int
	}{
		"nothing found":           {nil, ExitCouldNot},
		"pass, ran and skipped":   {[]Case{of(Check{Status: Pass}, Check{Status: Ran}, Check{Status: Skipped})}, ExitOK},
		"unverified":              {[]Case{of(Check{Status: Pass}, Check{Status: Unverified})}, ExitUnverified},
		"fail outranks the rest":  {[]Case{of(Check{Status: Fail}, Check{Status: Unverified}), {Error: "x"}}, ExitFalse},
		"unreadable case":         {[]Case{of(Check{Status: Pass}), {Error: "x"}}, ExitCouldNot},
		"known failure":           {[]Case{of(Check{Status: Fail, Known: true})}, ExitOK},
		"tolerated":               {[]Case{of(Check{Status: Unverified, Category: Module})}, ExitOK},
		"another category":        {[]Case{of(Check{Status: Unverified, Category: Module}, Check{Status: Unverified, Category: Shell})}, ExitUnverified},
		"no failure is tolerated": {[]Case{of(Check{Status: Fail, Category: Module})}, ExitFalse},
		"a blank status is no OK": {[]Case{of(Check{})}, ExitUnverified},
	} {
		report := NewReport(Run{Cases: tc.cases})
		report.Tolerate(Module)
		if got := report.ExitCode(); got != tc.want {
			t.Errorf("%s: exit code %d, want %d", name, got, tc.want)
		}
	}
}
