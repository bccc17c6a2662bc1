package harness

import (
	"github.com/rehearse/rehearse/harness/internal/baseline"
	"github.com/rehearse/rehearse/harness/result"
)

// A Baseline lists the problems that a project already knows of. Its Apply
// marks them in a report, so that a run fails only on new ones.
type Baseline = baseline.Baseline

// LoadBaseline reads a file that [WriteBaseline] wrote.
func LoadBaseline(file string) (*Baseline, error) { return baseline.Load(file) }

// WriteBaseline records the report's problems in file, except the tolerated ones.
// What an existing baseline says of files or servers that the report does not
// cover is kept.
func WriteBaseline(file string, report *result.Report) error { return baseline.Write(file, report) }
