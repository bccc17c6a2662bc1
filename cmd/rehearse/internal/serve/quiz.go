package serve

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/rehearse/rehearse/cmd/rehearse/internal/learn"
	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/result"
)

// A questionView holds nothing that would give the answer away.
type questionView struct {
	Text, URL       string
	Choices         []string
	Answered, Right bool
}

func (s *Server) quizPage(w http.ResponseWriter, r *http.Request) error {
	sh, o, err := s.openCourse(r)
	if err != nil {
		return err
	}
	questions, err := sh.course.Quiz()
	if err != nil {
		return err
	}
	if len(questions) == 0 {
		return errNotFound
	}
	progress, err := s.progress()
	if err != nil {
		return err
	}
	var page []questionView
	for _, q := range questions {
		right, answered := progress.Answers[sh.course.ID(q.ID)]
		page = append(page, questionView{q.Text, sh.url("quiz", q.ID), q.Choices, answered, right})
	}
	return s.render(w, http.StatusOK, "quiz", frame{Title: "Quiz: " + o.Title, Outline: o, Here: o.Quiz.URL}, page)
}

func (s *Server) findQuestion(r *http.Request) (*course.Course, course.Question, error) {
	sh, err := s.findCourse(r)
	if err != nil {
		return nil, course.Question{}, err
	}
	questions, err := sh.course.Quiz()
	if err != nil {
		return nil, course.Question{}, err
	}
	at := slices.IndexFunc(questions, func(q course.Question) bool { return q.ID == r.PathValue("id") })
	if at < 0 {
		return nil, course.Question{}, errNotFound
	}
	return sh.course, questions[at], nil
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request) error {
	c, q, err := s.findQuestion(r)
	if err != nil {
		return err
	}
	choice, err := strconv.Atoi(r.PostFormValue("choice"))
	if err != nil || choice < 0 || choice >= len(q.Choices) {
		return refusal{http.StatusBadRequest, "Pick one of the answers."}
	}
	right := q.Choices[choice] == q.Answer
	if err := s.record(func(p *learn.Progress) { p.Answers[c.ID(q.ID)] = right }); err != nil {
		return err
	}
	claim, _ := c.Claim(q.Claim)
	return s.send(w, http.StatusOK, "answer", struct {
		Right    bool
		Question course.Question
		Claim    course.Claim
	}{right, q, claim})
}

// evidence runs what proves a question's claim. It is a request of its own,
// because a lab takes seconds and the answer should not wait for it.
func (s *Server) evidence(w http.ResponseWriter, r *http.Request) error {
	c, q, err := s.findQuestion(r)
	if err != nil {
		return err
	}
	release, err := s.reserve(r.Context())
	if err != nil {
		return err
	}
	defer release()
	return s.send(w, http.StatusOK, "evidence", labVerdict{
		Case: &result.Case{Kind: result.Quiz, Checks: s.Session.Evidence(r.Context(), c, q.Claim)}, Server: s.Session.Server(),
	})
}
