package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/result"
)

// List prints the steps of the courses, and which of them are done.
func (t *Tutor) List(courses []Enrolled) error {
	w, err := t.newWalk(courses)
	if err == nil {
		t.Screen.print(w.route.list(t.Screen, w.progress, w.route.open(w.progress, 0))...)
	}
	return err
}

// Walk leads the student through the courses until all is done or they leave.
// It starts at the step named by from, or else at the first that is not done.
func (t *Tutor) Walk(ctx context.Context, courses []Enrolled, from string) error {
	w, err := t.newWalk(courses)
	if err != nil {
		return err
	}
	if w.at = w.route.open(w.progress, 0); from != "" {
		if w.at = w.route.find(from, w.progress); w.at < 0 {
			return fmt.Errorf("there is no step %q; `rehearse learn --list` shows them all", from)
		}
	}
	for w.at >= 0 && err == nil {
		err = w.visit(ctx, w.route[w.at])
	}
	if errors.Is(err, errQuit) {
		t.Screen.say(plain, "Your progress is saved. `rehearse learn` goes on from the first open step.")
		return nil
	} else if err != nil {
		return err
	}
	t.Screen.print("")
	for i, s := range w.route {
		if i == 0 || w.route[i-1].course.Name != s.course.Name {
			t.Screen.say(plain, "%s", w.route.bar(s.course.Name, w.progress))
		}
	}
	t.Screen.say(green, "You have finished every step. `rehearse learn NAME` goes back to one.")
	return nil
}

// A walk is one sitting.
type walk struct {
	*Tutor
	route route
	// at is the current step, or -1 when all are done.
	at       int
	progress *Progress
}

func (t *Tutor) newWalk(courses []Enrolled) (*walk, error) {
	route, err := plan(courses)
	if err != nil {
		return nil, err
	}
	if len(route) == 0 {
		return nil, errors.New("the workspace's courses have no lab, exercise or quiz")
	}
	progress, err := t.Workspace.Progress()
	return &walk{Tutor: t, route: route, progress: progress}, err
}

func (w *walk) save(change func(*Progress)) error {
	return w.Workspace.Update(func(p *Progress) {
		change(p)
		w.progress = p
	})
}

// visit returns when the student moves on, with w.at set to where.
func (w *walk) visit(ctx context.Context, s step) error {
	switch s.kind {
	case result.Lab:
		return w.lab(ctx, s)
	case result.Exercise:
		return w.exercise(ctx, s)
	default:
		return w.quizStep(ctx, s)
	}
}

// introduce shows where the student is, and then the body.
func (w *walk) introduce(ctx context.Context, s step, body []string) error {
	return w.Screen.page(ctx, slices.Concat(
		[]string{"", w.Screen.paint(dim, strings.Repeat("─", w.Screen.columns()))},
		w.Screen.fold(dim, "", fmt.Sprintf("%s · step %d: %s", w.route.bar(s.course.Name, w.progress), w.at+1, s.label())),
		[]string{""}, body))
}

func (w *walk) document(s step, file string) ([]string, error) {
	if file == "" {
		return w.Screen.fold(bold, "", s.title), nil
	}
	content, err := fs.ReadFile(s.course.FS, file)
	return w.Screen.markdown(content), err
}

// An action is something that a step offers. The empty key is Enter.
type action struct {
	key, word string
	// do is nil for the action that moves on.
	do func() error
}

// menu offers a step's actions, and those of every step, until the student moves
// on. When wake fires, it calls woken.
func (w *walk) menu(ctx context.Context, actions func() []action, wake <-chan struct{}, woken func() error) error {
	for {
		offered := append(actions(), action{"l", "list", func() error {
			return w.Screen.page(ctx, append(w.route.list(w.Screen, w.progress, w.at), "", "Type a step's number to go there."))
		}})
		var labels []string
		for _, a := range offered {
			labels = append(labels, cmp.Or(a.key, "Enter")+":"+a.word)
		}
		w.Screen.print("")
		w.Screen.say(dim, "%s  q:quit", strings.Join(labels, "  "))
		line, fired, err := w.Screen.ask(ctx, "> ", wake)
		if err == nil {
			// A browser may have changed it in the meantime.
			w.progress, err = w.Workspace.Progress()
		}
		if err != nil {
			return err
		}
		chosen := slices.IndexFunc(offered, func(a action) bool { return line == a.key || line == a.word })
		switch {
		case fired:
			err = woken()
		case chosen >= 0 && offered[chosen].do != nil:
			err = offered[chosen].do()
		case chosen >= 0 || line == "n" || line == "next":
			w.at = w.route.open(w.progress, w.at+1)
			return nil
		case w.route.find(line, w.progress) >= 0:
			w.at = w.route.find(line, w.progress)
			return nil
		case strings.HasPrefix(line, "rehearse "):
			w.Screen.say(plain, "That is a command for your shell. Run it in another window.")
		default:
			w.Screen.say(plain, "%q is neither one of these nor the number of a step.", line)
		}
		if err != nil {
			return err
		}
	}
}

func (w *walk) quizStep(ctx context.Context, s step) error {
	if err := w.introduce(ctx, s, w.Screen.fold(bold, "", "Quiz: "+s.title)); err != nil {
		return err
	}
	ask := func(questions []course.Question) func() error {
		return func() (err error) {
			if _, err = w.quiz(ctx, s.course.Course, questions); err == nil {
				w.progress, err = w.Workspace.Progress()
			}
			return err
		}
	}
	return w.menu(ctx, func() []action {
		if open := s.openQuestions(w.progress); len(open) > 0 {
			return []action{{"", fmt.Sprintf("answer the open questions (%d)", len(open)), ask(open)}, {"n", "skip", nil}}
		}
		return []action{{"", "next", nil}, {"a", "again", ask(s.questions)}}
	}, nil, nil)
}
