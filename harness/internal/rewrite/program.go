package rewrite

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/golden"
	"github.com/rehearse/rehearse/harness/internal/labrun"
	"github.com/rehearse/rehearse/harness/internal/program"
	"github.com/rehearse/rehearse/harness/result"
)

// addPrograms also rewrites the output of the file's @run blocks.
func (c *change) addPrograms(cases []result.Case) error {
	content, recorded, err := programUpdate(c.file, c.new, cases)
	if err != nil || len(recorded) == 0 {
		return err
	}
	c.new = content
	for _, done := range cases {
		if slices.Contains(recorded, done.Name) {
			c.cases = append(c.cases, asRecorded(done))
		}
	}
	return nil
}

// asRecorded returns a program's case as it is once its output is the golden one.
func asRecorded(c result.Case) result.Case {
	c.Checks = slices.Clone(c.Checks)
	for i := range c.Checks {
		if check := &c.Checks[i]; check.Status == result.Fail {
			check.Status, check.Updated, check.Reason, check.Hint = result.Pass, true, "", ""
		}
	}
	return c
}

// programUpdate rewrites the output blocks whose programs, among the finished
// cases, soundly printed something else. It returns the file's new content and
// the names of those cases.
func programUpdate(name string, content []byte, finished []result.Case) (updated []byte, recorded []string, err error) {
	doc, blocks := program.Find(name, content)
	var edits []document.Edit
	for _, block := range blocks {
		i := slices.IndexFunc(finished, func(c result.Case) bool { return c.Name == block.Name })
		// Of a program's failing checks, only that for a crash varies.
		if i < 0 || block.Output == nil || !labrun.Recordable(finished[i], func(check result.Check) bool { return !check.Varies }) {
			continue
		}
		lines := golden.Lines(finished[i].Output)
		if len(lines) == 0 || slices.ContainsFunc(lines, document.IsFence) || block.OutputBlock.Kind == document.Prose && slices.Contains(lines, "") {
			continue // it would undo the block
		}
		for i, line := range lines {
			lines[i] = strings.TrimRight(block.Indent+line, " \t")
		}
		edits = append(edits, document.Edit{Block: block.OutputBlock, After: block.Output[0], Old: block.Output, New: lines})
		recorded = append(recorded, block.Name)
	}
	if len(edits) == 0 {
		return content, nil, nil
	}
	updated, err = doc.Splice(edits)
	return updated, recorded, err
}
