package learn

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rehearse/rehearse/harness/report"
	"github.com/rehearse/rehearse/harness/result"
)

// maxColumns is the widest that prose is set.
const maxColumns = 79

// noBreak is a space at which text is not folded.
const noBreak = "\u00a0"

// errQuit is the student leaving, by asking to or by closing the input.
var errQuit = errors.New("quit")

// A style is the parameter of an SGR escape sequence.
type style string

const (
	plain style = ""
	bold  style = "1"
	dim   style = "2"
	red   style = "1;31"
	green style = "1;32"
)

// Screen is a dialogue in whole lines, which works the same through pipes as on
// a terminal.
type Screen struct {
	Out   io.Writer
	Color bool
	// Size returns the terminal's size. It is nil without a terminal: then
	// nothing is paged, and what is read is echoed.
	Size  func() (columns, rows int)
	lines <-chan string
	// typedAhead is a command that was typed at the pager's prompt.
	typedAhead string
}

// Listen starts to read the student's input.
func (s *Screen) Listen(ctx context.Context, in io.Reader) {
	lines := make(chan string)
	s.lines = lines
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(in); scanner.Scan(); {
			select {
			case lines <- strings.TrimSpace(strings.TrimPrefix(scanner.Text(), "\ufeff")):
			case <-ctx.Done():
				return
			}
		}
	}()
}

func (s *Screen) columns() int {
	if s.Size == nil {
		return maxColumns
	}
	columns, _ := s.Size()
	return max(40, min(columns-1, maxColumns))
}

// fold makes text safe and wraps it, with lead before its first line and as
// much space before the others.
func (s *Screen) fold(look style, lead, text string) (lines []string) {
	for line := range strings.Lines(report.Wrap(report.Safe(text), s.columns()-len([]rune(lead)))) {
		lines = append(lines, lead+s.paint(look, strings.ReplaceAll(strings.TrimRight(line, " \r\n"), noBreak, " ")))
		lead = strings.Repeat(" ", len([]rune(lead)))
	}
	return lines
}

func (s *Screen) paint(look style, text string) string {
	if !s.Color || look == plain {
		return text
	}
	return "\x1b[" + string(look) + "m" + text + "\x1b[0m"
}

func (s *Screen) print(lines ...string) {
	for _, line := range lines {
		fmt.Fprintln(s.Out, line)
	}
}

// say prints a paragraph.
func (s *Screen) say(look style, format string, args ...any) {
	s.print(s.fold(look, "", fmt.Sprintf(format, args...))...)
}

func (s *Screen) verdict(c result.Case) error {
	s.print("")
	return report.Write(s.Out, report.Text, result.NewReport(result.Run{Cases: []result.Case{c}}), report.Options{Color: s.Color})
}

// ask reads a line in lower case. If wake fires first, it returns woken.
func (s *Screen) ask(ctx context.Context, prompt string, wake <-chan struct{}) (line string, woken bool, err error) {
	fmt.Fprint(s.Out, prompt)
	if line, s.typedAhead = s.typedAhead, ""; line != "" {
		s.print(report.Safe(line))
		return line, false, nil
	}
	select {
	case line, open := <-s.lines:
		if s.Size == nil || !open {
			s.print(report.Safe(line))
		}
		if line = strings.ToLower(line); !open || line == "q" || line == "quit" || line == "exit" {
			return "", false, errQuit
		}
		return line, false, nil
	case <-wake:
		s.print("")
		return "", true, nil
	case <-ctx.Done():
		s.print("")
		return "", false, ctx.Err()
	}
}

// pause is a line that ends a page early.
const pause = "\f"

// page prints lines, and on a terminal waits after each screenful.
func (s *Screen) page(ctx context.Context, lines []string) error {
	const reserved = 4 // rows for the menu and prompt that follow
	for s.Size != nil {
		columns, rows := s.Size()
		rows = max(rows, 10)
		screenful, prompt := max(1, min(fitting(lines, columns, rows-2), len(lines)-1)), "more"
		if at := slices.Index(lines, pause); at >= 0 && at <= screenful {
			screenful, prompt = at, "I have made my guess"
			lines = slices.Concat(lines[:at], lines[at+1:])
		} else if at < 0 && fitting(lines, columns, rows-reserved) == len(lines) {
			break
		}
		s.print(lines[:screenful]...)
		lines = lines[screenful:]
		answer, _, err := s.ask(ctx, s.paint(dim, "-- Enter: "+prompt+" · a: all the rest · q: quit -- "), nil)
		if err != nil {
			return err
		}
		fmt.Fprint(s.Out, "\x1b[A\x1b[K") // takes the prompt's line back
		if answer != "" {
			if answer != "a" {
				s.typedAhead = answer
			}
			break
		}
	}
	for _, line := range lines {
		if line != pause {
			s.print(line)
		}
	}
	return nil
}

// fitting is how many of the lines fit in that many rows, once the terminal has
// wrapped the long ones.
func fitting(lines []string, columns, rows int) int {
	for i, line := range lines {
		if rows -= 1 + max(0, utf8.RuneCountInString(line)-1)/columns; rows < 0 {
			return i
		}
	}
	return len(lines)
}
