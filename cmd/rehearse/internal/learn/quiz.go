package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/result"
)

// evidenceShown is the most checks shown for one claim.
const evidenceShown = 4

// Tutor leads a student through a course.
type Tutor struct {
	Screen *Screen
	// Workspace is nil for a quiz taken outside one. Nothing is then saved.
	Workspace *Workspace
	// Session is called only when a server is needed.
	Session func() (*harness.Session, error)
}

// Quiz asks the questions, and returns a check for each. Those that the student
// leaves unanswered are unverified.
func (t *Tutor) Quiz(ctx context.Context, c *course.Course, questions []course.Question) (result.Case, error) {
	quiz, err := t.quiz(ctx, c, questions)
	if errors.Is(err, errQuit) {
		err = nil
	}
	return quiz, err
}

func (t *Tutor) quiz(ctx context.Context, c *course.Course, questions []course.Question) (quiz result.Case, err error) {
	quiz = result.Case{Kind: result.Quiz, Name: c.ID("quiz")}
	for i, q := range questions {
		check := result.Check{
			File: c.Path(course.QuizName), Line: q.Line, Title: q.Text, Claim: c.ID(q.Claim),
			Status: result.Unverified, Category: result.Unanswered, Reason: "not answered",
		}
		if err == nil {
			err = t.question(ctx, c, q, fmt.Sprintf("Question %d of %d", i+1, len(questions)), &check)
		}
		quiz.Checks = append(quiz.Checks, check)
	}
	tally := quiz.Tally()
	score := fmt.Sprintf("%d of %d right", tally.Pass, len(questions))
	if tally.Unverified > 0 {
		score += fmt.Sprintf(", %d not answered", tally.Unverified)
	}
	t.Screen.print("")
	t.Screen.say(bold, "%s.", score)
	return quiz, err
}

func (t *Tutor) question(ctx context.Context, c *course.Course, q course.Question, heading string, check *result.Check) error {
	s := t.Screen
	s.print("")
	s.say(bold, "%s", heading)
	s.say(plain, "%s", q.Text)
	for i, choice := range q.Choices {
		s.print(s.fold(plain, fmt.Sprintf("  %c) ", 'a'+i), choice)...)
	}
	chosen, err := t.choice(ctx, q)
	if err != nil {
		return err
	}
	right := chosen == q.Answer
	if t.Workspace != nil {
		if err := t.Workspace.Update(func(p *Progress) { p.Answers[c.ID(q.ID)] = right }); err != nil {
			return err
		}
	}
	check.Want, check.Got, check.Category = q.Answer, chosen, ""
	if right {
		check.Status, check.Reason = result.Pass, ""
		s.say(green, "Right.")
		s.say(plain, "%s", q.Why)
		return nil
	}
	check.Status, check.Reason = result.Fail, q.Why
	s.say(red, "No. The answer is %c) %s", 'a'+slices.Index(q.Choices, q.Answer), q.Answer)
	s.say(plain, "%s", q.Why)
	t.evidence(ctx, c, q.Claim)
	if s.Size != nil {
		_, _, err = s.ask(ctx, s.paint(dim, "-- Enter: go on -- "), nil)
		return err
	}
	return ctx.Err()
}

// choice reads an answer given as its letter, its number or its text.
func (t *Tutor) choice(ctx context.Context, q course.Question) (string, error) {
	last := 'a' + rune(len(q.Choices)-1)
	for {
		line, _, err := t.Screen.ask(ctx, fmt.Sprintf("Your answer (a-%c, or q to stop): ", last), nil)
		if err != nil {
			return "", err
		}
		mark := strings.Trim(line, "().")
		if len(mark) == 1 && mark[0] >= 'a' && rune(mark[0]) <= last {
			return q.Choices[mark[0]-'a'], nil
		}
		// A choice that is itself a number goes before the numbering.
		if i := slices.IndexFunc(q.Choices, func(choice string) bool { return strings.EqualFold(choice, line) }); i >= 0 {
			return q.Choices[i], nil
		}
		if n, err := strconv.Atoi(mark); err == nil && n >= 1 && n <= len(q.Choices) {
			return q.Choices[n-1], nil
		}
	}
}

// evidence shows a claim, and proves it on a real server.
func (t *Tutor) evidence(ctx context.Context, c *course.Course, id string) {
	s := t.Screen
	claim, _ := c.Claim(id)
	s.print("")
	s.say(plain, "The claim %s: %s", c.ID(id), claim.Text)
	session, err := t.Session()
	if err != nil {
		s.say(dim, "Its evidence needs a Redis, and none could be started; `rehearse doctor` says why.")
		return
	}
	s.say(dim, "Its evidence, run now on %s %s:", session.Server().Name, session.Server().Version)
	checks := session.Evidence(ctx, c, id)
	if len(checks) == 0 {
		s.say(plain, "  There is none.")
		return
	}
	// What speaks against the claim must not be cut off.
	if i := slices.IndexFunc(checks, func(c result.Check) bool { return c.Status == result.Fail }); i > 0 {
		checks = checks[i:]
	}
	for _, check := range checks[:min(len(checks), evidenceShown)] {
		seen := check.Title
		if detail := cmp.Or(check.Got, check.Reason); detail != "" {
			seen += " → " + strings.Join(strings.Fields(detail), " ")
		}
		s.print(s.fold(plain, fmt.Sprintf("  %s  ", check.Status), seen)...)
	}
	s.say(dim, "  (from the course's %s:%d)", checks[0].File, checks[0].Line)
}
