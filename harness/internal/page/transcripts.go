package page

import (
	"errors"

	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// Transcript is one block of commands in a document.
type Transcript struct {
	FirstLine, LastLine int
	Commands            []Command
}

// Command is one command of a transcript, without its prompt.
type Command struct {
	Line int
	Text string
}

// Transcripts returns the transcripts in a document, whose name gives its format.
func Transcripts(name string, content []byte) ([]Transcript, error) {
	p := Read(name, content, transcript.Options{Include: IncludeBeside(name)})
	if p.Err != nil {
		return nil, errors.New(Located(name, p.Err))
	}
	var found []Transcript
	group := int32(-1)
	for _, step := range p.Steps {
		if step.Block == nil {
			continue
		}
		if step.Group != group {
			found, group = append(found, Transcript{FirstLine: step.Line}), step.Group
		}
		t := &found[len(found)-1]
		if t.LastLine = step.End.Number; len(step.Shown) > 0 {
			t.LastLine = step.Shown[len(step.Shown)-1].Number
		}
		if step.Action != transcript.Listen && step.Action != transcript.Unread {
			t.Commands = append(t.Commands, Command{step.Line, step.Text})
		}
	}
	return found, nil
}
