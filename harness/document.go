package harness

import (
	"context"

	"github.com/rehearse/rehearse/harness/internal/page"
	"github.com/rehearse/rehearse/harness/internal/plan"
	"github.com/rehearse/rehearse/harness/result"
)

// Discover lists the documents and the course folders at or under paths, as Check finds them.
func Discover(paths []string, config Config) (documents, courseFolders []string, err error) {
	return plan.Discover(paths, config)
}

// Transcript is one block of commands in a document.
type Transcript = page.Transcript

// Transcripts returns the transcripts in a document, whose name gives its format.
func Transcripts(name string, content []byte) ([]Transcript, error) {
	return page.Transcripts(name, content)
}

// CheckDocument replays one document, whose name gives its format.
func (s *Session) CheckDocument(ctx context.Context, name string, content []byte) result.Case {
	return s.pages().CheckDocument(ctx, name, content)
}
