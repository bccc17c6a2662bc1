package harness

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

// A programBlock is a code block that starts with an @run comment.
type programBlock struct {
	name   string // of its case
	code   *document.Block
	line   int             // of the @run comment
	output *document.Block // nil if the page shows none
}

// programJobs returns a job for each @run block of a Markdown file.
func (s *Session) programJobs(name string, content []byte) []job {
	_, blocks := findPrograms(name, content)
	var jobs []job
	for _, block := range blocks {
		jobs = append(jobs, job{
			name: block.name, waits: true,
			run: func(ctx context.Context) result.Case { return s.runBlock(ctx, name, block) },
		})
	}
	return jobs
}

// findPrograms finds nothing in a file that cannot be read: checking its
// transcripts says why.
func findPrograms(name string, content []byte) (doc *document.Document, found []programBlock) {
	if format, _ := document.FormatOf(name); format != document.Markdown || !mayHoldProgram(content) {
		return nil, nil
	}
	doc, err := document.Parse(document.Markdown, content)
	if err != nil {
		return nil, nil
	}
	isTranscript := map[*document.Block]bool{}
	page, _ := transcript.Read(doc, transcript.Options{Include: includeNothing})
	for _, step := range page.Steps {
		isTranscript[step.Block] = true
	}
	awaitsOutput := false
	for i := range doc.Blocks {
		switch block := &doc.Blocks[i]; {
		case block.Kind == document.Prose && slices.ContainsFunc(block.Lines, isHeading):
			awaitsOutput = false
		case block.Kind != document.Code:
		case runLine(block) > 0:
			found = append(found, programBlock{name: fmt.Sprintf("%s @run %d", name, len(found)+1), code: block, line: runLine(block)})
			awaitsOutput = true
		case awaitsOutput && isTranscript[block]:
			awaitsOutput = false
		case awaitsOutput && isOutputLanguage(block.Language):
			found[len(found)-1].output, awaitsOutput = block, false
		}
	}
	return doc, found
}

// includeNothing lets a page be read for its own blocks alone.
func includeNothing(string) ([]byte, transcript.Include, error) { return nil, nil, nil }

// mayHoldProgram spares most files a second parse. A NUL follows the @ in UTF-16.
func mayHoldProgram(content []byte) bool {
	for _, after := range bytes.Split(content, []byte("@"))[1:] {
		if bytes.EqualFold(after[:min(3, len(after))], []byte("run")) || bytes.HasPrefix(after, []byte{0}) {
			return true
		}
	}
	return false
}

// isHeading ends the search for a program's output, unless it announces it.
func isHeading(line document.Line) bool {
	title := strings.ToLower(line.Text)
	return strings.HasPrefix(title, "#") && strings.HasPrefix(strings.TrimLeft(title, "#"), " ") &&
		!strings.Contains(title, "output") && !strings.Contains(title, "result")
}

func isOutputLanguage(language string) bool {
	return slices.Contains([]string{"", "text", "txt", "plain", "plaintext", "none", "output", "stdout", "console", "log", "json"}, language)
}

// directiveOf reads a comment such as "// @claim hash".
func directiveOf(line document.Line) (name, argument string, ok bool) {
	for _, mark := range []string{"//", "#", "--"} {
		comment, isComment := strings.CutPrefix(strings.TrimSpace(line.Text), mark)
		if words := strings.Fields(comment); isComment && len(words) > 0 && strings.HasPrefix(words[0], "@") {
			return strings.ToLower(words[0][1:]), strings.Join(words[1:], " "), true
		}
	}
	return "", "", false
}

// runLine is the line of the @run comment that a block starts with, or 0.
func runLine(block *document.Block) int {
	for _, line := range block.Lines {
		if name, _, _ := directiveOf(line); name == "run" {
			return line.Number
		}
		if strings.TrimSpace(line.Text) != "" && !strings.HasPrefix(line.Text, "#!") {
			break
		}
	}
	return 0
}

