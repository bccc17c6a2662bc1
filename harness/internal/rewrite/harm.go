package rewrite

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/page"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// A new reply is far longer than the old one past a multiple of it, plus an allowance.
const (
	lineFactor, spareLines = 2, 20
	byteFactor, spareBytes = 4, 2000
	// longestRecorded is how many lines a document gets where it had none.
	longestRecorded = 100
)

// harm returns why a true reply would still spoil the page, or "".
func harm(p *page.Page, step *transcript.Step, edit document.Edit, replies []reply.Value) string {
	oldLines, oldBytes, text := len(edit.Old), len(step.Documented()), strings.Join(edit.New, "\n")
	switch {
	case oldLines == 0 && p.Casual() && len(edit.New) > longestRecorded,
		oldLines > 0 && isFarLonger(oldLines, oldBytes, len(edit.New), len(text)):
		return fmt.Sprintf("the real reply is far longer: %d lines, %d bytes", len(edit.New), len(text))
	case slices.ContainsFunc(edit.Old, func(l document.Line) bool { return p.Doc.HasTags(edit.Block, l) && reply.Remark(l.Text) != "" }):
		return "the reply shares its line with a remark that has markup"
	case step.Command.Scope != command.KeysOnly && !step.Command.Listens && step.Action != transcript.Listen && tellsOfMachine(p, step, text, replies):
		return "the real reply names a path, an address or a process of this machine"
	}
	return ""
}

func isFarLonger(oldLines, oldBytes, lines, size int) bool {
	return lines > lineFactor*oldLines+spareLines || size > byteFactor*oldBytes+spareBytes
}

var local = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?:^|[\s"'=:])(/[\w.-]+(?:/[\w.-]+)*|[A-Za-z]:\\\S+|\d+\.\d+\.\d+\.\d+:\d+)|\b(process_id:\d+|run_id:\w+|l?addr=\S+)`)
})

// namesMachine reports whether text holds something of where it was made, which
// the page itself did not put there.
func namesMachine(content []byte, text string) bool {
	return slices.ContainsFunc(local().FindAllStringSubmatch(text, -1), func(found []string) bool { return !bytes.Contains(content, []byte(found[1]+found[2])) })
}

func tellsOfMachine(p *page.Page, step *transcript.Step, text string, replies []reply.Value) bool {
	if namesMachine(p.Content, text) {
		return true
	}
	shape := step.Command.Shape(step.Args)
	return shape != nil && slices.ContainsFunc(replies[0].Items, func(name reply.Value) bool { return shape.ValueOf(name.Text) == command.Installed })
}
