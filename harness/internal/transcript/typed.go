package transcript

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/result"
)

// Typed returns the step for a line typed at a live console.
func Typed(line string) (Step, error) {
	step := Step{Line: 1, Server: ownServer, Extras: noExtras}
	err := step.setCommand(splitLine(strings.TrimSpace(line), splitRules{}))
	if step.Unrunnable.Reason != "" { // what is typed live stands for itself
		_, valid := Split(line)
		step.Unrunnable, step.Invalid = result.Excuse{}, !valid
	}
	return step, err
}

// SetupBeside returns a hidden step, as @setup beside another would give.
func SetupBeside(other *Step, args []string) Step {
	return Step{
		Line: other.Line, Text: Join(args), Args: args, Command: command.Lookup(args),
		Group: other.Group, Section: other.Section, Conn: other.Conn, Server: ownServer, Extras: noExtras,
	}
}

// Join spells arguments so that they read back as they are, also inside a document's comment.
func Join(args []string) string {
	closers := strings.NewReplacer("--", `-\x2d`, "*/", `*\x2f`)
	words := slices.Clone(args)
	for i, word := range words {
		isPlain := word != "" && !strings.Contains(word, "--") && strings.Trim(word, ".") != "" && !strings.HasPrefix(word, "//") &&
			(word == ">" || !strings.ContainsFunc(word, func(r rune) bool {
				return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune(":_-./@+", r)
			}))
		if !isPlain {
			words[i] = closers.Replace(reply.Quote(word))
		}
	}
	return strings.Join(words, " ")
}

// setCommand takes a typed line as redis-cli would.
func (s *Step) setCommand(line commandLine) error {
	s.Text, s.Args = line.text, line.args
	switch {
	case len(line.text) > MaxCommandLength:
		return document.Errorf(s.Line, "the command is longer than the limit of %d MiB", MaxCommandLength>>20)
	case line.placeholder != "":
		s.extras().Unrunnable = standIn(line.placeholder)
	case line.invalid:
		s.extras().Invalid = true
	}
	if len(s.Args) > 1 && s.Args[0] != "" && s.Args[0][0] <= '9' && isNumber(s.Args[0]) {
		times, err := strconv.Atoi(s.Args[0])
		if errors.Is(err, strconv.ErrRange) {
			times = MaxRepeat + 1
		}
		if s.Args = s.Args[1:]; times == 0 {
			s.extras().Invalid = true
		}
		if err := s.setRepeat(times); err != nil {
			return err
		}
	}
	if s.Command = command.Lookup(s.Args); len(s.Args) > 0 && (s.Command == command.Unknown || s.Command.Name == "QUIT") {
		s.Action = clientAction(s.Args[0])
	}
	return nil
}

func standIn(placeholder string) result.Excuse {
	return result.Excuse{Category: result.Placeholder, Reason: placeholder + " is a placeholder"}
}

func (s *Step) setRepeat(times int) error {
	if times > MaxRepeat {
		return document.Errorf(s.Line, "the command repeats more than the limit of %d times", MaxRepeat)
	}
	if times > 1 {
		s.extras().Repeat = times
	}
	return nil
}

// clientAction tells the commands that redis-cli keeps to itself.
func clientAction(name string) Action {
	switch strings.ToLower(name) {
	case "quit", "exit", "connect":
		return Quit
	case "clear", "help", "?", "restart", ":set":
		return Local
	}
	return Send
}
