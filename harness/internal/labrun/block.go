package labrun

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/internal/config"
	"github.com/rehearse/rehearse/harness/internal/golden"
	"github.com/rehearse/rehearse/harness/internal/program"
	"github.com/rehearse/rehearse/harness/result"
)

// Block runs an @run block of a file, and holds it against its output block.
func (s Runner) Block(ctx context.Context, file string, block program.Block) result.Case {
	language := config.Language(block.Language)
	run := &labRun{
		Runner: s, name: block.Name, file: file, dir: filepath.Dir(file),
		lab: course.Lab{
			Name: "main." + language, Title: "@run", Line: block.Line,
			Run: s.Config.Runner(block.Language), Timeout: course.Timeout{Duration: course.DefaultTimeout},
		},
		golden: golden.Golden{File: file, FirstLine: block.Line}, hasGolden: block.Output != nil,
		code: block.Source(),
	}
	if block.Output != nil {
		run.golden.FirstLine, run.golden.Lines = block.Output[0].Number, golden.Lines(block.Shown())
	}
	if len(run.lab.Run) == 0 {
		run.forbidden.Reason = fmt.Sprintf("the %s in force has no runner for %q", config.Name, language)
		run.forbidden.Hint = fmt.Sprintf("if you trust the page, add [runners] with %s = [\"PROGRAM\", \"ARG\"]", language)
		if language == "" {
			run.forbidden = result.Check{Reason: "the block names no language, so it has no runner", Hint: "name it after @run, as in \"# @run py\""}
		}
	}
	if block.Unread.Reason != "" {
		block.Unread.Status, block.Unread.Category = result.Unverified, result.Unread
		return run.notRun(block.Unread)
	}
	for _, directive := range block.Directives() {
		if err := run.applyDirective(directive.Name, directive.Argument); err != nil {
			run.lab.Line = directive.Line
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

// assumesDefaultAddress reports whether a block would look for Redis where the author's own may be.
func (r *labRun) assumesDefaultAddress() bool {
	code := strings.ToLower(r.code)
	return (strings.Contains(code, "redis") || strings.Contains(code, "6379")) && !strings.Contains(code, "redis_url") && !r.lab.Needs(course.RequiresPostgres)
}
