package schedule

import (
	"testing"

	"github.com/rehearse/rehearse/harness/result"
)

func TestRepeatsKeepTheWorstVerdict(t *testing.T) {
	var merged result.Case
	for n, status := range []result.Status{result.Pass, result.Fail, result.Unverified, result.Pass} {
		merged = mergeRepeat(merged, result.Case{Checks: []result.Check{{Line: 1, Status: result.Pass}, {Line: 2, Status: status}}}, n+1)
	}
	if merged.Tally() != (result.Tally{Pass: 1, Fail: 1}) || *merged.Checks[1].Repeats != (result.Repeats{Runs: 4, Failed: 1, Unverified: 1}) {
		t.Errorf("%+v, %+v", merged.Tally(), *merged.Checks[1].Repeats)
	}
}
