package rewrite

import (
	"slices"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/golden"
	"github.com/rehearse/rehearse/harness/internal/labrun"
	"github.com/rehearse/rehearse/harness/result"
)

// addLesson also rewrites a lab's output where its lesson shows it whole, if the
// lab has soundly printed it. Which lines an excerpt is to show is the author's choice.
func (c *change) addLesson(in *course.Course, l course.Lab, finished result.Case) error {
	lesson := labrun.ReadLesson(in, l, c.new)
	if _, _, records := labrun.GoldenUpdate(in, l, finished); records {
		lesson.Golden.Lines = golden.Lines(finished.Output)
	} else if tally := finished.Tally(); tally.ExitCode() != result.ExitOK || tally.Skipped > 0 {
		return nil
	}
	lines, after := lesson.Golden.Lines, result.Case{Kind: result.Sample, Name: lesson.Name}
	var edits []document.Edit
	for _, paste := range lesson.Pastes {
		shown := result.Case{Checks: lesson.Golden.ComparePaste(lesson.File, paste)}
		if shown.Tally().Fail > 0 && paste.Whole && len(lines) > 0 && !slices.ContainsFunc(lines, document.IsFence) {
			shown, edits = asRecorded(shown), append(edits, document.Edit{Block: paste.Block, After: paste.Block.Lines[0], Old: paste.Block.Lines, New: lines})
		}
		after.Checks = append(after.Checks, shown.Checks...)
	}
	if len(edits) == 0 {
		return nil
	}
	content, err := lesson.Doc.Splice(edits)
	if err == nil {
		c.new, c.cases = content, append(c.cases, after)
	}
	return err
}
