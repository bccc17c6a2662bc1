package serve

import (
	"strings"

	"github.com/rehearse/rehearse/harness/result"
)

type sourceLine struct {
	number int
	text   string
}

func numbered(text string) (lines []sourceLine) {
	for line := range strings.Lines(text) {
		lines = append(lines, sourceLine{len(lines) + 1, strings.TrimSuffix(line, "\n")})
	}
	return lines
}

// between is the lines from first to last of a whole file's.
func between(lines []sourceLine, first, last int) []sourceLine {
	last = max(0, min(last, len(lines)))
	return lines[min(max(first-1, 0), last):last]
}

// A transcript is one block of a page, as the author wrote it.
type transcript struct {
	Number int
	Steps  []*step
	// Commands is what the copy button copies.
	Commands string
	// Result and Server are set once the page has been replayed.
	Result *result.Case
	Server result.Server
}

// A step is a command and the lines below it. The first may have no command.
type step struct {
	line            int
	Prompt, Command string
	Below           []shownLine
	Checks          []*result.Check
}

type shownLine struct {
	Text    string
	Comment bool
}

func newTranscript(number int, lines []sourceLine, commands map[int][]string) *transcript {
	t := &transcript{Number: number}
	for _, line := range lines {
		typed := commands[line.number]
		if len(typed) > 0 {
			start := max(0, strings.LastIndex(line.text, typed[0]))
			t.Steps = append(t.Steps, &step{line: line.number, Prompt: line.text[:start], Command: line.text[start:]})
			t.Commands += strings.Join(typed, "\n") + "\n"
			continue
		}
		if len(t.Steps) == 0 {
			t.Steps = append(t.Steps, &step{})
		}
		last := t.Steps[len(t.Steps)-1]
		last.Below = append(last.Below, shownLine{line.text, strings.HasPrefix(strings.TrimSpace(line.text), "#")})
	}
	return t
}

// attachVerdicts puts each check beside its command, and returns what is left
// over if any of it is bad news.
func attachVerdicts(transcripts []*transcript, checked result.Case, server result.Server) *result.Case {
	byLine := map[int][]*result.Check{}
	for i := range checked.Checks {
		check := &checked.Checks[i]
		byLine[check.Line] = append(byLine[check.Line], check)
	}
	for _, t := range transcripts {
		t.Result, t.Server = &result.Case{Kind: checked.Kind}, server
		for _, s := range t.Steps {
			s.Checks = byLine[s.line]
			delete(byLine, s.line)
			for _, check := range s.Checks {
				t.Result.Checks = append(t.Result.Checks, *check)
			}
		}
	}
	rest := &result.Case{Kind: checked.Kind, Error: checked.Error}
	for _, check := range checked.Checks {
		if byLine[check.Line] != nil && (check.Status == result.Fail || check.Status == result.Unverified) {
			rest.Checks = append(rest.Checks, check)
		}
	}
	if rest.Error == "" && rest.Checks == nil {
		return nil
	}
	return rest
}