func (s *Session) runBlock(ctx context.Context, file string, block programBlock) result.Case {
	language := usualLanguage(block.code.Language)
	run := &labRun{
		session: s, name: block.name, file: file, dir: filepath.Dir(file),
		lab: course.Lab{
			Name: "main." + language, Title: "@run", Line: block.line,
			Run: s.runnerFor(language), Timeout: course.Timeout{Duration: course.DefaultTimeout},
		},
		golden: golden{file: file, firstLine: block.line}, hasGolden: block.output != nil,
		// Blank lines in front make the line in a stack trace that of the page.
		code: strings.Repeat("\n", block.line-1) + textOf(block.code.Lines[block.line-block.code.Lines[0].Number:]),
	}
	if block.output != nil {
		run.golden.firstLine, run.golden.lines = block.output.Lines[0].Number, outputLines(textOf(block.output.Lines))
	}
	if len(run.lab.Run) == 0 {
		run.forbidden.Reason = fmt.Sprintf("the %s in force has no runner for %q", ConfigName, language)
		run.forbidden.Hint = fmt.Sprintf("if you trust the page, add [runners] with %s = [\"PROGRAM\", \"ARG\"]", language)
		if language == "" {
			run.forbidden = result.Check{Reason: "the block names no language, so it has no runner"}
		}
	}
	for _, line := range block.code.Lines {
		name, argument, ok := directiveOf(line)
		if line.Number > block.line && !ok {
			break
		}
		if err := run.applyDirective(name, argument); err != nil {
			run.lab.Line = line.Number
			return run.broken(err)
		}
	}
	return run.toVerdict(ctx)
}

// applyDirective takes one of the comments under @run. Others, such as
// @ts-check, are the program's own.
func (r *labRun) applyDirective(name, argument string) error {
	switch name {
	case "claim":
		if argument == "" {
			return errors.New("@claim needs the id of a claim")
		}
		r.claims = append(r.claims, strings.Fields(argument)...)
	case "require":
		requirement, err := course.ParseRequirement(argument)
		r.lab.Requires = append(r.lab.Requires, requirement)
		return err
	case "timeout":
		return r.lab.Timeout.UnmarshalText([]byte(argument))
	}
	return nil
}

func textOf(lines []document.Line) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line.Text)
		text.WriteByte('\n')
	}
	return text.String()
}

// usualLanguage turns a fence's tag into a file extension: "typescript{2}" into "ts".
func usualLanguage(tag string) string {
	tag = strings.ToLower(tag)
	tag = strings.TrimSuffix(tag, strings.TrimLeft(tag, "abcdefghijklmnopqrstuvwxyz0123456789+#_-"))
	aliases := map[string]string{"javascript": "js", "typescript": "ts", "python": "py", "python3": "py", "ruby": "rb", "golang": "go", "shell": "sh"}
	return cmp.Or(aliases[tag], tag)
}

func (s *Session) runnerFor(language string) []string {
	runners := s.opts.Config.Runners
	for _, name := range slices.Sorted(maps.Keys(runners)) {
		if runner := slices.Clone(runners[name]); usualLanguage(name) == language && language != "" && len(runner) > 0 {
			if filepath.Base(runner[0]) != runner[0] { // a path, which would else be taken from the page's folder
				runner[0], _ = filepath.Abs(s.opts.Config.Resolve(runner[0]))
			}
			return runner
		}
	}
	return nil
}

// programUpdate rewrites the output blocks whose programs, among the finished
// cases, soundly printed something else. It returns the file's new content and
// the names of those cases.
func programUpdate(name string, content []byte, finished []result.Case) (updated []byte, recorded []string, err error) {
	doc, blocks := findPrograms(name, content)
	var edits []document.Edit
	for _, block := range blocks {
		i := slices.IndexFunc(finished, func(c result.Case) bool { return c.Name == block.name })
		// Of a program's failing checks, only that for a crash varies.
		if i < 0 || block.output == nil || !recordable(finished[i], func(check result.Check) bool { return !check.Varies }) {
			continue
		}
		lines := outputLines(finished[i].Output)
		if len(lines) == 0 || slices.ContainsFunc(lines, isFence) {
			continue // it would undo the block
		}
		edits = append(edits, document.Edit{Block: block.output, After: block.output.Lines[0], Old: block.output.Lines, New: lines})
		recorded = append(recorded, block.name)
	}
	if len(edits) == 0 {
		return content, nil, nil
	}
	updated, err = doc.Splice(edits)
	return updated, recorded, err
}

func isFence(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")
}
