package course

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/tomlfile"
)

// QuizName is the file, beside the manifest, that holds a course's quiz.
const QuizName = "quiz.toml"

// maxChoices keeps the letters of the choices short of q, which quits.
const maxChoices = 16

// Question is one multiple-choice question.
type Question struct {
	// ID is what a student's progress remembers the question by.
	ID      string   `toml:"id"`
	Text    string   `toml:"text"`
	Choices []string `toml:"choices"`
	// Answer is the text of the right choice.
	Answer string `toml:"answer"`
	// Claim is the bare id of the claim that makes the answer right.
	Claim string `toml:"claim"`
	// Why explains the answer.
	Why  string `toml:"why"`
	Line int    `toml:"-"`
}

// Quiz reads the course's questions. A course without a quiz has none.
func (c *Course) Quiz() ([]Question, error) {
	content, err := fs.ReadFile(c.FS, QuizName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Dir, err)
	}
	var quiz struct {
		Questions []Question `toml:"question"`
	}
	if err := tomlfile.Decode(c.Path(QuizName), content, &quiz); err != nil {
		return nil, err
	}
	lines := tomlfile.TableLines(content)["question"]
	for i := range quiz.Questions {
		q := &quiz.Questions[i]
		if q.Line = 1; i < len(lines) {
			q.Line = lines[i]
		}
		if problem := q.problem(quiz.Questions[:i]); problem != "" {
			return nil, fmt.Errorf("%s:%d: %s", c.Path(QuizName), q.Line, problem)
		}
	}
	return quiz.Questions, nil
}

func (q Question) problem(earlier []Question) string {
	twin, repeated := find(earlier, func(other Question) bool { return other.ID == q.ID })
	switch {
	case !ValidName(q.ID):
		return "the question needs an id of letters, digits, - and _"
	case repeated:
		return fmt.Sprintf("question id %q is already used on line %d", q.ID, twin.Line)
	case strings.TrimSpace(q.Text) == "":
		return fmt.Sprintf("question %q has no text", q.ID)
	case len(q.Choices) < 2 || len(q.Choices) > maxChoices:
		return fmt.Sprintf("question %q needs 2 to %d choices", q.ID, maxChoices)
	case len(slices.Compact(slices.Sorted(slices.Values(q.Choices)))) < len(q.Choices):
		return fmt.Sprintf("question %q offers the same choice twice", q.ID)
	case !slices.Contains(q.Choices, q.Answer):
		return fmt.Sprintf("the answer to %q must repeat the text of one of its choices", q.ID)
	case q.Claim == "":
		return fmt.Sprintf("question %q must cite the claim that makes its answer right", q.ID)
	}
	return ""
}
